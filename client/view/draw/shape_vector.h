/* Cairo draws the rectangles and ellipses that triangles cannot: arcs, pies, some gradients, and shadows. */
#pragma once

#include "client/view/draw/vector.h"

typedef struct {
    double width, height, corner_radius, stroke;
    bool ellipse, filled;
    double start_angle, sweep; /* The angles are in degrees, clockwise from the top. A whole shape sweeps 360. */
    sc_cap cap;
} sc_shape_source;

/* Describes a rect or circle node. The vector picture refers to `source`. */
sc_vector sc_shape_vector(const sc_drawn_node *node, bool ellipse, sc_shape_source *source);
