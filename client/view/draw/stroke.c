#include "client/view/draw/stroke.h"

/* A tile with more dashes than this in it is stroked solid, and so is a pattern that repeats within a texel. */
enum { MAX_DASHES_IN_TILE = 8192 };
/* A dash of no length is given this many texels, so that its caps have a direction. */
#define DOT_TEXELS 0.05

/* A range is a part of a contour, between two distances along the curve. */
typedef struct {
    double from, to;
} curve_range;

typedef SC_ARRAY(curve_range) range_list;

typedef struct {
    const sc_curve *curve;
    sc_contour contour;
    sc_rect area;    /* A point of the line matters if it is in this area. */
    double shortest; /* A range of this length is not split further. */
    range_list near, dashes;
} stroke_search;

double sc_stroke_reach(double width, const sc_style *style) {
    return width / 2 * (style->join == SC_JOIN_MITER ? SC_MITER_LIMIT : style->cap == SC_CAP_SQUARE ? M_SQRT2 : 1);
}

static void trace_segment(cairo_t *cairo, const sc_cubic *cubic, double from, double to) {
    sc_point end = sc_cubic_point(cubic, to);
    if (cubic->straight) {
        cairo_line_to(cairo, end.x, end.y);
        return;
    }
    sc_point a = sc_cubic_blossom(cubic, from, from, to), b = sc_cubic_blossom(cubic, from, to, to);
    cairo_curve_to(cairo, a.x, a.y, b.x, b.y, end.x, end.y);
}

/* Unless `continues` is set, the range starts a new line. */
static void trace_range(cairo_t *cairo, const sc_curve *curve, sc_contour contour, curve_range range, bool continues) {
    sc_curve_place from = sc_curve_find(curve, contour, range.from), to = sc_curve_find(curve, contour, range.to);
    const sc_cubic *segments = curve->segments.items;
    sc_point start = sc_cubic_point(&segments[from.segment], from.t);
    if (!continues) cairo_move_to(cairo, start.x, start.y);
    for (size_t i = from.segment; i <= to.segment; i++) {
        double first = i == from.segment ? from.t : 0, last = i == to.segment ? to.t : 1;
        if (first < last) trace_segment(cairo, &segments[i], first, last);
    }
}

void sc_curve_trace(const sc_curve *curve, cairo_t *cairo) {
    for (size_t i = 0; i < curve->contours.count; i++)
        trace_range(cairo, curve, curve->contours.items[i], (curve_range){-INFINITY, INFINITY}, false);
}

/* Finds the parts of a range that may pass through the area. No point of a range is further from its middle than half
 * its length, so a long line is passed over in few steps. The whole length is used, since distances are approximate. */
static void find_near(stroke_search *s, curve_range range) {
    double length = range.to - range.from, middle = range.from + length / 2;
    sc_curve_place place = sc_curve_find(s->curve, s->contour, middle);
    sc_point p = sc_cubic_point(&s->curve->segments.items[place.segment], place.t);
    if (!sc_rect_contains(sc_rect_grow(s->area, length), p)) return;
    if (length > s->shortest && !sc_rect_contains(sc_rect_grow(s->area, -length / 2), p)) {
        find_near(s, (curve_range){range.from, middle});
        find_near(s, (curve_range){middle, range.to});
    } else if (s->near.count && s->near.items[s->near.count - 1].to == range.from) {
        s->near.items[s->near.count - 1].to = range.to;
    } else {
        SC_PUSH(s->near, range);
    }
}

/* Finds the parts of a range that may pass through the area, looking only at the chunks that do. */
static void find_near_by_chunks(stroke_search *s, curve_range range) {
    size_t end = s->contour.first + s->contour.count, end_chunk = (end - 1) / SC_CURVE_CHUNK + 1;
    for (size_t chunk = s->contour.first / SC_CURVE_CHUNK;
         (chunk = sc_curve_next_chunk(s->curve, chunk, end_chunk, s->area)) < end_chunk; chunk++) {
        curve_range part = {fmax(range.from, sc_curve_start_of(s->curve, chunk * SC_CURVE_CHUNK)),
                            fmin(range.to, sc_curve_start_of(s->curve, SC_MIN((chunk + 1) * SC_CURVE_CHUNK, end)))};
        if (part.from < part.to) find_near(s, part);
    }
}

/* Cuts the near ranges into dashes, whose pattern begins at `start`. Returns false if they are to be drawn solid. */
static bool find_dashes(stroke_search *s, const sc_style *style, double start, double pixel) {
    if (!style->dash_count) return false;
    unsigned count = style->dash_count % 2 ? 2 * style->dash_count : style->dash_count;
    double period = 0, length = 0;
    for (unsigned i = 0; i < count; i++) period += style->dash[i % style->dash_count];
    for (size_t i = 0; i < s->near.count; i++) length += s->near.items[i].to - s->near.items[i].from;
    if (!(period >= pixel) || length / period * count / 2 > MAX_DASHES_IN_TILE) return false;
    s->dashes.count = 0;
    for (const curve_range *range = s->near.items; range < s->near.items + s->near.count; range++) {
        double at = start + floor((range->from - start) / period) * period;
        for (unsigned i = 0; at < range->to; i++) {
            double end = at + style->dash[i % style->dash_count];
            curve_range dash = {fmax(at, range->from), fmin(fmax(end, at + DOT_TEXELS * pixel), range->to)};
            if (i % 2 == 0 && dash.from < dash.to) SC_PUSH(s->dashes, dash);
            at = end;
        }
    }
    return true;
}

/* On a closed contour, a range that reaches the end runs on into one that leaves the start, so that they are joined. */
static void trace_ranges(cairo_t *cairo, const stroke_search *s, const range_list *ranges, curve_range whole) {
    size_t count = ranges->count;
    bool wraps = s->contour.closed && ranges->items[0].from <= whole.from && ranges->items[count - 1].to >= whole.to;
    for (size_t i = wraps && count > 1; i < count; i++)
        trace_range(cairo, s->curve, s->contour, ranges->items[i], false);
    if (wraps && count > 1) trace_range(cairo, s->curve, s->contour, ranges->items[0], true);
    if (wraps && count == 1) cairo_close_path(cairo);
}

bool sc_stroke_trace(const sc_stroke *stroke, const sc_vector_pass *pass) {
    const sc_curve *curve = stroke->curve;
    if (!curve->segments.count) {
        /* A single point is a dot, if its caps give it a shape. */
        cairo_move_to(pass->cairo, curve->pen.x, curve->pen.y);
        cairo_rel_line_to(pass->cairo, DOT_TEXELS * pass->pixel, 0);
        return stroke->style->cap != SC_CAP_BUTT && stroke->trim_start < stroke->trim_end;
    }
    stroke_search s = {.curve = curve, .area = sc_rect_grow(pass->area, sc_stroke_reach(stroke->width, stroke->style))};
    double length = sc_curve_length(curve);
    s.shortest = fmax(fmax(s.area.width, s.area.height) / 4, length * 1e-9);
    bool traced = false;
    for (size_t i = 0; i < curve->contours.count; i++) {
        s.contour = curve->contours.items[i];
        curve_range whole = {sc_curve_start_of(curve, s.contour.first),
                             sc_curve_start_of(curve, s.contour.first + s.contour.count)};
        curve_range kept = {fmax(whole.from, stroke->trim_start * length), fmin(whole.to, stroke->trim_end * length)};
        s.near.count = 0;
        find_near_by_chunks(&s, kept);
        if (!s.near.count) continue;
        const range_list *ranges = find_dashes(&s, stroke->style, whole.from, pass->pixel) ? &s.dashes : &s.near;
        if (ranges->count) trace_ranges(pass->cairo, &s, ranges, whole);
        traced |= ranges->count > 0;
    }
    free(s.near.items);
    free(s.dashes.items);
    return traced;
}
