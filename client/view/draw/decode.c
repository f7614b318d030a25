#include <SDL_image.h>
#include <sys/mman.h>
#include <unistd.h>

#include "client/view/draw/mipmaps.h"
#include "shared/memory.h"

/* SDL_image cannot tell a size without decoding, so the headers are read here. Its other decoders never see a file. */
typedef struct {
    uint32_t width, height;
    SDL_Surface *(*load)(SDL_RWops *stream);
} header;

static header read_png(sc_bytes file) {
    if (file.size < 24 || !sc_bytes_have(file, 12, "IHDR")) return (header){0};
    return (header){sc_read_big_endian(file.data + 16, 4), sc_read_big_endian(file.data + 20, 4), IMG_LoadPNG_RW};
}

static header read_jpeg(sc_bytes file) {
    for (size_t at = 2; at + 9 <= file.size;) {
        const uint8_t *p = file.data + at;
        bool has_length = p[0] == 0xff && p[1] >= 0xc0 && p[1] != 0xff && (p[1] < 0xd0 || p[1] > 0xd9);
        bool starts_frame = has_length && p[1] <= 0xcf && p[1] != 0xc4 && p[1] != 0xc8 && p[1] != 0xcc;
        if (starts_frame) return (header){sc_read_big_endian(p + 7, 2), sc_read_big_endian(p + 5, 2), IMG_LoadJPG_RW};
        at += has_length ? 2 + sc_read_big_endian(p + 2, 2) : 1;
    }
    return (header){0};
}

static header read_webp(sc_bytes file) {
    const uint8_t *p = file.data;
    if (file.size < 30) return (header){0};
    if (sc_bytes_have(file, 12, "VP8X"))
        return (header){sc_read_little_endian(p + 24, 3) + 1, sc_read_little_endian(p + 27, 3) + 1, IMG_LoadWEBP_RW};
    if (sc_bytes_have(file, 12, "VP8 "))
        return (header){sc_read_little_endian(p + 26, 2) & 0x3fff, sc_read_little_endian(p + 28, 2) & 0x3fff,
                        IMG_LoadWEBP_RW};
    if (!sc_bytes_have(file, 12, "VP8L")) return (header){0};
    uint32_t sizes = sc_read_little_endian(p + 21, 4);
    return (header){(sizes & 0x3fff) + 1, (sizes >> 14 & 0x3fff) + 1, IMG_LoadWEBP_RW};
}

static bool read_header(sc_bytes file, header *h, sc_error *err) {
    if (sc_bytes_have(file, 0, "\x89PNG"))
        *h = read_png(file);
    else if (sc_bytes_have(file, 0, "\xff\xd8"))
        *h = read_jpeg(file);
    else if (sc_bytes_have(file, 0, "RIFF") && sc_bytes_have(file, 8, "WEBP"))
        *h = read_webp(file);
    else
        return sc_fail(err, "not a PNG, JPEG or WebP image");
    if (!h->load) return sc_fail(err, "the image's header is damaged or cut short");
    return sc_image_check_size(h->width, h->height, err);
}

/* Gives the system back the whole pages among the first rows, whose pixels are lost. */
static void discard_rows(const SDL_Surface *surface, int rows) {
    size_t page = (size_t)sysconf(_SC_PAGESIZE), size = (size_t)rows * surface->pitch;
    size_t skipped = -(uintptr_t)surface->pixels % page;
    if (size > skipped) madvise((char *)surface->pixels + skipped, (size - skipped) / page * page, MADV_DONTNEED);
}

/* Converts rows through SDL's blitter, which alone knows palettes and colour keys. `strip` must be zeroed. */
static bool convert_strip(SDL_Surface *surface, int top, sc_bitmap strip) {
    SDL_Surface *straight = SDL_CreateRGBSurfaceWithFormatFrom(
        strip.pixels, strip.width, strip.height, 32, strip.width * (int)sizeof(uint32_t), SDL_PIXELFORMAT_ARGB8888);
    bool ok = straight && SDL_BlitSurface(surface, &(SDL_Rect){0, top, strip.width, strip.height}, straight, NULL) == 0;
    SDL_FreeSurface(straight);
    for (uint32_t *pixel = strip.pixels; pixel < strip.pixels + (size_t)strip.width * strip.height; pixel++)
        *pixel = sc_pixel_fade(*pixel | 0xff000000, *pixel >> 24);
    return ok;
}

/* Frees the surface. It shrinks as the bitmap grows, because a Raspberry Pi cannot hold a large image twice. */
static sc_bitmap premultiply(SDL_Surface *surface) {
    enum { STRIP_ROWS = 128 };
    sc_bitmap bitmap = {sc_alloc((size_t)surface->w * surface->h, sizeof(uint32_t)), surface->w, surface->h};
    bool ok = SDL_SetSurfaceBlendMode(surface, SDL_BLENDMODE_NONE) == 0;
    for (int top = 0; ok && top < bitmap.height; top += STRIP_ROWS) {
        int rows = SC_MIN(STRIP_ROWS, bitmap.height - top);
        ok = convert_strip(surface, top, (sc_bitmap){bitmap.pixels + (size_t)top * bitmap.width, bitmap.width, rows});
        discard_rows(surface, top + rows);
    }
    SDL_FreeSurface(surface);
    if (ok) return bitmap;
    free(bitmap.pixels);
    return (sc_bitmap){0};
}

sc_mipmaps *sc_mipmaps_decode(sc_bytes file, sc_error *err) {
    header h;
    if (!read_header(file, &h, err)) return NULL;
    SDL_RWops *stream = SDL_RWFromConstMem(file.data, (int)file.size);
    SDL_Surface *surface = stream ? h.load(stream) : NULL;
    if (stream) SDL_RWclose(stream);
    sc_bitmap bitmap = surface ? premultiply(surface) : (sc_bitmap){0};
    if (bitmap.pixels) return sc_mipmaps_create(bitmap);
    sc_error_set(err, "cannot decode the image: %s", SDL_GetError());
    return NULL;
}
