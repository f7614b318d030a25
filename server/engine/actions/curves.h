/* The curves of the position actions, and how those actions add up. Both the kinds and the plans use them. */
#pragma once

#include "server/engine/actions/play.h"

typedef struct {
    sc_pair shown; /* The action has added this offset so far. */
    sc_pair start; /* Only a _to action has room for this member. */
} sc_motion_state;

/* Rounds an offset on the way to a multiple of 2^-30. Adding the differences of such numbers to a position is exact, so
 * a move arrives where one addition would have put it, and an endless one never drifts. */
static inline sc_pair sc_motion_round(sc_pair offset) { return (offset + 0x1.8p22) - 0x1.8p22; }

/* Returns where a node at `position` must go, for the curve to be at `offset`. */
static inline sc_pair sc_motion_move(sc_motion_state *motion, sc_pair position, sc_pair offset) {
    sc_pair to = position + (offset - motion->shown);
    motion->shown = offset;
    if (!(fabs(to[0]) + fabs(to[1]) <= SC_MAX_AMOUNT)) to = (sc_pair){sc_bounded(to[0]), sc_bounded(to[1])};
    return to;
}

/* Returns the point at `words` as an offset from `from`. */
static inline sc_pair sc_curve_point(const sc_word *words, sc_pair from) {
    return (sc_pair){words[0].number, words[1].number} - from;
}

/* A line's words are x and y. */
static inline sc_pair sc_curve_line(const sc_word *words, sc_pair from, double p) {
    return sc_curve_point(words, from) * p;
}

/* A jump's words are x, y, the height and the number of jumps. */
static inline sc_pair sc_curve_jump(const sc_word *words, sc_pair from, double p) {
    p = sc_clamp(p, 0, 1);
    double hops = p * words[3].number, u = hops - (double)(int64_t)hops;
    return sc_curve_line(words, from, p) + (sc_pair){0, 4 * words[2].number * u * (1 - u)};
}

/* A Bézier curve's words are the two control points and the end. */
static inline sc_pair sc_curve_bezier(const sc_word *words, sc_pair from, double p) {
    double q = 1 - p;
    return (sc_curve_point(words, from) * q + sc_curve_point(words + 2, from) * p) * (3 * p * q) +
           sc_curve_point(words + 4, from) * (p * p * p);
}

/* A spline's words are the points, and then the tension if `count` is odd. Without a tension it is a Catmull-Rom
 * spline. */
static inline sc_pair sc_curve_spline(const sc_word *words, size_t count, sc_pair from, double p) {
    size_t last = count / 2 - 1;
    double tension = count % 2 ? words[count - 1].number : 0.5, along = sc_clamp(p, 0, 1) * (double)last;
    size_t i = SC_MIN((size_t)along, last - 1);
    sc_pair before = sc_curve_point(words + 2 * (i ? i - 1 : 0), from), begin = sc_curve_point(words + 2 * i, from);
    sc_pair end = sc_curve_point(words + 2 * (i + 1), from),
            after = sc_curve_point(words + 2 * SC_MIN(i + 2, last), from);
    double u = along - (double)i, v = 1 - u, stiffness = (1 - tension) / 2;
    return v * v * ((1 + 2 * u) * begin + u * stiffness * (end - before)) +
           u * u * ((1 + 2 * v) * end - v * stiffness * (after - begin));
}
