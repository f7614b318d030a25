#include "shared/curve.h"

#include <assert.h>
#include <math.h>

/* A segment is measured in this many equal steps of its parameter. */
enum { STEPS = 16 };

void sc_curve_finish(sc_curve *curve) {
    free(curve->segments.items);
    free(curve->contours.items);
    free(curve->chunks.items);
    free(curve->groups.items);
    *curve = (sc_curve){0};
}

static sc_point mix(sc_point a, sc_point b, double t) {
    return (sc_point){a.x + (b.x - a.x) * t, a.y + (b.y - a.y) * t};
}

static double distance_between(sc_point a, sc_point b) {
    return sqrt((b.x - a.x) * (b.x - a.x) + (b.y - a.y) * (b.y - a.y));
}

sc_point sc_cubic_blossom(const sc_cubic *cubic, double u, double v, double w) {
    const sc_point *p = cubic->p;
    sc_point middle = mix(p[1], p[2], u);
    return mix(mix(mix(p[0], p[1], u), middle, v), mix(middle, mix(p[2], p[3], u), v), w);
}

static double speed_at(const sc_cubic *cubic, double t) {
    return 3 * distance_between(sc_cubic_blossom(cubic, t, t, 0), sc_cubic_blossom(cubic, t, t, 1));
}

/* Measures one step by two-point Gauss-Legendre quadrature. */
static double step_length(const sc_cubic *cubic, int step) {
    const double node = 0.21132486540518713;
    return (speed_at(cubic, (step + node) / STEPS) + speed_at(cubic, (step + 1 - node) / STEPS)) / (2 * STEPS);
}

/* Returns how much of a step has gone by after a share of its length, taking its speed to change evenly. */
static double part_of_step(const sc_cubic *cubic, int step, double share) {
    double first = speed_at(cubic, (double)step / STEPS), last = speed_at(cubic, (step + 1.0) / STEPS);
    double there = sqrt(first * first + (last * last - first * first) * share);
    return first + there > 0 ? share * (first + last) / (first + there) : share;
}

static void measure(sc_curve *curve, size_t segment) {
    sc_cubic *cubic = &curve->segments.items[segment];
    double length = cubic->straight ? distance_between(cubic->p[0], cubic->p[3]) : 0;
    for (int step = 0; step < STEPS && !cubic->straight; step++) length += step_length(cubic, step);
    cubic->end = sc_curve_start_of(curve, segment) + length;
}

static sc_rect with_point(sc_rect bounds, sc_point p) { return sc_rect_union(bounds, (sc_rect){p.x, p.y, 0, 0}); }

/* A segment's extremes are at its ends, and where its derivative on either axis is zero. */
static sc_rect bounds_of(const sc_cubic *cubic) {
    const sc_point *p = cubic->p;
    sc_rect bounds = with_point((sc_rect){p[0].x, p[0].y, 0, 0}, p[3]);
    const double axes[2][4] = {{p[0].x, p[1].x, p[2].x, p[3].x}, {p[0].y, p[1].y, p[2].y, p[3].y}};
    for (int axis = 0; axis < 2 && !cubic->straight; axis++) {
        const double *v = axes[axis];
        double a = v[3] - v[0] + 3 * (v[1] - v[2]), b = v[0] - 2 * v[1] + v[2], c = v[1] - v[0];
        if (b * b < a * c) continue;
        double q = -b - copysign(sqrt(b * b - a * c), b);
        if (a != 0) bounds = with_point(bounds, sc_cubic_point(cubic, sc_clamp(q / a, 0, 1)));
        if (q != 0) bounds = with_point(bounds, sc_cubic_point(cubic, sc_clamp(c / q, 0, 1)));
    }
    return bounds;
}

static void widen(sc_rect_list *list, size_t index, sc_rect bounds) {
    if (index == list->count) SC_PUSH(*list, bounds);
    list->items[index] = sc_rect_union(list->items[index], bounds);
}

/* Adds a segment that will not change again to the bounds. Segments are settled in order. */
static void settle(sc_curve *curve, size_t segment) {
    sc_rect bounds = bounds_of(&curve->segments.items[segment]);
    widen(&curve->chunks, segment / SC_CURVE_CHUNK, bounds);
    widen(&curve->groups, segment / SC_CURVE_CHUNK / SC_CURVE_CHUNK, bounds);
    curve->settled = segment ? sc_rect_union(curve->settled, bounds) : bounds;
}

sc_rect sc_curve_bounds(const sc_curve *curve) {
    size_t count = curve->segments.count;
    if (!count) return (sc_rect){curve->pen.x, curve->pen.y, 0, 0};
    sc_rect last = bounds_of(&curve->segments.items[count - 1]);
    return count > 1 ? sc_rect_union(curve->settled, last) : last;
}

static bool touches(sc_rect a, sc_rect b) {
    return b.x <= a.x + a.width && a.x <= b.x + b.width && b.y <= a.y + a.height && a.y <= b.y + b.height;
}

size_t sc_curve_next_chunk(const sc_curve *curve, size_t chunk, size_t end, sc_rect area) {
    assert(curve->segments.count > 0);
    size_t last = (curve->segments.count - 1) / SC_CURVE_CHUNK; /* This chunk is not settled, so it may be anywhere. */
    while (chunk < end && chunk < last && !touches(curve->chunks.items[chunk], area)) {
        size_t group = chunk / SC_CURVE_CHUNK;
        chunk = touches(curve->groups.items[group], area) ? chunk + 1 : SC_MIN((group + 1) * SC_CURVE_CHUNK, last);
    }
    return chunk;
}

static void add_segment(sc_curve *curve, sc_cubic cubic) {
    size_t index = curve->segments.count;
    if (index) settle(curve, index - 1);
    if (!curve->continues) SC_PUSH(curve->contours, (sc_contour){.first = index});
    curve->contours.items[curve->contours.count - 1].count++;
    SC_PUSH(curve->segments, cubic);
    measure(curve, index);
    curve->pen = cubic.p[3];
    curve->continues = true;
}

static bool is_at_pen(const sc_curve *curve, sc_point p) { return distance_between(curve->pen, p) == 0; }

void sc_curve_move_to(sc_curve *curve, sc_point to) {
    curve->pen = to;
    curve->continues = false;
}

void sc_curve_line_to(sc_curve *curve, sc_point to) {
    sc_point from = curve->pen;
    if (is_at_pen(curve, to)) return;
    add_segment(curve, (sc_cubic){{from, mix(from, to, 1 / 3.0), mix(from, to, 2 / 3.0), to}, .straight = true});
}

void sc_curve_cubic_to(sc_curve *curve, sc_point first_handle, sc_point second_handle, sc_point to) {
    if (is_at_pen(curve, first_handle) && is_at_pen(curve, second_handle) && is_at_pen(curve, to)) return;
    add_segment(curve, (sc_cubic){.p = {curve->pen, first_handle, second_handle, to}});
}

/* Turns the handles at a joint along the line between its neighbours. Each handle's share of that line follows its own
 * segment's length, so that a short segment beside a long one does not overshoot. */
static void smooth_joint(sc_cubic *before, sc_cubic *after) {
    sc_point from = before->p[0], joint = after->p[0], to = after->p[3];
    double back = distance_between(from, joint), on = distance_between(joint, to);
    if (back + on == 0) return;
    sc_point tangent = {(to.x - from.x) / (3 * (back + on)), (to.y - from.y) / (3 * (back + on))};
    before->p[2] = (sc_point){joint.x - tangent.x * back, joint.y - tangent.y * back};
    after->p[1] = (sc_point){joint.x + tangent.x * on, joint.y + tangent.y * on};
    before->straight = after->straight = false;
}

void sc_curve_smooth_to(sc_curve *curve, sc_point to) {
    sc_point from = curve->pen;
    if (!curve->continues || is_at_pen(curve, to)) {
        sc_curve_line_to(curve, to);
        return;
    }
    sc_cubic cubic = {.p = {from, from, mix(from, to, 2 / 3.0), to}};
    smooth_joint(&curve->segments.items[curve->segments.count - 1], &cubic);
    measure(curve, curve->segments.count - 1);
    add_segment(curve, cubic);
}

void sc_curve_close(sc_curve *curve, bool smooth) {
    if (!curve->continues) return;
    size_t first = curve->contours.items[curve->contours.count - 1].first;
    (smooth ? sc_curve_smooth_to : sc_curve_line_to)(curve, curve->segments.items[first].p[0]);
    curve->contours.items[curve->contours.count - 1].closed = true;
    curve->continues = false;
    if (!smooth) return;
    /* The first segment changes too, so the contour is measured again. This happens once for each contour. */
    sc_cubic *segments = curve->segments.items;
    smooth_joint(&segments[curve->segments.count - 1], &segments[first]);

    for (size_t i = first; i < curve->segments.count; i++) {
        measure(curve, i);
        settle(curve, i);
    }
}

sc_curve_place sc_curve_find(const sc_curve *curve, sc_contour contour, double distance) {
    assert(contour.count > 0 && contour.first + contour.count <= curve->segments.count);
    size_t low = contour.first, high = contour.first + contour.count - 1;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (curve->segments.items[middle].end < distance)
            low = middle + 1;
        else
            high = middle;
    }
    const sc_cubic *cubic = &curve->segments.items[low];
    double start = sc_curve_start_of(curve, low), rest = distance - start;
    if (!(rest > 0) || distance >= cubic->end) return (sc_curve_place){low, rest > 0};
    if (cubic->straight) return (sc_curve_place){low, rest / (cubic->end - start)};
    for (int step = 0; step < STEPS; step++) {
        double length = step_length(cubic, step);
        if (rest <= length) return (sc_curve_place){low, (step + part_of_step(cubic, step, rest / length)) / STEPS};
        rest -= length;
    }
    return (sc_curve_place){low, 1};
}

sc_point sc_curve_point_at(const sc_curve *curve, double distance, sc_point *direction) {
    if (direction) *direction = (sc_point){1, 0};
    if (!curve->segments.count) return curve->pen;
    sc_curve_place place = sc_curve_find(curve, (sc_contour){.count = curve->segments.count}, distance);
    const sc_cubic *cubic = &curve->segments.items[place.segment];
    if (direction) {
        /* The tangent is taken just inside the ends, where a handle that lies on its end would leave none. */
        double t = sc_clamp(place.t, 1e-4, 1 - 1e-4);
        sc_point a = sc_cubic_blossom(cubic, t, t, 0), b = sc_cubic_blossom(cubic, t, t, 1);
        double length = distance_between(a, b);
        if (length > 0) *direction = (sc_point){(b.x - a.x) / length, (b.y - a.y) / length};
    }
    return sc_cubic_point(cubic, place.t);
}
