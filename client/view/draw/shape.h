/* Rectangles and ellipses are drawn as rings of triangles whose colours fade across each edge. */
#pragma once

#include "client/view/draw/node.h"

sc_kind_painter sc_rect_paint, sc_circle_paint;
