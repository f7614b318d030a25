/* A poster is a video's first frame as a JPEG. Viewers show it until they have the video, or if they cannot play it. */
#include "server/probe/probe.h"

#include <math.h>
#include <stdio.h>

#include <jpeglib.h>

#include "shared/memory.h"

enum { QUALITY = 88 };

/* Returns the pixel at (x, y) of the upright picture. `width` and `height` measure the picture as it is stored. */
static uint32_t upright_pixel(const uint32_t *pixels, size_t width, size_t height, int turns, size_t x, size_t y) {
    switch (turns) {
    case 1: return pixels[(height - 1 - x) * width + y];
    case 2: return pixels[(height - 1 - y) * width + width - 1 - x];
    case 3: return pixels[x * width + width - 1 - y];
    default: return pixels[y * width + x];
    }
}

static sc_buffer *encode(const uint32_t *pixels, size_t width, size_t height, int turns) {
    struct jpeg_error_mgr errors;
    struct jpeg_compress_struct jpeg = {.err = jpeg_std_error(&errors)};
    unsigned char *bytes = NULL;
    unsigned long size = 0;
    jpeg_create_compress(&jpeg);
    jpeg_mem_dest(&jpeg, &bytes, &size);
    jpeg.image_width = turns % 2 ? height : width;
    jpeg.image_height = turns % 2 ? width : height;
    jpeg.input_components = 3;
    jpeg.in_color_space = JCS_RGB;
    jpeg_set_defaults(&jpeg);
    jpeg_set_quality(&jpeg, QUALITY, TRUE);
    jpeg_start_compress(&jpeg, TRUE);
    JSAMPLE *row = sc_alloc(jpeg.image_width, 3);
    while (jpeg.next_scanline < jpeg.image_height) {
        for (size_t x = 0; x < jpeg.image_width; x++) {
            uint32_t pixel = upright_pixel(pixels, width, height, turns, x, jpeg.next_scanline);
            for (size_t i = 0; i < 3; i++) row[3 * x + i] = (JSAMPLE)(pixel >> (16 - 8 * i));
        }
        jpeg_write_scanlines(&jpeg, &row, 1);
    }
    jpeg_finish_compress(&jpeg);
    jpeg_destroy_compress(&jpeg);
    sc_buffer *poster = sc_buffer_from(bytes, size);
    free(bytes);
    free(row);
    return poster;
}

sc_buffer *sc_probe_poster(const sc_container *container, const AVFrame *frame, sc_media_report *report,
                           sc_error *err) {
    AVRational shape = av_guess_sample_aspect_ratio(container->format, container->video, (AVFrame *)frame);
    int width = (int)fmin(fmax(round(frame->width * (shape.num > 0 ? av_q2d(shape) : 1)), 1), SC_MAX_VIDEO_SIDE);
    int height = frame->height, turns = sc_container_turns(container);
    report->width = (uint32_t)(turns % 2 ? height : width);
    report->height = (uint32_t)(turns % 2 ? width : height);
    uint32_t *pixels = sc_alloc((size_t)width * height, sizeof *pixels);
    struct SwsContext *scaler = NULL;
    sc_buffer *poster = NULL;
    if (sc_frame_to_rgb(&scaler, frame, pixels, width, height))
        poster = encode(pixels, (size_t)width, (size_t)height, turns);
    else
        sc_error_set(err, "its pixels cannot be converted to RGB");
    sws_freeContext(scaler);
    free(pixels);
    return poster;
}
