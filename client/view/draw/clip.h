/* Clipping is done by geometry. Boxes within boxes leave a convex region whatever their angles, so triangles are cut
 * along its edges: that needs no stencil or scissor, ends no batch, and gives smooth edges. */
#pragma once

#include "client/view/draw/device.h"
#include "shared/geometry.h"

/* A clip keeps at most this many edges, of which parallel ones count once. Further edges do not cut. */
enum { SC_MAX_CLIP_EDGES = 68 };

typedef enum { SC_LOW_X = 1, SC_LOW_Y = 2, SC_HIGH_X = 4, SC_HIGH_Y = 8, SC_ALL_SIDES = 15 } sc_sides;

/* The point (x, y) is a x + b y + c pixels inside an edge. */
typedef struct {
    double a, b, c;
    double blur; /* The edge fades over this distance to either side: half a pixel, or 0. */
} sc_clip_edge;

typedef struct {
    double left, top, right, bottom;
} sc_bounds;

typedef struct {
    sc_bounds bounds; /* Nothing outside these bounds shows. */
    sc_bounds safe;   /* No edge cuts inside these bounds, which may be empty. */
    sc_clip_edge edges[SC_MAX_CLIP_EDGES];
    unsigned count;

} sc_clip;

/* Makes the clip of a whole target. Its edges lie well outside the target, because the device cuts what is nearer for
 * free. */
void sc_clip_init(sc_clip *clip, sc_rect target);
/* Narrows the clip to a box, given the box's transform to pixels. Returns false if nothing is left. */
bool sc_clip_narrow(sc_clip *clip, sc_affine to_pixels, sc_rect box);

/* Cuts the clip along some sides of a box, without fading. */
void sc_clip_add_hard_sides(sc_clip *clip, sc_affine to_pixels, sc_rect box, unsigned sides);

typedef void sc_polygon_sink(void *user, const sc_vertex *vertices, size_t count);
/* Hands over what is left of a triangle, as convex polygons. */
void sc_clip_triangle(const sc_clip *clip, const sc_vertex corners[3], sc_polygon_sink *sink, void *user);

/* Returns the bounds around a transformed box, with the pixel over which edges fade. */
static inline sc_bounds sc_bounds_around(const sc_affine *t, sc_rect box) {
    sc_pair across = {t->a, t->b}, up = {t->c, t->d}, half = (sc_pair){box.width, box.height} / 2;
    sc_pair centre = across * (box.x + half[0]) + up * (box.y + half[1]) + (sc_pair){t->tx, t->ty};
    sc_pair reach = sc_pair_abs(across) * half[0] + sc_pair_abs(up) * half[1] + 1;
    sc_pair low = centre - reach, high = centre + reach;
    return (sc_bounds){low[0], low[1], high[0], high[1]};
}

static inline sc_rect sc_bounds_rect(sc_bounds b) {
    return (sc_rect){b.left, b.top, b.right - b.left, b.bottom - b.top};
}
static inline sc_pair sc_bounds_low(sc_bounds b) { return (sc_pair){b.left, b.top}; }
static inline sc_pair sc_bounds_high(sc_bounds b) { return (sc_pair){b.right, b.bottom}; }

/* Returns whether anything in the bounds may show. It is false for bounds that overflowed, or soon would. */
static inline bool sc_clip_shows(const sc_clip *clip, sc_bounds b) {
    sc_pair low = sc_bounds_low(b), high = sc_bounds_high(b), size = high - low;
    return sc_both((high > sc_bounds_low(clip->bounds)) & (low < sc_bounds_high(clip->bounds))) &&
           size[0] + size[1] < 1e15;
}

bool sc_clip_has_edge_across(const sc_clip *clip, sc_bounds b);

static inline bool sc_clip_cuts(const sc_clip *clip, sc_bounds b) {
    if (sc_both((sc_bounds_low(b) >= sc_bounds_low(clip->safe)) & (sc_bounds_high(b) <= sc_bounds_high(clip->safe))))
        return false;
    return sc_clip_has_edge_across(clip, b);
}
