#include "client/view/draw/mipmaps.h"
#include "imaging/imaging.h"
#include "shared/memory.h"

enum { STRIP_ROWS = 16 };

bool sc_mipmaps_measure(sc_bytes bytes, uint32_t *width, uint32_t *height, sc_error *err) {
    sc_picture_file file;
    VipsImage *image = sc_imaging_identify(bytes, &file, err) ? sc_imaging_open(file, "", err) : NULL;
    if (!image) return false;
    *width = (uint32_t)image->Xsize;
    *height = (uint32_t)image->Ysize;
    g_object_unref(image);
    return true;
}

/* A JPEG is shrunk as it is decoded, which takes a fraction of the time. */
static VipsImage *open_shrunk(sc_picture_file file, int halvings, sc_error *err) {
    VipsImage *image = sc_imaging_open(file, "", err), *next;
    if (!image || !halvings) return image;
    int width = (int)sc_rendition_side(image->Xsize, halvings), height = (int)sc_rendition_side(image->Ysize, halvings);
    g_object_unref(image);
    if (!vips_thumbnail_buffer((void *)file.bytes.data, file.bytes.size, &next, width, "height", height, "size",
                               VIPS_SIZE_FORCE, NULL))
        return next;
    sc_imaging_fail(file, err);
    return NULL;
}

static void premultiply_row(const uint8_t *from, int bands, uint32_t *to, int width) {
    for (const uint32_t *end = to + width; to < end; from += bands) {
        uint32_t opaque = 0xff000000 | (uint32_t)from[0] << 16 | (uint32_t)from[1] << 8 | from[2];
        *to++ = bands == 4 ? sc_pixel_fade(opaque, from[3]) : opaque;
    }
}

/* The image is read a strip at a time, because a Raspberry Pi cannot hold a large one twice. */
static sc_mipmaps *read_pixels(VipsImage *image) {
    sc_bitmap bitmap = {sc_alloc((size_t)image->Xsize * image->Ysize, sizeof(uint32_t)), image->Xsize, image->Ysize};
    VipsRegion *region = vips_region_new(image);
    bool ok = true;
    for (int top = 0; ok && top < bitmap.height; top += STRIP_ROWS) {
        int rows = SC_MIN(STRIP_ROWS, bitmap.height - top);
        ok = vips_region_prepare(region, &(VipsRect){0, top, bitmap.width, rows}) == 0;
        for (int y = top; ok && y < top + rows; y++)
            premultiply_row(VIPS_REGION_ADDR(region, 0, y), image->Bands, bitmap.pixels + (size_t)y * bitmap.width,
                            bitmap.width);
    }
    g_object_unref(region);
    if (ok) return sc_mipmaps_create(bitmap);
    free(bitmap.pixels);
    return NULL;
}

sc_mipmaps *sc_mipmaps_decode(sc_bytes bytes, int halvings, sc_error *err) {
    sc_picture_file file;
    VipsImage *image = sc_imaging_identify(bytes, &file, err) ? open_shrunk(file, halvings, err) : NULL;
    if (!image) return NULL;
    sc_mipmaps *mipmaps = sc_imaging_to_srgb(&image) && sc_imaging_turn_upright(&image) ? read_pixels(image) : NULL;
    if (!mipmaps) sc_imaging_fail(file, err);
    g_object_unref(image);
    return mipmaps;
}
