#include "client/view/draw/shape_vector.h"

#include "client/view/draw/digest.h"

/* Adds the arc of an ellipse that lies `inset` inside the shape's edge. */
static void trace_arc(cairo_t *cairo, const sc_shape_source *s, double inset) {
    double from = (90 - s->start_angle) * SC_RADIANS_PER_DEGREE, to = from - s->sweep * SC_RADIANS_PER_DEGREE;
    cairo_save(cairo);
    cairo_translate(cairo, s->width / 2, s->height / 2);
    cairo_scale(cairo, s->width / 2 - inset, s->height / 2 - inset);
    (s->sweep > 0 ? cairo_arc_negative : cairo_arc)(cairo, 0, 0, 1, from, to);
    cairo_restore(cairo);
}

static void trace_edge(cairo_t *cairo, const sc_shape_source *s) {
    double r = s->corner_radius;
    for (int i = 0; i < 4 && !s->ellipse; i++)
        cairo_arc(cairo, i == 1 || i == 2 ? r : s->width - r, i >= 2 ? r : s->height - r, r, i * M_PI_2,
                  (i + 1) * M_PI_2);
    if (s->ellipse) trace_arc(cairo, s, 0);
    if (s->sweep != 360) cairo_line_to(cairo, s->width / 2, s->height / 2);
    cairo_close_path(cairo);
}

static bool draw(const void *source, const sc_vector_pass *pass) {
    static const cairo_line_cap_t caps[] = {CAIRO_LINE_CAP_BUTT, CAIRO_LINE_CAP_ROUND, CAIRO_LINE_CAP_SQUARE};
    const sc_shape_source *s = source;
    cairo_t *cairo = pass->cairo;
    if (!s->filled && s->sweep != 360) {
        trace_arc(cairo, s, s->stroke / 2);
        cairo_set_line_width(cairo, s->stroke);
        cairo_set_line_cap(cairo, caps[s->cap]);
        cairo_set_source(cairo, pass->stroke);
        cairo_stroke(cairo);
        return true;
    }
    trace_edge(cairo, s);
    cairo_set_source(cairo, pass->fill);
    if (s->stroke > 0) {
        /* The stroke lies inside the edge. It is drawn twice as wide, and the shape is then cut out of the whole. */
        if (s->filled) cairo_paint(cairo);
        cairo_set_source(cairo, pass->stroke);
        cairo_set_line_width(cairo, 2 * s->stroke);
        cairo_stroke_preserve(cairo);
        cairo_set_source_rgb(cairo, 1, 1, 1);
        cairo_set_operator(cairo, CAIRO_OPERATOR_DEST_IN);
    }
    cairo_fill(cairo);
    return true;
}

sc_vector sc_shape_vector(const sc_drawn_node *node, bool ellipse, sc_shape_source *s) {
    double half = fmin(node->width, node->height) / 2, sweep = ellipse ? sc_drawn_value(node, SC_SWEEP) : 360;
    bool whole = fabs(sweep) >= 360;
    *s = (sc_shape_source){.width = node->width,
                           .height = node->height,
                           .corner_radius = sc_clamp(sc_drawn_value(node, SC_CORNER_RADIUS), 0, half),
                           .stroke = sc_clamp(sc_drawn_value(node, SC_STROKE), 0, half),
                           .ellipse = ellipse,
                           .filled = sc_node_table_flag(node->table, node->slot, SC_FILLED),
                           .start_angle = whole ? 0 : sc_drawn_value(node, SC_START_ANGLE),
                           .sweep = whole ? 360 : sweep,
                           .cap = sc_drawn_style(node)->cap};
    sc_rect box = {0, 0, s->width, s->height};
    return (sc_vector){.digest = SC_DIGEST(SC_KIND_RECT, s->width, s->height, s->corner_radius, s->stroke, ellipse,
                                           s->filled, s->start_angle, s->sweep, s->cap),
                       .bounds = sc_rect_grow(box, s->cap == SC_CAP_SQUARE ? s->stroke / 2 : 0),
                       .gradient_box = box,
                       .filled = s->filled,
                       .stroked = s->stroke > 0,
                       .draw = draw,
                       .source = s};
}
