/* Rectangles and ellipses, as rings of triangles whose colours fade across each edge. */
#pragma once

#include "client/view/draw/atlas.h"

typedef struct {
    double width, height;
    bool ellipse;
    double corner_radius, stroke;
    sc_color fill, stroke_color; /* either may be transparent */
} sc_shape;

void sc_shape_draw(sc_atlas *atlas, const sc_affine *to_pixels, const sc_shape *shape);
