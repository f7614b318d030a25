#include "client/view/draw/glyph.h"

#include "client/view/draw/digest.h"
#include "client/view/draw/node.h"
#include "client/view/draw/tiles.h"

static uint32_t coordinates_after(int16_t verb) { return 2 * sc_verb_points((sc_path_verb)verb); }

const sc_ink *sc_glyph_ink(sc_resource *resource) {
    if (resource->attachment) return resource->attachment;
    const sc_glyph *glyph = &resource->glyph;
    int low[2] = {INT16_MAX, INT16_MAX}, high[2] = {INT16_MIN, INT16_MIN};
    for (uint32_t at = 0; at < glyph->length; at += 1 + coordinates_after(glyph->path[at]))
        for (uint32_t i = 0; i < coordinates_after(glyph->path[at]) && at + 1 + i < glyph->length; i++) {
            low[i % 2] = SC_MIN(low[i % 2], glyph->path[at + 1 + i]);
            high[i % 2] = SC_MAX(high[i % 2], glyph->path[at + 1 + i]);
        }
    const sc_color_glyph *color = glyph->color;
    if (color) low[0] = color->left, low[1] = color->bottom, high[0] = color->right, high[1] = color->top;
    sc_ink *ink = SC_NEW(sc_ink);
    double em = SC_GLYPH_EM;
    if (low[0] < high[0] && low[1] < high[1])
        *ink = (sc_ink){sc_tiles_digest(glyph->path, glyph->length * sizeof *glyph->path),
                        {low[0] / em, low[1] / em, (high[0] - low[0]) / em, (high[1] - low[1]) / em}};
    resource->release_attachment = sc_free_attachment;
    return resource->attachment = ink;
}

const sc_ink *sc_text_ink(sc_resource *resource) {
    if (resource->attachment) return resource->attachment;
    const sc_text *text = &resource->text;
    sc_ink *ink = SC_NEW(sc_ink);
    for (uint32_t i = 0; i < text->count; i++) {
        const sc_placed_glyph *g = &text->glyphs[i];
        sc_rect bounds = sc_placed_glyph_bounds(g, text->size);
        if (bounds.width > 0) ink->bounds = ink->bounds.width > 0 ? sc_rect_union(ink->bounds, bounds) : bounds;
        ink->digest = SC_DIGEST(ink->digest ^ sc_glyph_ink(g->glyph)->digest, g->x, g->y, text->size,
                                text->colors ? text->colors[i] : 0);
    }
    resource->release_attachment = sc_free_attachment;
    return resource->attachment = ink;
}

void sc_glyph_trace(cairo_t *cairo, const sc_glyph *glyph) {
    for (uint32_t at = 0; at < glyph->length; at += 1 + coordinates_after(glyph->path[at])) {
        if (at + coordinates_after(glyph->path[at]) >= glyph->length) return;
        const int16_t *p = glyph->path + at + 1;
        double x, y;
        switch (glyph->path[at]) {
        case SC_PATH_MOVE: cairo_move_to(cairo, p[0], p[1]); break;
        case SC_PATH_LINE: cairo_line_to(cairo, p[0], p[1]); break;
        case SC_PATH_CUBIC: cairo_curve_to(cairo, p[0], p[1], p[2], p[3], p[4], p[5]); break;
        case SC_PATH_QUAD:
            cairo_get_current_point(cairo, &x, &y);
            cairo_curve_to(cairo, (x + 2 * p[0]) / 3, (y + 2 * p[1]) / 3, (p[2] + 2.0 * p[0]) / 3,
                           (p[3] + 2.0 * p[1]) / 3, p[2], p[3]);
            break;
        default: cairo_close_path(cairo);
        }
    }
}
