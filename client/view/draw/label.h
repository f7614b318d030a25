/* Labels: Cairo fills each glyph's outline at the size in pixels that it is drawn. */
#pragma once

#include "client/view/draw/atlas.h"
#include "protocol/resource.h"

/* Since the last frame. The sharpest glyphs are made for one size and one position within a pixel; text that keeps
 * changing those gets glyphs that it can use again. */
typedef enum { SC_LABEL_STILL, SC_LABEL_MOVING, SC_LABEL_ZOOMING } sc_label_motion;

/* The box around the outlines of a text resource, which may reach outside the label's own. */
sc_rect sc_label_ink(sc_resource *resource);
/* False if it would be sharper once still. */
bool sc_label_draw(sc_atlas *atlas, const sc_affine *to_pixels, const sc_text *text, sc_color color,
                   sc_label_motion motion);
