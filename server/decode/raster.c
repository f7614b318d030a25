#include "server/decode/raster.h"

#include "server/decode/apng.h"
#include "server/decode/container.h"

enum { PHOTO_QUALITY = 90, LARGE_RENDITION_QUALITY = 88, SMALL_RENDITION_QUALITY = 80 };

/* Up to this many pixels, a photo that must be encoded again becomes a PNG, which loses nothing. A TIFF may be a
 * drawing, so it stays lossless until it is as large as a camera's. */
enum { SMALL_PHOTO_PIXELS = 256 * 256, SMALL_TIFF_PIXELS = 8 * 1024 * 1024 };

static bool is_lossless_webp(sc_picture_file file) {
    return file.format == SC_FORMAT_WEBP && memmem(file.bytes.data, file.bytes.size, "VP8L", 4);
}

static int quality_for(sc_picture_file file, const VipsImage *image) {
    if (file.format == SC_FORMAT_PNG || file.format == SC_FORMAT_GIF || is_lossless_webp(file)) return SC_LOSSLESS;
    int64_t small = file.format == SC_FORMAT_TIFF ? SMALL_TIFF_PIXELS : SMALL_PHOTO_PIXELS;
    return (int64_t)image->Xsize * image->Ysize <= small ? SC_LOSSLESS : PHOTO_QUALITY;
}

/* ---- Still pictures */

static bool decode_all(sc_picture_file file, const char *options, sc_error *err) {
    VipsImage *image = sc_imaging_open(file, options, err);
    if (!image) return false;
    VipsRegion *region = vips_region_new(image);
    bool ok = true;
    for (int top = 0; ok && top < image->Ysize; top += 16)
        ok = vips_region_prepare(region, &(VipsRect){0, top, image->Xsize, SC_MIN(16, image->Ysize - top)}) == 0;
    g_object_unref(region);
    g_object_unref(image);
    return ok || sc_imaging_fail(file, err);
}

/* libjpeg only warns of lost pixels, and paints them grey. Its other warnings are quirks of real cameras. The smallest
 * scale still reads all the data, with little arithmetic. */
static bool check_jpeg(sc_picture_file file, const VipsImage *header, sc_error *err) {
    static const char *const losses[] = {"remature end", "bad Huffman code", "bad arithmetic code", "instead of RST"};
    const char *shrink = SC_MIN(header->Xsize, header->Ysize) >= 8 ? "shrink=8" : "shrink=1";
    char strict[64];
    snprintf(strict, sizeof strict, "%s,fail_on=warning", shrink);
    if (decode_all(file, strict, err)) return true;
    for (size_t i = 0; i < SC_COUNT(losses); i++)
        if (strstr(err->message, losses[i])) return false;
    return decode_all(file, shrink, err);
}

static bool keeps_its_pixels(VipsImage *image, const sc_stripped_file *stripped) {
    return stripped->portable && image->Type != VIPS_INTERPRETATION_CMYK && vips_image_get_orientation(image) == 1 &&
           !sc_imaging_needs_colour_transform(image);
}

static bool read_still(sc_picture_file file, VipsImage **image, const sc_stripped_file *stripped,
                       sc_decode_result *result, sc_error *err) {
    sc_picture_file bare = {stripped->bare->size ? sc_buffer_bytes(stripped->bare) : file.bytes, file.format};
    if (file.format == SC_FORMAT_JPEG && !check_jpeg(bare, *image, err)) return false;
    if (keeps_its_pixels(*image, stripped)) {
        if (file.format != SC_FORMAT_JPEG && !decode_all(bare, "", err)) return false;
        bool same = bare.bytes.size == file.bytes.size && !memcmp(bare.bytes.data, file.bytes.data, file.bytes.size);
        sc_picture_encoding encoding = file.format == SC_FORMAT_PNG    ? SC_ENCODING_PNG
                                       : file.format == SC_FORMAT_JPEG ? SC_ENCODING_JPEG
                                                                       : SC_ENCODING_WEBP;
        return sc_decode_result_add_file(result, encoding, (*image)->Xsize, (*image)->Ysize, 0,
                                         same ? (sc_bytes){0} : bare.bytes, err);
    }
    int orientation = vips_image_get_orientation(*image);
    result->mirrored = orientation == 2 || orientation == 4 || orientation == 5 || orientation == 7;
    if (!sc_imaging_to_srgb(image) || !sc_imaging_turn_upright(image)) return sc_imaging_fail(file, err);
    return sc_decode_result_add_image(result, *image, quality_for(file, *image), 0, file, err);
}

/* ---- Animated GIF and WebP, which libvips gives as one tall image */

static bool add_frames(sc_picture_file file, VipsImage *strip, sc_decode_result *result, sc_error *err) {
    int height = vips_image_get_page_height(strip), *delays = NULL, delay_count = 0;
    if (vips_image_get_typeof(strip, "delay")) vips_image_get_array_int(strip, "delay", &delays, &delay_count);
    if (vips_image_get_typeof(strip, "loop")) vips_image_get_int(strip, "loop", &result->loops);
    VipsRegion *region = vips_region_new(strip);
    bool ok = true;
    for (int i = 0; ok && i < strip->Ysize / height; i++) {
        size_t size;
        VipsPel *pixels = vips_region_fetch(region, 0, i * height, strip->Xsize, height, &size);
        if (!pixels) {
            ok = sc_imaging_fail(file, err);
            break;
        }
        VipsImage *frame = vips_image_new_from_memory(pixels, size, strip->Xsize, height, strip->Bands, strip->BandFmt);
        frame->Type = VIPS_INTERPRETATION_sRGB;
        ok = sc_decode_result_add_image(result, frame, quality_for(file, frame), i < delay_count ? delays[i] : 0, file,
                                        err);
        g_object_unref(frame);
        g_free(pixels);
    }
    g_object_unref(region);
    return ok;
}

static bool read_animation(sc_picture_file file, VipsImage *header, sc_decode_result *result, sc_error *err) {
    if (!sc_decode_check_animation(header->Xsize, header->Ysize, (uint32_t)vips_image_get_n_pages(header), err))
        return false;
    VipsImage *strip = sc_imaging_open(file, "n=-1", err);
    if (!strip) return false;
    bool ok = sc_imaging_to_srgb(&strip) ? add_frames(file, strip, result, err) : sc_imaging_fail(file, err);
    g_object_unref(strip);
    return ok;
}

bool sc_raster_read(sc_picture_file file, sc_decode_result *result, sc_error *err) {
    sc_stripped_file stripped;
    VipsImage *image = sc_container_strip(file, &stripped, err) ? sc_imaging_open(file, "", err) : NULL;
    bool ok = false, may_move = file.format == SC_FORMAT_GIF || file.format == SC_FORMAT_WEBP;
    if (image && stripped.animated)
        ok = sc_apng_read(file, image, result, err);
    else if (image && may_move && vips_image_get_n_pages(image) > 1)
        ok = read_animation(file, image, result, err);
    else if (image)
        ok = read_still(file, &image, &stripped, result, err);
    g_clear_object(&image);
    sc_buffer_release(stripped.bare);
    return ok;
}

bool sc_raster_scale(sc_picture_file file, int width, int height, sc_decode_result *result, sc_error *err) {
    VipsImage *header = sc_imaging_open(file, "", err), *image = NULL;
    if (!header) return false;
    int quality = quality_for(file, header);
    if (quality != SC_LOSSLESS) quality = width * 5 > header->Xsize ? LARGE_RENDITION_QUALITY : SMALL_RENDITION_QUALITY;
    g_object_unref(header);
    if (vips_thumbnail_buffer((void *)file.bytes.data, file.bytes.size, &image, width, "height", height, "size",
                              VIPS_SIZE_FORCE, NULL))
        return sc_imaging_fail(file, err);
    bool ok = sc_imaging_to_srgb(&image) ? sc_decode_result_add_image(result, image, quality, 0, file, err)
                                         : sc_imaging_fail(file, err);
    g_object_unref(image);
    return ok;
}
