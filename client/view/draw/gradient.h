/* A gradient colours a box. A shape takes it from a small ramp in the atlas, whatever the shape's size, and Cairo takes
 * it as a pattern. */
#pragma once

#include <cairo.h>

#include "client/view/draw/node.h"
#include "client/view/draw/outline.h"

/* Returns NULL if the node has no gradient. */
static inline const sc_gradient *sc_drawn_gradient(const sc_drawn_node *node) {
    const sc_resource *resource = sc_node_table_resource(node->table, node->slot, SC_ROLE_GRADIENT);
    return resource ? &resource->gradient : NULL;
}

/* The digest covers the stops and the shape, but not the angle. */
uint64_t sc_gradient_digest(const sc_gradient *gradient);
/* Returns the pattern of a colour 0xRRGGBBAA. */
cairo_pattern_t *sc_solid_pattern(uint32_t color);
/* Returns the pattern of a colour multiplied by a gradient over `box`, or of the colour alone if the gradient is NULL.
 * `pixel` is about the length of a texel, in the box's units. */
cairo_pattern_t *sc_gradient_pattern(const sc_gradient *gradient, sc_rect box, double pixel, uint32_t color);
/* Returns whether some colour changes too abruptly for a stretched ramp to show. */
bool sc_gradient_has_hard_stop(const sc_gradient *gradient);
/* Draws a shape whose colours are multiplied by a gradient. */
void sc_gradient_draw(sc_atlas *atlas, const sc_gradient *gradient, const sc_cutout *shape);
