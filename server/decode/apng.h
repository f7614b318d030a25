/* Animated PNG, of which libvips sees only the first frame. Each frame is handed to libvips as a PNG of its own. */
#pragma once

#include "server/decode/result.h"

/* `header` is the file as libvips has opened it, which gives its size. */
bool sc_apng_read(sc_picture_file file, VipsImage *header, sc_decode_result *result, sc_error *err);
