/* Points, rectangles and affine transforms. y points up; angles are degrees, clockwise. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* A vector of x and y, which the compiler handles with SSE2 on a PC and with NEON on 64-bit ARM. */
typedef double sc_pair __attribute__((vector_size(2 * sizeof(double)), aligned(sizeof(double))));
typedef int64_t sc_pair_bits __attribute__((vector_size(sizeof(sc_pair))));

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

static inline sc_pair sc_pair_abs(sc_pair p) { return (sc_pair)((sc_pair_bits)p & INT64_MAX); }

/* Returns true if a comparison of pairs is true for both x and y. */
static inline bool sc_both(sc_pair_bits outcome) { return outcome[0] & outcome[1]; }

static inline sc_point sc_affine_apply(sc_affine t, sc_point p) {
    return (sc_point){t.a * p.x + t.c * p.y + t.tx, t.b * p.x + t.d * p.y + t.ty};
}

/* Returns the transform that applies `inner` first, and then `outer`. */
static inline sc_affine sc_affine_multiply(sc_affine outer, sc_affine inner) {
    sc_pair across = {outer.a, outer.b}, up = {outer.c, outer.d};
    sc_pair x = across * inner.a + up * inner.b, y = across * inner.c + up * inner.d;
    sc_pair origin = across * inner.tx + up * inner.ty + (sc_pair){outer.tx, outer.ty};
    return (sc_affine){x[0], x[1], y[0], y[1], origin[0], origin[1]};
}

/* Returns a clockwise rotation; quarter turns are exact. The sine and cosine come from their Taylor series, computed
 * together and without a branch, because libm's took a tenth of a viewer's time. */
static inline sc_affine sc_affine_rotation(double degrees) {
    static const double quarter_sines[] = {0, 1, 0, -1, 0};
    double quarters = (degrees * (1 / 90.0) + 0x1.8p52) - 0x1.8p52; /* This rounds to the nearest integer. */
    const double *whole = quarter_sines + ((int64_t)sc_clamp(quarters, -0x1p52, 0x1p52) & 3);
    double x = (degrees - 90 * quarters) * SC_RADIANS_PER_DEGREE, x2 = x * x, x4 = x2 * x2, x8 = x4 * x4;
    sc_pair low = (1 - x2 * (sc_pair){1 / 6.0, 1 / 2.0}) +
                  x4 * ((sc_pair){1 / 120.0, 1 / 24.0} - x2 * (sc_pair){1 / 5040.0, 1 / 720.0});
    sc_pair middle =
        ((sc_pair){1 / 362880.0, 1 / 40320.0} - x2 * (sc_pair){1 / 39916800.0, 1 / 3628800.0}) +
        x4 * ((sc_pair){1 / 6227020800.0, 1 / 479001600.0} - x2 * (sc_pair){1 / 1307674368000.0, 1 / 87178291200.0});
    sc_pair high = {1 / 355687428096000.0, 1 / 20922789888000.0};
    sc_pair rest = (low + x8 * (middle + x8 * high)) * (sc_pair){x, 1};
    double sine = rest[0] * whole[1] + rest[1] * whole[0], cosine = rest[1] * whole[1] - rest[0] * whole[0];
    return (sc_affine){cosine, -sine, sine, cosine, 0, 0};
}

/* A point on an edge counts as inside. */
static inline bool sc_rect_contains(sc_rect r, sc_point p) {
    return p.x >= r.x && p.x <= r.x + r.width && p.y >= r.y && p.y <= r.y + r.height;
}

/* Finds the point that `t` maps to `p`. Returns false if `t` has no inverse. */
bool sc_affine_unapply(sc_affine t, sc_point p, sc_point *out);
/* Returns the axis-aligned bounds of `r` after the transform. */
sc_rect sc_affine_bounds(sc_affine t, sc_rect r);
/* Letterboxes: returns the largest rectangle of the given aspect ratio, centred in the outer size. */
sc_rect sc_rect_fit(double width, double height, double outer_width, double outer_height);

static inline bool sc_rect_equal(sc_rect a, sc_rect b) {
    return a.x == b.x && a.y == b.y && a.width == b.width && a.height == b.height;
}
/* Returns false if `t` flattens the plane. */
bool sc_affine_invert(sc_affine t, sc_affine *inverse);
sc_rect sc_rect_union(sc_rect a, sc_rect b);
/* The result has a width or height of zero or less if the rectangles do not overlap. */
sc_rect sc_rect_intersect(sc_rect a, sc_rect b);
/* Returns the smallest rectangle of whole numbers around `r`. */
sc_rect sc_rect_round_out(sc_rect r);

static inline bool sc_rect_is_empty(sc_rect r) { return !(r.width > 0 && r.height > 0); }
static inline sc_rect sc_rect_grow(sc_rect r, double margin) {
    return (sc_rect){r.x - margin, r.y - margin, r.width + 2 * margin, r.height + 2 * margin};
}
