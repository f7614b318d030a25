#include "client/view/draw/mipmaps.h"

#include <string.h>

#include "shared/memory.h"

#define LARGE_PIXELS ((size_t)512 * 512)

/* An upright frame is a view of a trimmed frame in its image: its pixel (x, y) is origin[x * right + y * down]. */
typedef struct {
    const uint32_t *origin;
    ptrdiff_t right, down;
    int64_t left, top, width, height, whole_width, whole_height;
} upright_frame;

/* Returns false if the region is not inside the bitmap. */
static bool turn_upright(sc_bitmap b, const sc_picture *p, upright_frame *out) {
    int64_t width = p->turns % 2 ? p->height : p->width, height = p->turns % 2 ? p->width : p->height;
    if (!width || !height || p->x + width > b.width || p->y + height > b.height) return false;
    ptrdiff_t row = b.width, last_column = width - 1, last_row = (height - 1) * row;
    const ptrdiff_t start[] = {0, last_column, last_row + last_column, last_row}, step[] = {1, row, -1, -row};
    *out = (upright_frame){b.pixels + p->y * row + p->x + start[p->turns % 4],
                           step[p->turns % 4],
                           step[(p->turns + 1) % 4],
                           p->left,
                           p->top,
                           p->width,
                           p->height,
                           p->whole_width,
                           p->whole_height};
    return true;
}

/* One texel averages `count` pixels of the whole frame on an axis. Those from `from` to `to` are in the trimmed one. */
typedef struct {
    int64_t from, to, count;
} pixel_range;

static inline pixel_range pixels_behind(int64_t texel, int halvings, int64_t offset, int64_t length, int64_t whole) {
    int64_t from = SC_MAX(0, SC_MIN(texel, (whole - 1) >> halvings)) << halvings;
    int64_t to = SC_MIN(from + ((int64_t)1 << halvings), whole);
    return (pixel_range){SC_MAX(from - offset, 0), SC_MIN(to - offset, length), to - from};
}

static inline uint32_t average(const upright_frame *f, pixel_range across, pixel_range down) {
    if (across.from >= across.to || down.from >= down.to) return 0;
    uint64_t count = (uint64_t)(across.count * down.count), sums[4] = {0};
    if (count == 1) return f->origin[across.from * f->right + down.from * f->down];
    for (int64_t y = down.from; y < down.to; y++)
        for (int64_t x = across.from; x < across.to; x++) {
            uint32_t pixel = f->origin[x * f->right + y * f->down];
            sums[0] += pixel & 255, sums[1] += pixel >> 8 & 255, sums[2] += pixel >> 16 & 255, sums[3] += pixel >> 24;
        }
    double share = 1 / (double)count;
    uint32_t mean = 0;
    for (int i = 0; i < 4; i++) mean |= (uint32_t)((double)(int64_t)sums[i] * share + 0.5) << 8 * i;
    return mean;
}

static void cut(sc_bitmap from, const sc_picture *picture, int halvings_x, int halvings_y, int x, int y,
                sc_bitmap into) {
    upright_frame f;
    if (!turn_upright(from, picture, &f)) return;
    uint32_t *out = into.pixels;
    for (int row = 0; row < into.height; row++) {
        pixel_range down = pixels_behind(y + row, halvings_y, f.top, f.height, f.whole_height);
        for (int column = 0; column < into.width; column++)
            *out++ = average(&f, pixels_behind(x + column, halvings_x, f.left, f.width, f.whole_width), down);
    }
}

static sc_picture all_of(sc_bitmap b) {
    return (sc_picture){.width = b.width, .height = b.height, .whole_width = b.width, .whole_height = b.height};
}

static bool is_all_of(const sc_picture *p, sc_bitmap b) {
    return !p->x && !p->y && !p->turns && !p->left && !p->top && p->width == (uint32_t)b.width &&
           p->height == (uint32_t)b.height && p->whole_width == p->width && p->whole_height == p->height;
}

void sc_mipmaps_cut(const sc_mipmaps *image, const sc_picture *picture, int halvings_x, int halvings_y, int x, int y,
                    sc_bitmap into) {
    int level = SC_MIN(SC_MIN(halvings_x, halvings_y), image->level_count - 1);
    if (level && is_all_of(picture, image->levels[0])) {
        sc_picture smaller = all_of(image->levels[level]);
        cut(image->levels[level], &smaller, halvings_x - level, halvings_y - level, x, y, into);
    } else {
        cut(image->levels[0], picture, halvings_x, halvings_y, x, y, into);
    }
}

sc_mipmaps *sc_mipmaps_create(sc_bitmap bitmap) {
    sc_mipmaps *image = SC_NEW(sc_mipmaps);
    image->levels[image->level_count++] = bitmap;
    while (image->level_count < SC_MAX_MIPMAP_LEVELS && (size_t)bitmap.width * bitmap.height > LARGE_PIXELS) {
        sc_bitmap half = {NULL, (bitmap.width + 1) / 2, (bitmap.height + 1) / 2};
        half.pixels = sc_alloc((size_t)half.width * half.height, sizeof *half.pixels);
        sc_picture whole = all_of(bitmap);
        cut(bitmap, &whole, 1, 1, 0, 0, half);
        image->levels[image->level_count++] = bitmap = half;
    }
    return image;
}

void sc_mipmaps_destroy(sc_mipmaps *image) {
    if (!image) return;
    for (int i = 0; i < image->level_count; i++) free(image->levels[i].pixels);
    free(image);
}
