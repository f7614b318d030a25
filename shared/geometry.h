/* Points, rectangles and affine transforms. y points up; angles are degrees, clockwise. */
#pragma once

#include <stdbool.h>

typedef struct {
    double x, y;
} sc_point;

typedef struct {
    double x, y, width, height;
} sc_rect;

/* (x, y) goes to (a x + c y + tx, b x + d y + ty). */
typedef struct {
    double a, b, c, d, tx, ty;
} sc_affine;

#define SC_IDENTITY ((sc_affine){1, 0, 0, 1, 0, 0})
#define SC_RADIANS_PER_DEGREE 0.017453292519943295

static inline double sc_clamp(double value, double low, double high) {
    return value > low ? (value < high ? value : high) : low;
}

static inline sc_point sc_affine_apply(sc_affine t, sc_point p) {
    return (sc_point){t.a * p.x + t.c * p.y + t.tx, t.b * p.x + t.d * p.y + t.ty};
}

/* `inner` first, then `outer`. */
static inline sc_affine sc_affine_multiply(sc_affine outer, sc_affine inner) {
    sc_point origin = sc_affine_apply(outer, (sc_point){inner.tx, inner.ty});
    return (sc_affine){outer.a * inner.a + outer.c * inner.b,
                       outer.b * inner.a + outer.d * inner.b,
                       outer.a * inner.c + outer.c * inner.d,
                       outer.b * inner.c + outer.d * inner.d,
                       origin.x,
                       origin.y};
}

/* Edges included. */
static inline bool sc_rect_contains(sc_rect r, sc_point p) {
    return p.x >= r.x && p.x <= r.x + r.width && p.y >= r.y && p.y <= r.y + r.height;
}

/* The point that `t` takes to `p`; false if `t` flattens the plane. */
bool sc_affine_unapply(sc_affine t, sc_point p, sc_point *out);
/* The upright rectangle around `r` once it is transformed. */
sc_rect sc_affine_bounds(sc_affine t, sc_rect r);
/* The largest rectangle of the first shape, centred in one of the second: a letterbox. */
sc_rect sc_rect_fit(double width, double height, double room_width, double room_height);
