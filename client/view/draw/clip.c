#include "client/view/draw/clip.h"

#include <math.h>

#include "shared/memory.h"

enum { GUARD_PIXELS = 2048 };
/* An edge adds at most one corner to a convex piece on each of its two cuts. */
enum { MAX_CORNERS = 3 + 2 * SC_MAX_CLIP_EDGES };
#define NEARLY 1e-3

typedef struct {
    sc_vertex corners[MAX_CORNERS];
    size_t count;
} polygon;

static double depth(const sc_clip_edge *edge, double x, double y) { return edge->a * x + edge->b * y + edge->c; }

static double least_depth(const sc_clip_edge *edge, sc_bounds b) {
    return depth(edge, edge->a > 0 ? b.left : b.right, edge->b > 0 ? b.top : b.bottom);
}

static void keep_safe(sc_bounds *safe, const sc_clip_edge *edge) {
    double reach = edge->blur - edge->c;
    if (edge->b == 0 && edge->a > 0)
        safe->left = fmax(safe->left, reach);
    else if (edge->b == 0)
        safe->right = fmin(safe->right, -reach);
    else if (edge->a == 0 && edge->b > 0)
        safe->top = fmax(safe->top, reach);
    else if (edge->a == 0)
        safe->bottom = fmin(safe->bottom, -reach);
    else
        safe->left = INFINITY;
}

/* An upright edge between two pixels is sharp, and needs no blur. */
static sc_clip_edge edge_through(sc_point point, double a, double b) {
    bool upright = fabs(a) < 1e-9 || fabs(b) < 1e-9;
    if (upright) a = round(a), b = round(b);
    double c = -(a * point.x + b * point.y);
    if (upright && fabs(c - round(c)) < NEARLY) return (sc_clip_edge){a, b, round(c), 0};
    return (sc_clip_edge){a, b, c, 0.5};
}

static void add_edge(sc_clip *clip, sc_clip_edge edge, sc_bounds shown) {
    if (least_depth(&edge, shown) >= edge.blur) return;
    unsigned i = 0; /* Of two parallel edges, only the inner one matters. */
    while (i < clip->count && fabs(clip->edges[i].a - edge.a) + fabs(clip->edges[i].b - edge.b) > 1e-9) i++;
    if (i == SC_MAX_CLIP_EDGES || (i < clip->count && clip->edges[i].c <= edge.c)) return;
    if (i == clip->count) clip->count++;
    clip->edges[i] = edge;
    keep_safe(&clip->safe, &edge);
}

void sc_clip_init(sc_clip *clip, sc_rect target) {
    sc_bounds b = clip->bounds = (sc_bounds){target.x, target.y, target.x + target.width, target.y + target.height};
    b = clip->safe =
        (sc_bounds){b.left - GUARD_PIXELS, b.top - GUARD_PIXELS, b.right + GUARD_PIXELS, b.bottom + GUARD_PIXELS};
    clip->edges[0] = (sc_clip_edge){1, 0, -b.left, 0};
    clip->edges[1] = (sc_clip_edge){0, 1, -b.top, 0};
    clip->edges[2] = (sc_clip_edge){-1, 0, b.right, 0};
    clip->edges[3] = (sc_clip_edge){0, -1, b.bottom, 0};
    clip->count = 4;
}

/* Finds the four edges of a box, in the order of sc_sides. */
static void edges_of(sc_affine t, sc_rect box, bool hard, sc_clip_edge edges[4]) {
    double determinant = t.a * t.d - t.b * t.c;
    double across = copysign(hypot(t.c, t.d), determinant), up = copysign(hypot(t.a, t.b), determinant);
    sc_point low = sc_affine_apply(t, (sc_point){box.x, box.y});
    sc_point high = sc_affine_apply(t, (sc_point){box.x + box.width, box.y + box.height});
    edges[0] = edge_through(low, t.d / across, -t.c / across);
    edges[1] = edge_through(low, -t.b / up, t.a / up);
    edges[2] = edge_through(high, -t.d / across, t.c / across);
    edges[3] = edge_through(high, t.b / up, -t.a / up);
    for (int i = 0; i < 4 && hard; i++) edges[i].blur = 0;
}

void sc_clip_add_hard_sides(sc_clip *clip, sc_affine t, sc_rect box, unsigned sides) {
    sc_clip_edge edges[4];
    edges_of(t, box, true, edges);
    for (int i = 0; i < 4; i++)
        if (sides >> i & 1) add_edge(clip, edges[i], clip->bounds);
}

bool sc_clip_narrow(sc_clip *clip, sc_affine t, sc_rect box) {
    sc_bounds around = sc_bounds_around(&t, box), before = clip->bounds;
    if (!(fabs(t.a * t.d - t.b * t.c) * box.width * box.height > 0) || !sc_clip_shows(clip, around)) return false;
    sc_clip_edge edges[4];
    edges_of(t, box, false, edges);
    for (int i = 0; i < 4; i++) add_edge(clip, edges[i], before);
    clip->bounds = (sc_bounds){fmax(before.left, around.left), fmax(before.top, around.top),
                               fmin(before.right, around.right), fmin(before.bottom, around.bottom)};
    return true;
}

bool sc_clip_has_edge_across(const sc_clip *clip, sc_bounds b) {
    for (unsigned i = 0; i < clip->count; i++)
        if (least_depth(&clip->edges[i], b) < clip->edges[i].blur) return true;
    return false;
}

static float along(float from, float to, double part) { return (float)(from + ((double)to - from) * part); }
static uint8_t level_along(uint8_t from, uint8_t to, double part) { return (uint8_t)(along(from, to, part) + 0.5f); }

static sc_vertex between(const sc_vertex *p, const sc_vertex *q, double part) {
    sc_color color = {level_along(p->color.r, q->color.r, part), level_along(p->color.g, q->color.g, part),
                      level_along(p->color.b, q->color.b, part), level_along(p->color.a, q->color.a, part)};
    return (sc_vertex){along(p->x, q->x, part), along(p->y, q->y, part), color, along(p->u, q->u, part),
                       along(p->v, q->v, part)};
}

static void add_corner(polygon *to, sc_vertex corner) {
    if (to->count < MAX_CORNERS) to->corners[to->count++] = corner;
}

/* Splits a polygon along the line that is `level` pixels inside the edge. */
static void split(const polygon *whole, const sc_clip_edge *edge, double level, polygon *inside, polygon *outside) {
    inside->count = outside->count = 0;
    for (size_t i = 0; i < whole->count; i++) {
        const sc_vertex *p = &whole->corners[i], *q = &whole->corners[i + 1 < whole->count ? i + 1 : 0];
        double from = depth(edge, p->x, p->y) - level, to = depth(edge, q->x, q->y) - level;
        add_corner(from >= 0 ? inside : outside, *p);
        if ((from >= 0) == (to >= 0)) continue;
        /* The cut is always measured from the inner end, so that the triangle on the other side finds the very same
         * point. */
        sc_vertex cut = from >= 0 ? between(p, q, from / (from - to)) : between(q, p, to / (to - from));
        add_corner(inside, cut);
        add_corner(outside, cut);
    }
}

static bool is_past(const polygon *piece, const sc_clip_edge *edge) {
    for (size_t i = 0; i < piece->count; i++)
        if (depth(edge, piece->corners[i].x, piece->corners[i].y) < edge->blur) return true;
    return false;
}

static void cut_from(const sc_clip *clip, unsigned next, const polygon *piece, sc_polygon_sink *sink, void *user) {
    if (piece->count < 3) return;
    while (next < clip->count && !is_past(piece, &clip->edges[next])) next++;
    if (next == clip->count) {
        sink(user, piece->corners, piece->count);
        return;
    }
    const sc_clip_edge *edge = &clip->edges[next];
    polygon inside, rest, band;
    split(piece, edge, edge->blur, &inside, &rest);
    cut_from(clip, next + 1, &inside, sink, user);
    if (edge->blur == 0) return;
    split(&rest, edge, -edge->blur, &band, &inside);
    for (sc_vertex *v = band.corners; v < band.corners + band.count; v++)
        v->color = sc_color_fade(v->color, (float)sc_clamp(depth(edge, v->x, v->y) + edge->blur, 0, 1));
    cut_from(clip, next + 1, &band, sink, user);
}

void sc_clip_triangle(const sc_clip *clip, const sc_vertex corners[3], sc_polygon_sink *sink, void *user) {
    polygon triangle;
    triangle.count = 3;
    for (size_t i = 0; i < 3; i++) triangle.corners[i] = corners[i];
    cut_from(clip, 0, &triangle, sink, user);
}
