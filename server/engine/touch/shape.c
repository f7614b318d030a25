#include "server/engine/touch/shape.h"

enum { CHORDS_PER_CUBIC = 24 };

/* ---- Paths. */

static const sc_curve *curve_of(const sc_node_table *table, uint32_t slot) {
    static const sc_curve empty;
    sc_resource *content = sc_node_table_content(table, slot);
    return content ? sc_path_curve(&content->path) : &empty;
}

sc_rect sc_path_hit_bounds(const sc_node_table *table, uint32_t slot) {
    sc_rect line = sc_curve_bounds(curve_of(table, slot));
    double stroke = sc_node_table_get(table, slot, SC_STROKE);
    return (sc_rect){line.x - stroke / 2, line.y - stroke / 2, line.width + stroke, line.height + stroke};
}

/* A probe follows the chords of a flattened curve. */
typedef struct {
    sc_point point;
    double radius;   /* This is half the stroke. */
    double from, to; /* The stroke runs between these distances along the curve. */
    int winding;
    bool on_stroke;
} path_probe;

static void wind(path_probe *probe, sc_point a, sc_point b) {
    sc_point p = probe->point;
    if ((a.y <= p.y) == (b.y <= p.y)) return;
    if (a.x + (p.y - a.y) / (b.y - a.y) * (b.x - a.x) > p.x) probe->winding += b.y > a.y ? 1 : -1;
}

/* The chord covers `length` of the curve, from the distance `start`. */
static void probe_chord(path_probe *probe, sc_point a, sc_point b, double start, double length) {
    wind(probe, a, b);
    if (start >= probe->to || start + length <= probe->from) return;
    sc_point along = {b.x - a.x, b.y - a.y}, off = {probe->point.x - a.x, probe->point.y - a.y};
    double t = (off.x * along.x + off.y * along.y) / fmax(along.x * along.x + along.y * along.y, 1e-30);
    t = sc_clamp(t, fmax(0, (probe->from - start) / length), fmin(1, (probe->to - start) / length));
    double x = off.x - t * along.x, y = off.y - t * along.y;
    probe->on_stroke |= x * x + y * y <= probe->radius * probe->radius;
}

/* Returns whether the point is so far outside the control points that one chord gives the same answer as many. */
static bool is_far(const path_probe *probe, const sc_cubic *cubic) {
    unsigned sides = 15;
    for (size_t i = 0; i < 4; i++) {
        double x = cubic->p[i].x - probe->point.x, y = cubic->p[i].y - probe->point.y, r = probe->radius;
        sides &= (x > r) | (x < -r) << 1 | (y > r) << 2 | (y < -r) << 3;
    }
    return sides;
}

static void probe_cubic(path_probe *probe, const sc_cubic *cubic, double start) {
    if (cubic->straight || is_far(probe, cubic)) {
        probe_chord(probe, cubic->p[0], cubic->p[3], start, cubic->end - start);
        return;
    }
    sc_point a = cubic->p[0];
    for (int i = 1; i <= CHORDS_PER_CUBIC; i++) {
        sc_point b = i == CHORDS_PER_CUBIC ? cubic->p[3] : sc_cubic_point(cubic, (double)i / CHORDS_PER_CUBIC);
        double length = hypot(b.x - a.x, b.y - a.y);
        probe_chord(probe, a, b, start, length);
        start += length;
        a = b;
    }
}

bool sc_path_holds(const sc_node_table *table, uint32_t slot, sc_point point) {
    if (!sc_rect_contains(sc_path_hit_bounds(table, slot), point)) return false;
    const sc_curve *curve = curve_of(table, slot);
    const sc_cubic *segments = curve->segments.items;
    path_probe probe = {.point = point,
                        .radius = sc_node_table_get(table, slot, SC_STROKE) / 2,
                        .from = sc_node_table_get(table, slot, SC_TRIM_START) * sc_curve_length(curve),
                        .to = sc_node_table_get(table, slot, SC_TRIM_END) * sc_curve_length(curve)};
    for (size_t i = 0; i < curve->segments.count; i++) probe_cubic(&probe, &segments[i], sc_curve_start_of(curve, i));
    if (probe.on_stroke && probe.radius > 0 && probe.from < probe.to) return true;
    if (!sc_node_table_flag(table, slot, SC_FILLED)) return false;
    for (size_t i = 0; i < curve->contours.count; i++) {
        sc_contour contour = curve->contours.items[i];
        wind(&probe, segments[contour.first + contour.count - 1].p[3], segments[contour.first].p[0]);
    }
    return sc_node_table_style(table, slot)->fill_rule == SC_FILL_EVENODD ? probe.winding % 2 : probe.winding;
}

/* ---- Circles and masks. */

bool sc_sector_holds(const sc_node_table *table, uint32_t slot, sc_point unit) {
    double sweep = sc_node_table_get(table, slot, SC_SWEEP);
    if (fabs(sweep) >= 360) return true;
    double turn = atan2(unit.x, unit.y) / SC_RADIANS_PER_DEGREE - sc_node_table_get(table, slot, SC_START_ANGLE);
    return fmod(fmod(sweep < 0 ? -turn : turn, 360) + 360, 360) < fabs(sweep);
}

/* Tests the node's ellipse or rounded box, made smaller by `inset` on every side. */
static bool outline_holds(const sc_node_table *table, uint32_t slot, sc_point point, double inset) {
    double width = sc_node_table_get(table, slot, SC_WIDTH), height = sc_node_table_get(table, slot, SC_HEIGHT);
    sc_point off = {point.x - width / 2, point.y - height / 2}, half = {width / 2 - inset, height / 2 - inset};
    if (!(half.x > 0 && half.y > 0)) return false;
    sc_point unit = {off.x / half.x, off.y / half.y};
    if (table->slots[slot].kind == SC_KIND_CIRCLE)
        return hypot(unit.x, unit.y) <= 1 && sc_sector_holds(table, slot, unit);
    double radius = sc_clamp(sc_node_table_get(table, slot, SC_CORNER_RADIUS) - inset, 0, fmin(half.x, half.y));
    return hypot(fmax(fabs(off.x) - half.x + radius, 0), fmax(fabs(off.y) - half.y + radius, 0)) <= radius;
}

static bool picture_holds(const sc_node_table *table, uint32_t slot, sc_point point) {
    sc_kind kind = table->slots[slot].kind;
    if (kind == SC_KIND_PATH) return sc_path_holds(table, slot, point);
    if (sc_kinds[kind].stand_in == SC_KIND_NODE || !outline_holds(table, slot, point, 0)) return false;
    return sc_node_table_flag(table, slot, SC_FILLED) ||
           !outline_holds(table, slot, point, sc_node_table_get(table, slot, SC_STROKE));
}

bool sc_mask_holds(const sc_node_table *table, uint32_t slot, sc_point point) {
    typedef struct {
        uint32_t slot;
        sc_point point; /* The point is in the parent's space. */
    } mask_visit;
    SC_ARRAY(mask_visit) stack = {0};
    SC_PUSH(stack, (mask_visit){sc_node_table_mask(table, slot), point});
    bool held = false;
    while (stack.count && !held) {
        mask_visit visit = stack.items[--stack.count];
        if (!sc_affine_unapply(sc_node_table_local(table, visit.slot), visit.point, &point)) continue;
        held = picture_holds(table, visit.slot, point);
        for (uint32_t child = table->slots[visit.slot].first_child; child; child = table->slots[child].next)
            if ((table->slots[child].flags & (SC_VISIBLE | SC_MASK)) == SC_VISIBLE)
                SC_PUSH(stack, (mask_visit){child, point});
    }
    free(stack.items);
    return held;
}
