/* Clipping by geometry. Boxes within boxes leave a convex region whatever their angles, so triangles are cut along its
 * edges: that needs no stencil or scissor, ends no batch, and gives smooth edges. */
#pragma once

#include "client/view/draw/device.h"
#include "shared/geometry.h"

enum { SC_MAX_CLIP_EDGES = 32 }; /* further ones, of that many differently turned boxes, do not cut */

/* A point is a x + b y + c pixels inside it. */
typedef struct {
    double a, b, c;
    double blur; /* how far to either side it fades: half a pixel, or 0 */
} sc_clip_edge;

typedef struct {
    double left, top, right, bottom;
} sc_bounds;

typedef struct {
    sc_bounds bounds; /* nothing outside them shows */
    sc_bounds safe;   /* no edge cuts inside them; may be empty */
    sc_clip_edge edges[SC_MAX_CLIP_EDGES];
    unsigned count;
} sc_clip;

/* A whole target. Its edges lie well outside it, because the device cuts what is nearer for free. */
void sc_clip_init(sc_clip *clip, int width, int height);
/* Narrows it to a box, given the transform to pixels. False if nothing is left. */
bool sc_clip_narrow(sc_clip *clip, sc_affine to_pixels, sc_rect box);

typedef void sc_polygon_sink(void *user, const sc_vertex *vertices, size_t count);
/* Hands over what is left of a triangle, as convex polygons. */
void sc_clip_triangle(const sc_clip *clip, const sc_vertex corners[3], sc_polygon_sink *sink, void *user);

/* Around a transformed box, with the pixel over which edges fade. */
static inline sc_bounds sc_bounds_around(const sc_affine *t, sc_rect box) {
    double half_width = box.width / 2, half_height = box.height / 2;
    sc_point centre = sc_affine_apply(*t, (sc_point){box.x + half_width, box.y + half_height});
    double x = __builtin_fabs(t->a) * half_width + __builtin_fabs(t->c) * half_height + 1;
    double y = __builtin_fabs(t->b) * half_width + __builtin_fabs(t->d) * half_height + 1;
    return (sc_bounds){centre.x - x, centre.y - y, centre.x + x, centre.y + y};
}

/* Also false for bounds that overflowed, or soon would. */
static inline bool sc_clip_shows(const sc_clip *clip, sc_bounds b) {
    return b.right > clip->bounds.left && b.left < clip->bounds.right && b.bottom > clip->bounds.top &&
           b.top < clip->bounds.bottom && b.right - b.left + b.bottom - b.top < 1e15;
}

bool sc_clip_has_edge_across(const sc_clip *clip, sc_bounds b);

static inline bool sc_clip_cuts(const sc_clip *clip, sc_bounds b) {
    if (b.left >= clip->safe.left && b.right <= clip->safe.right && b.top >= clip->safe.top &&
        b.bottom <= clip->safe.bottom)
        return false;
    return sc_clip_has_edge_across(clip, b);
}
