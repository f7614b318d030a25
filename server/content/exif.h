/* The one thing that matters here in a camera's EXIF data: which way up the photo is. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* The orientation, from 1 (upright, or not stated) to 8. It is reset to 1 in place: browsers apply it and SDL does not,
 * so viewers are given the pixels as stored and told how to turn them. */
int sc_exif_take_from_jpeg(uint8_t *file, size_t size);
int sc_exif_take_from_png(uint8_t *file, size_t size);
int sc_exif_take_from_webp(uint8_t *file, size_t size);
