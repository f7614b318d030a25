/* A decoded image file, and cutting a sprite's frame out of one. */
#pragma once

#include "client/view/draw/device.h"
#include "protocol/resource.h"
#include "shared/buffer.h"
#include "shared/error.h"

enum { SC_PYRAMID_LEVELS = 8 };

/* Each level is half the size of the one before. Only a large image has more than one, so that showing a photograph
 * small does not stall a frame. */
typedef struct {
    sc_bitmap levels[SC_PYRAMID_LEVELS];
    int level_count;
} sc_pyramid;

/* PNG, JPEG or WebP. One past the pixel limit is refused unread. Safe on any thread. */
sc_pyramid *sc_pyramid_decode(sc_bytes file, sc_error *err);
/* Takes the bitmap's pixels. */
sc_pyramid *sc_pyramid_create(sc_bitmap bitmap);
void sc_pyramid_destroy(sc_pyramid *image);

/* Fills `into` with the whole frame, upright and shrunk by 2^halvings on each axis, from its texel (x, y) on. What was
 * trimmed is transparent, and beyond the frame its outermost texels repeat: how it was packed makes no difference. */
void sc_pyramid_cut(const sc_pyramid *image, const sc_picture *picture, int halvings_x, int halvings_y, int x, int y,
                    sc_bitmap into);
