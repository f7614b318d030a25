/* These functions measure and trace the outlines of glyphs. What they work out is kept with the resources. */
#pragma once

#include <cairo.h>

#include "protocol/resource.h"
#include "shared/geometry.h"

typedef struct {
    uint64_t digest;
    sc_rect bounds;
} sc_ink;

/* A glyph's bounds are in ems, and have no width if it has no ink. */
const sc_ink *sc_glyph_ink(sc_resource *resource);
/* A text's bounds are in its label's own space, and may reach outside the label's box. */
const sc_ink *sc_text_ink(sc_resource *resource);
/* Adds a glyph's outline, in its own units, to the current path. */
void sc_glyph_trace(cairo_t *cairo, const sc_glyph *glyph);

/* Returns the bounds of a glyph of a text, in the label's own space. */
static inline sc_rect sc_placed_glyph_bounds(const sc_placed_glyph *placed, double size) {
    sc_rect ems = sc_glyph_ink(placed->glyph)->bounds;
    return (sc_rect){(double)placed->x / SC_TEXT_UNITS + ems.x * size, (double)placed->y / SC_TEXT_UNITS + ems.y * size,
                     ems.width * size, ems.height * size};
}
