/* Turns a file of pixels into what viewers fetch: upright, 8-bit sRGB PNG, JPEG or WebP with no metadata. */
#pragma once

#include "server/decode/result.h"

/* Decodes every pixel, so that a damaged file is refused here and not on a screen. */
bool sc_raster_read(sc_picture_file file, sc_decode_result *result, sc_error *err);
/* Makes a rendition of a frame that sc_raster_read gave. */
bool sc_raster_scale(sc_picture_file file, int width, int height, sc_decode_result *result, sc_error *err);
