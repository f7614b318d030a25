/* Takes what a camera or editor says about a picture out of its file. That often tells where and by whom it was taken,
 * and anybody who can watch a show can fetch its images. Pixels and colour profiles stay as they are. */
#pragma once

#include "shared/buffer.h"

/* Each returns the EXIF orientation that the file had, from 1 (upright, or not stated) to 8. That must go too: browsers
 * apply it and SDL does not, so viewers are given the pixels as stored and told how to turn them. */
int sc_metadata_take_from_jpeg(sc_buffer *file);
int sc_metadata_take_from_png(sc_buffer *file);
int sc_metadata_take_from_webp(sc_buffer *file);
