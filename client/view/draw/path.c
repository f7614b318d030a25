#include "client/view/draw/path.h"

#include "client/view/draw/digest.h"
#include "client/view/draw/gradient.h"
#include "client/view/draw/stroke.h"

typedef struct {
    sc_stroke stroke;
    bool filled;
} path_source;

static double stroke_width(const sc_drawn_node *node) { return fmax(sc_drawn_value(node, SC_STROKE), 0); }

sc_rect sc_path_ink(const sc_drawn_node *node) {
    sc_resource *content = sc_drawn_content(node, SC_RESOURCE_PATH);
    if (!content) return (sc_rect){0};
    return sc_rect_grow(sc_curve_bounds(sc_path_curve(&content->path)),
                        sc_stroke_reach(stroke_width(node), sc_drawn_style(node)));
}

static bool draw(const void *source, const sc_vector_pass *pass) {
    static const cairo_line_cap_t caps[] = {CAIRO_LINE_CAP_BUTT, CAIRO_LINE_CAP_ROUND, CAIRO_LINE_CAP_SQUARE};
    static const cairo_line_join_t joins[] = {CAIRO_LINE_JOIN_MITER, CAIRO_LINE_JOIN_ROUND, CAIRO_LINE_JOIN_BEVEL};
    const path_source *path = source;
    const sc_style *style = path->stroke.style;
    cairo_t *cairo = pass->cairo;
    if (path->filled) {
        sc_curve_trace(path->stroke.curve, cairo);
        cairo_set_fill_rule(cairo,
                            style->fill_rule == SC_FILL_EVENODD ? CAIRO_FILL_RULE_EVEN_ODD : CAIRO_FILL_RULE_WINDING);
        cairo_set_source(cairo, pass->fill);
        cairo_fill(cairo);
    }
    if (!(path->stroke.width > 0) || !sc_stroke_trace(&path->stroke, pass)) return path->filled;
    cairo_set_line_width(cairo, path->stroke.width);
    cairo_set_line_cap(cairo, caps[style->cap]);
    cairo_set_line_join(cairo, joins[style->join]);
    cairo_set_source(cairo, pass->stroke);
    cairo_stroke(cairo);
    return true;
}

/* The version of a line is the number of its segments. Smoothing may have bent the last of them since. */
static sc_rect changed_since(const void *source, uint64_t version) {
    const sc_stroke *stroke = &((const path_source *)source)->stroke;
    const sc_cubic *segments = stroke->curve->segments.items;
    size_t first = version ? version - 1 : 0;
    /* The handle that smoothing moved lay on the segment's chord, so these control points bound the old shape too. */
    sc_rect area = {segments[first].p[0].x, segments[first].p[0].y, 0, 0};
    for (size_t i = first; i < stroke->curve->segments.count; i++)
        for (int k = 1; k < 4; k++) area = sc_rect_union(area, (sc_rect){segments[i].p[k].x, segments[i].p[k].y, 0, 0});
    return sc_rect_grow(area, sc_stroke_reach(stroke->width, stroke->style));
}

void sc_path_paint(sc_draw_context *context, const sc_drawn_node *node) {
    sc_resource *content = sc_drawn_content(node, SC_RESOURCE_PATH);
    if (!content || !content->path.count) return;
    const sc_style *style = sc_drawn_style(node);
    const sc_curve *curve = sc_path_curve(&content->path);
    path_source path = {{curve, style, stroke_width(node), sc_clamp(sc_drawn_value(node, SC_TRIM_START), 0, 1),
                         sc_clamp(sc_drawn_value(node, SC_TRIM_END), 0, 1)},
                        sc_node_table_flag(node->table, node->slot, SC_FILLED)};
    const sc_stroke *stroke = &path.stroke;
    if (!path.filled && !(stroke->width > 0)) return;
    /* A path is known by a serial number, since two that start alike may grow apart. */
    if (!content->attachment) {
        static uint64_t last_serial;
        last_serial++;
        content->attachment = sc_copy(&last_serial, sizeof last_serial);
        content->release_attachment = sc_free_attachment;
    }
    sc_vector vector = {.digest =
                            SC_DIGEST(*(uint64_t *)content->attachment, SC_KIND_PATH, path.filled, stroke->width,
                                      stroke->trim_start, stroke->trim_end, style->cap, style->join, style->fill_rule),
                        .gradient_box = sc_curve_bounds(curve),
                        .filled = path.filled,
                        .stroked = stroke->width > 0,
                        .sparse = !path.filled,
                        .draw = draw,
                        .changed_since = changed_since,
                        .source = &path};
    vector.bounds = sc_rect_grow(vector.gradient_box, sc_stroke_reach(stroke->width, style));
    for (unsigned i = 0; i < style->dash_count; i++) vector.digest = SC_DIGEST(vector.digest, style->dash[i]);
    /* A new point changes only the end of a plain open line. Any other path is drawn again in full. */
    if (!path.filled && !content->path.closed && stroke->trim_start == 0 && stroke->trim_end == 1)
        vector.version = curve->segments.count;
    else
        vector.digest = sc_digest_word(vector.digest, content->path.count);
    sc_vector_paint(context, node, &vector);
}
