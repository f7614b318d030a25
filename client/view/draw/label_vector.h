/* Text with an outline or a gradient, and the shadow of any text, is one vector picture. Glyph by glyph, an outline
 * would cover its neighbours and show through its own fill when it fades. */
#pragma once

#include "client/view/draw/vector.h"

/* The picture refers to `node`, which must have a text. */
sc_vector sc_label_vector(const sc_drawn_node *node);
