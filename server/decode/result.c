#include "server/decode/result.h"

#include "protocol/wire.h"
#include "shared/limits.h"

/* Higher levels save a few percent, and take three times as long. */
enum { PNG_COMPRESSION = 3 };

void sc_decode_result_init(sc_decode_result *result) {
    *result = (sc_decode_result){.svg = sc_buffer_create(0), .frames = sc_buffer_create(0)};
}

void sc_decode_result_finish(sc_decode_result *result) {
    for (size_t i = 0; i < result->links.count; i++) free(result->links.items[i]);
    free(result->links.items);
    sc_buffer_release(result->svg);
    sc_buffer_release(result->frames);
}

void sc_decode_result_write(const sc_decode_result *result, sc_buffer *reply) {
    sc_put_array(reply, 9);
    sc_put_text(reply, "");
    sc_put_number(reply, result->width);
    sc_put_number(reply, result->height);
    sc_put_integer(reply, result->mirrored);
    sc_put_integer(reply, result->loops);
    sc_put_text(reply, result->warning.message);
    sc_put_bin(reply, result->svg->data, result->svg->size);
    sc_put_array(reply, result->links.count);
    for (size_t i = 0; i < result->links.count; i++) sc_put_text(reply, result->links.items[i]);
    sc_put_array(reply, result->frame_count);
    sc_buffer_append(reply, result->frames->data, result->frames->size);
}

bool sc_decode_result_add_file(sc_decode_result *result, sc_picture_encoding encoding, int width, int height,
                               int duration_ms, sc_bytes file, sc_error *err) {
    if (file.size > SC_MAX_ASSET_BYTES)
        return sc_fail(err, "once converted it is larger than the limit of %d MiB", SC_MAX_ASSET_BYTES >> 20);
    if (result->width == 0) result->width = width, result->height = height;
    const int numbers[] = {(int)encoding, width, height, duration_ms};
    sc_put_array(result->frames, SC_COUNT(numbers) + 1);
    for (size_t i = 0; i < SC_COUNT(numbers); i++) sc_put_integer(result->frames, numbers[i]);
    sc_put_bin(result->frames, file.size ? file.data : (const uint8_t *)"", file.size);
    result->frame_count++;
    return true;
}

bool sc_decode_result_add_image(sc_decode_result *result, VipsImage *image, int quality, int duration_ms,
                                sc_picture_file source, sc_error *err) {
    bool lossless = quality == SC_LOSSLESS || vips_image_hasalpha(image);
    /* A picture that came from a palette compresses best unfiltered. */
    VipsForeignPngFilter filter =
        source.format == SC_FORMAT_GIF ? VIPS_FOREIGN_PNG_FILTER_NONE : VIPS_FOREIGN_PNG_FILTER_SUB;
    const char *chroma = "";
    if (vips_image_get_typeof(image, "jpeg-chroma-subsample"))
        vips_image_get_string(image, "jpeg-chroma-subsample", &chroma);
    VipsForeignSubsample subsample =
        g_str_has_prefix(chroma, "4:4:4") ? VIPS_FOREIGN_SUBSAMPLE_OFF : VIPS_FOREIGN_SUBSAMPLE_ON;
    void *bytes = NULL;
    size_t size = 0;
    int failed = lossless ? vips_pngsave_buffer(image, &bytes, &size, "strip", TRUE, "compression", PNG_COMPRESSION,
                                                "filter", filter, "bitdepth", 8, "palette", FALSE, NULL)
                          : vips_jpegsave_buffer(image, &bytes, &size, "strip", TRUE, "Q", quality, "optimize_coding",
                                                 TRUE, "subsample_mode", subsample, NULL);
    bool ok = failed ? sc_imaging_fail(source, err)
                     : sc_decode_result_add_file(result, lossless ? SC_ENCODING_PNG : SC_ENCODING_JPEG, image->Xsize,
                                                 image->Ysize, duration_ms, (sc_bytes){bytes, size}, err);
    g_free(bytes);
    return ok;
}

bool sc_decode_check_animation(int width, int height, uint32_t frames, sc_error *err) {
    if (frames > SC_MAX_ANIMATION_FRAMES)
        return sc_fail(err, "it has %u frames; the limit is %d, so use a video", frames, SC_MAX_ANIMATION_FRAMES);
    return (uint64_t)width * (uint64_t)height * frames <= SC_MAX_ANIMATION_PIXELS ||
           sc_fail(err, "it has %u frames of %d x %d pixels; the limit is %d pixels in all, so use a video", frames,
                   width, height, SC_MAX_ANIMATION_PIXELS);
}
