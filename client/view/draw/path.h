/* A path is drawn as a vector picture. When points are appended to a line, only the texels round its end are
 * redrawn. */
#pragma once

#include "client/view/draw/node.h"

sc_kind_painter sc_path_paint;
/* Returns the bounds of the fill and the stroke. */
sc_rect sc_path_ink(const sc_drawn_node *node);
