#include <SDL_image.h>

#include "client/view/draw/pyramid.h"
#include "shared/limits.h"
#include "shared/memory.h"

/* SDL_image cannot tell a size without decoding, so the headers are read here. Its other decoders never see a file. */
typedef struct {
    uint32_t width, height;
    SDL_Surface *(*load)(SDL_RWops *stream);
} header;

static uint32_t big_endian(const uint8_t *bytes, size_t count) {
    uint32_t value = 0;
    for (size_t i = 0; i < count; i++) value = value << 8 | bytes[i];
    return value;
}

static uint32_t little_endian(const uint8_t *bytes, size_t count) {
    uint32_t value = 0;
    while (count--) value = value << 8 | bytes[count];
    return value;
}

static bool has_at(sc_bytes file, size_t offset, const char *text) {
    return file.size >= offset + strlen(text) && !memcmp(file.data + offset, text, strlen(text));
}

static header read_png(sc_bytes file) {
    if (file.size < 24 || !has_at(file, 12, "IHDR")) return (header){0};
    return (header){big_endian(file.data + 16, 4), big_endian(file.data + 20, 4), IMG_LoadPNG_RW};
}

static header read_jpeg(sc_bytes file) {
    for (size_t at = 2; at + 9 <= file.size;) {
        const uint8_t *p = file.data + at;
        bool has_length = p[0] == 0xff && p[1] >= 0xc0 && p[1] != 0xff && (p[1] < 0xd0 || p[1] > 0xd9);
        bool starts_frame = has_length && p[1] <= 0xcf && p[1] != 0xc4 && p[1] != 0xc8 && p[1] != 0xcc;
        if (starts_frame) return (header){big_endian(p + 7, 2), big_endian(p + 5, 2), IMG_LoadJPG_RW};
        at += has_length ? 2 + big_endian(p + 2, 2) : 1;
    }
    return (header){0};
}

static header read_webp(sc_bytes file) {
    const uint8_t *p = file.data;
    if (file.size < 30) return (header){0};
    if (has_at(file, 12, "VP8X"))
        return (header){little_endian(p + 24, 3) + 1, little_endian(p + 27, 3) + 1, IMG_LoadWEBP_RW};
    if (has_at(file, 12, "VP8 "))
        return (header){little_endian(p + 26, 2) & 0x3fff, little_endian(p + 28, 2) & 0x3fff, IMG_LoadWEBP_RW};
    if (!has_at(file, 12, "VP8L")) return (header){0};
    uint32_t sizes = little_endian(p + 21, 4);
    return (header){(sizes & 0x3fff) + 1, (sizes >> 14 & 0x3fff) + 1, IMG_LoadWEBP_RW};
}

static bool read_header(sc_bytes file, header *h, sc_error *err) {
    if (has_at(file, 0, "\x89PNG"))
        *h = read_png(file);
    else if (has_at(file, 0, "\xff\xd8"))
        *h = read_jpeg(file);
    else if (has_at(file, 0, "RIFF") && has_at(file, 8, "WEBP"))
        *h = read_webp(file);
    else
        return sc_fail(err, "not a PNG, JPEG or WebP image");
    if (!h->load) return sc_fail(err, "the image's header is damaged or cut short");
    if (SC_MAX(h->width, h->height) <= SC_MAX_IMAGE_SIDE && (uint64_t)h->width * h->height <= SC_MAX_IMAGE_PIXELS)
        return true;
    return sc_fail(err, "the image is %u x %u pixels; the limit is %d on a side and %d in all", h->width, h->height,
                   SC_MAX_IMAGE_SIDE, SC_MAX_IMAGE_PIXELS);
}

/* Frees the surface. SDL's converter goes first, because it alone knows palettes and colour keys. */
static sc_bitmap premultiply(SDL_Surface *surface) {
    SDL_Surface *straight = SDL_ConvertSurfaceFormat(surface, SDL_PIXELFORMAT_ARGB8888, 0);
    SDL_FreeSurface(surface);
    if (!straight) return (sc_bitmap){0};
    sc_bitmap bitmap = {sc_alloc((size_t)straight->w * straight->h, sizeof(uint32_t)), straight->w, straight->h};
    uint32_t *out = bitmap.pixels;
    for (size_t y = 0; y < (size_t)bitmap.height; y++) {
        const uint32_t *row = (const uint32_t *)((const uint8_t *)straight->pixels + y * straight->pitch);
        for (int x = 0; x < bitmap.width; x++) *out++ = sc_pixel_fade(row[x] | 0xff000000, row[x] >> 24);
    }
    SDL_FreeSurface(straight);
    return bitmap;
}

sc_pyramid *sc_pyramid_decode(sc_bytes file, sc_error *err) {
    header h;
    if (!read_header(file, &h, err)) return NULL;
    SDL_RWops *stream = SDL_RWFromConstMem(file.data, (int)file.size);
    SDL_Surface *surface = stream ? h.load(stream) : NULL;
    if (stream) SDL_RWclose(stream);
    sc_bitmap bitmap = surface ? premultiply(surface) : (sc_bitmap){0};
    if (bitmap.pixels) return sc_pyramid_create(bitmap);
    sc_error_set(err, "cannot decode the image: %s", SDL_GetError());
    return NULL;
}
