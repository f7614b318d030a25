#include "client/view/draw/label_vector.h"

#include "client/view/draw/digest.h"
#include "client/view/draw/glyph.h"
#include "client/view/draw/gradient.h"

/* Adds the glyphs from `first` up to `end` that are near the area to the current path. */
static void trace_glyphs(cairo_t *cairo, const sc_text *text, uint32_t first, uint32_t end, sc_rect area) {
    for (const sc_placed_glyph *g = text->glyphs + first; g < text->glyphs + end; g++) {
        if (sc_rect_is_empty(sc_rect_intersect(sc_placed_glyph_bounds(g, text->size), area))) continue;
        cairo_save(cairo);
        cairo_translate(cairo, (double)g->x / SC_TEXT_UNITS, (double)g->y / SC_TEXT_UNITS);
        cairo_scale(cairo, text->size / SC_GLYPH_EM, text->size / SC_GLYPH_EM);
        sc_glyph_trace(cairo, &g->glyph->glyph);
        cairo_restore(cairo);
    }
}

static bool draw(const void *source, const sc_vector_pass *pass) {
    const sc_drawn_node *node = source;
    const sc_text *text = &sc_drawn_content(node, SC_RESOURCE_TEXT)->text;
    cairo_t *cairo = pass->cairo;
    double stroke = sc_drawn_value(node, SC_STROKE);
    if (stroke > 0) {
        /* The outline lies outside the glyphs. It is drawn twice as wide, and the fill then replaces its inner half. */
        trace_glyphs(cairo, text, 0, text->count, sc_rect_grow(pass->area, stroke));
        cairo_set_line_width(cairo, 2 * stroke);
        cairo_set_line_join(cairo, CAIRO_LINE_JOIN_ROUND);
        cairo_set_source(cairo, pass->stroke);
        cairo_stroke(cairo);
    }
    const uint32_t *colors = pass->silhouette ? NULL : text->colors;
    for (uint32_t first = 0, end = 0; first < text->count; first = end) {
        uint32_t own = colors ? colors[first] : 0;
        while (end < text->count && (!colors || colors[end] == own)) end++;
        trace_glyphs(cairo, text, first, end, pass->area);
        cairo_pattern_t *pattern = own ? sc_solid_pattern(own) : cairo_pattern_reference(pass->fill);
        cairo_set_operator(cairo, stroke > 0 ? CAIRO_OPERATOR_SOURCE : CAIRO_OPERATOR_OVER);
        cairo_set_source(cairo, pattern);
        cairo_fill(cairo);
        cairo_pattern_destroy(pattern);
    }
    return true;
}

sc_vector sc_label_vector(const sc_drawn_node *node) {
    sc_resource *content = sc_drawn_content(node, SC_RESOURCE_TEXT);
    double stroke = sc_drawn_value(node, SC_STROKE);
    return (sc_vector){.digest = SC_DIGEST(sc_text_ink(content)->digest, SC_KIND_LABEL, stroke),
                       .bounds = sc_rect_grow(sc_text_ink(content)->bounds, fmax(stroke, 0)),
                       .gradient_box = {0, 0, node->width, node->height},
                       .filled = true,
                       .stroked = stroke > 0,
                       .multicolored = content->text.colors != NULL,
                       .draw = draw,
                       .source = node};
}
