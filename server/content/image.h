/* Checks that a file is a whole PNG, JPEG or WebP image, so that what viewers are sent is sure to draw. */
#pragma once

#include "shared/buffer.h"
#include "shared/error.h"

typedef struct {
    const char *media_type;
    uint32_t width, height; /* as stored */
    uint8_t turns;          /* as in sc_picture, from the EXIF orientation */
    bool mirrored;          /* the orientation also asks for it to be flipped left to right, once upright */
} sc_image;

/* Decodes it and keeps no pixels. The size is checked first. EXIF and other metadata are taken out of `file`. */
bool sc_image_inspect(sc_buffer *file, sc_image *image, sc_error *err);
