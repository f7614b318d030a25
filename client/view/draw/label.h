/* Labels are drawn glyph by glyph. Cairo fills each glyph's outline at the size in pixels that it is drawn. */
#pragma once

#include "client/view/draw/node.h"

sc_kind_painter sc_label_paint;
/* Returns the bounds of the glyphs and their outline. */
sc_rect sc_label_ink(const sc_drawn_node *node);
