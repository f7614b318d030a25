/* A vector picture is one that Cairo rasterises at the size drawn: a path, an arc, outlined text, or a shadow of one.
 * Its raster is cached in the atlas, in tiles, and is reused while the node only moves, fades or changes its one
 * colour. */
#pragma once

#include <cairo.h>

#include "client/view/draw/node.h"

/* A miter longer than this many half-widths of the stroke is bevelled, as in SVG. */
enum { SC_MITER_LIMIT = 4 };

/* A pass says what a picture is to draw, and with what. Its lengths are in the node's own space. */
typedef struct {
    cairo_t *cairo;
    sc_rect area; /* Only what touches this area need be drawn. */
    double pixel; /* A texel is about this long. */
    cairo_pattern_t *fill, *stroke;
    bool silhouette; /* Only the alpha counts, so parts with colours of their own use `fill` too. */
} sc_vector_pass;

typedef struct {
    uint64_t digest; /* The digest covers all that decides the geometry, other than `version`. */
    sc_rect bounds;  /* Nothing is drawn outside these bounds. */
    sc_rect gradient_box;
    bool filled, stroked;
    bool multicolored; /* Some parts have colours of their own. */
    bool sparse;       /* Most of the bounds are likely to be blank, as they are round a line. */
    /* This returns false if it drew nothing. */
    bool (*draw)(const void *source, const sc_vector_pass *pass);
    /* A picture that grows has a version, and this function returns the area that has changed since an earlier one. */
    sc_rect (*changed_since)(const void *source, uint64_t version);
    uint64_t version;
    const void *source;
} sc_vector;

/* Draws the picture in the node's colours and gradient. */
void sc_vector_paint(sc_draw_context *context, const sc_drawn_node *node, const sc_vector *vector);
/* Draws the node's shadow, if it has one, in the shape of the picture. */
void sc_vector_paint_shadow(sc_draw_context *context, const sc_drawn_node *node, const sc_vector *vector);
