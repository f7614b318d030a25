/* This module reads picture files with libvips, for the server's decoder and for the viewer. Only the formats that the
 * manual lists reach a loader: libvips would also hand a file to ImageMagick or a PDF renderer. Any thread may call
 * these. */
#pragma once

#include <vips/vips.h>

#include "shared/bytes.h"
#include "shared/error.h"

#define SC_CUT_SHORT "it ends too early; is it still being copied?"

typedef enum {
    SC_FORMAT_PNG,
    SC_FORMAT_JPEG,
    SC_FORMAT_WEBP,
    SC_FORMAT_GIF,
    SC_FORMAT_TIFF,
    SC_FORMAT_HEIC,
    SC_FORMAT_AVIF,
    SC_FORMAT_SVG,
} sc_picture_format;

typedef struct {
    sc_bytes bytes;
    sc_picture_format format;
} sc_picture_file;

/* Starts libvips, the first time. sc_imaging_open calls this itself. */
void sc_imaging_start(void);

/* Tells a file's format by its first bytes. The error says what the file seems to be instead. */
bool sc_imaging_identify(sc_bytes bytes, sc_picture_file *file, sc_error *err);

/* Reads a file's header and checks its size against the limits. Pixels are decoded later, once, from top to bottom,
 * and the file's bytes must last until then. `options` are more of the loader's options, such as "n=-1", or "". */
VipsImage *sc_imaging_open(sc_picture_file file, const char *options, sc_error *err);

/* Returns whether the image has a colour profile that would change its pixels. */
bool sc_imaging_needs_colour_transform(VipsImage *image);

/* Each of these replaces *image with a new image. After a failure *image must still be released. */

/* Converts to 8-bit sRGB with three bands, or four if there is alpha. */
bool sc_imaging_to_srgb(VipsImage **image);
/* Applies the EXIF orientation. */
bool sc_imaging_turn_upright(VipsImage **image);
/* Completes a libvips call that returned `status` and stored its result in *next. */
bool sc_imaging_advance(VipsImage **image, int status, VipsImage *const *next);

/* Turns the last error of libvips into words about the file, and returns false. */
bool sc_imaging_fail(sc_picture_file file, sc_error *err);
