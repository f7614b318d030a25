/* Mipmaps hold a decoded image at several sizes, from which a sprite's frame is cut. */
#pragma once

#include "client/view/draw/device.h"
#include "protocol/resource.h"
#include "shared/buffer.h"
#include "shared/error.h"

enum { SC_MAX_MIPMAP_LEVELS = 8 };

/* Each level is half the size of the one before. Only a large image has more than one, so that showing a photograph
 * small does not stall a frame. */
typedef struct {
    sc_bitmap levels[SC_MAX_MIPMAP_LEVELS];
    int level_count;
} sc_mipmaps;

/* Any thread may call these two. An image past the pixel limit is refused before it is decoded. */
bool sc_mipmaps_measure(sc_bytes file, uint32_t *width, uint32_t *height, sc_error *err);
/* Decodes a file, upright and in sRGB, with its sides halved that many times. */
sc_mipmaps *sc_mipmaps_decode(sc_bytes bytes, int halvings, sc_error *err);
/* The mipmaps take ownership of the bitmap's pixels. */
sc_mipmaps *sc_mipmaps_create(sc_bitmap bitmap);
void sc_mipmaps_destroy(sc_mipmaps *image);

/* Fills `into` with the whole frame, upright and shrunk by 2^halvings on each axis, from its texel (x, y) on. What was
 * trimmed is transparent, and beyond the frame its outermost texels repeat: how it was packed makes no difference. */
void sc_mipmaps_cut(const sc_mipmaps *image, const sc_picture *picture, int halvings_x, int halvings_y, int x, int y,
                    sc_bitmap into);
