/* Checks that a file is a whole PNG, JPEG or WebP image, so that what viewers are sent is sure to draw. */
#pragma once

#include "shared/buffer.h"
#include "shared/error.h"

typedef struct {
    const char *media_type;
    uint32_t width, height; /* This is the size as stored, before any turn. */
    uint8_t turns;          /* The EXIF orientation asks for this many quarter turns, as in sc_picture. */
    bool mirrored;          /* The orientation also flips the upright image left to right. */
} sc_image;

/* Checks the size, then decodes the file without keeping its pixels. EXIF and other metadata are removed from `file`.
 * */
bool sc_image_inspect(sc_buffer *file, sc_image *image, sc_error *err);
