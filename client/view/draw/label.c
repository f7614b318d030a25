#include "client/view/draw/label.h"

#include <math.h>

#include "client/view/draw/glyph.h"
#include "client/view/draw/gradient.h"
#include "client/view/draw/label_vector.h"
#include "client/view/draw/sprite.h"
#include "client/view/draw/surface.h"
#include "client/view/draw/tiles.h"

enum {
    PHASES = 4,      /* A glyph is made for this many positions within a pixel, on each axis. */
    SMALL_EM = 64,   /* Up to this size a glyph is worth keeping in every phase. */
    EM_UNITS = 64,   /* Sizes are rounded to this part of a pixel. */
    MAX_EM = 1 << 16 /* Larger glyphs are enlarged from this size, which keeps within Cairo's coordinates. */
};
#define ZOOM_STEPS 3.0 /* Zooming text is made at this many sizes for each doubling. */

/* A label's motion says what changed since the last frame. The sharpest glyphs are made for one size and one position
 * within a pixel, so text that keeps changing those gets glyphs that it can use again. */
typedef enum { LABEL_STILL, LABEL_MOVING, LABEL_ZOOMING } label_motion;

/* A glyph raster is one glyph at one size. */
typedef struct {
    const sc_glyph *glyph;
    double em_x, em_y; /* An em is this many texels on each axis. */
    sc_point origin;   /* The glyph's origin lies here in the bitmap. */
} glyph_raster;

sc_rect sc_label_ink(const sc_drawn_node *node) {
    sc_resource *content = sc_drawn_content(node, SC_RESOURCE_TEXT);
    return content ? sc_rect_grow(sc_text_ink(content)->bounds, fmax(sc_drawn_value(node, SC_STROKE), 0))
                   : (sc_rect){0};
}

static bool make_texels(const void *source, int x, int y, sc_bitmap into) {
    const glyph_raster *i = source;
    sc_affine to_texels = {i->em_x / SC_GLYPH_EM, 0, 0, -i->em_y / SC_GLYPH_EM, i->origin.x, i->origin.y};
    cairo_t *cairo = sc_cairo_open(into, to_texels, x, y);
    sc_glyph_trace(cairo, i->glyph);
    cairo_set_source_rgb(cairo, 1, 1, 1);
    cairo_fill(cairo);
    sc_cairo_close(cairo);
    return true;
}

/* All the glyphs of a label are made at one scale. */
typedef struct {
    double em_x, em_y;
    sc_affine axes; /* This transform takes texels to pixels, without the glyph's position. */
    bool on_grid;   /* Texels fall exactly on pixels. */
} glyph_scale;

static double texels_for(double pixels, bool stepped) {
    if (stepped) pixels = exp2(ceil(log2(pixels) * ZOOM_STEPS) / ZOOM_STEPS);
    return round(sc_clamp(pixels, 1, MAX_EM) * EM_UNITS) / EM_UNITS;
}

static bool is_upright(const sc_affine *t) {
    double straight = fabs(t->a) + fabs(t->d), turned = fabs(t->b) + fabs(t->c);
    return fmin(straight, turned) < 1e-7 * fmax(straight, turned);
}

static glyph_scale choose_scale(const sc_affine *t, double size, label_motion motion) {
    double wide = hypot(t->a, t->b) * size, tall = hypot(t->c, t->d) * size;
    bool exact = motion != LABEL_ZOOMING && is_upright(t) && fmin(wide, tall) >= 1 && fmax(wide, tall) <= MAX_EM;
    /* Glyphs that filtering will blur are made larger, which keeps more of their edges. */
    double spare = exact || fmax(wide, tall) > SMALL_EM ? 1 : 1.25;
    glyph_scale s = {.em_x = texels_for(wide * spare, !exact), .em_y = texels_for(tall * spare, !exact)};
    s.on_grid = exact && (motion == LABEL_STILL || fmax(wide, tall) <= SMALL_EM);
    s.axes =
        (sc_affine){t->a * size / s.em_x, t->b * size / s.em_x, -t->c * size / s.em_y, -t->d * size / s.em_y, 0, 0};
    if (exact) s.axes = (sc_affine){round(s.axes.a), round(s.axes.b), round(s.axes.c), round(s.axes.d), 0, 0};
    return s;
}

/* Moves `at` to a whole pixel and returns the rest, in PHASES of a texel along the glyph's own axes. */
static sc_point snap_to_grid(const sc_affine *axes, sc_point *at) {
    double x = floor((axes->a * at->x + axes->b * at->y) * PHASES + 0.5001);
    double y = floor((axes->c * at->x + axes->d * at->y) * PHASES + 0.5001);
    sc_point whole = {floor(x / PHASES), floor(y / PHASES)};
    *at = sc_affine_apply(*axes, whole);
    return (sc_point){x - whole.x * PHASES, y - whole.y * PHASES};
}

static void draw_glyph(sc_atlas *atlas, const glyph_scale *s, sc_resource *glyph, sc_point at, sc_color color) {
    const sc_ink *info = sc_glyph_ink(glyph);
    sc_rect ink = {info->bounds.x * s->em_x, -(info->bounds.y + info->bounds.height) * s->em_y,
                   info->bounds.width * s->em_x, info->bounds.height * s->em_y};
    sc_affine t = s->axes;
    t.tx = at.x, t.ty = at.y;
    if (glyph->glyph.color || ink.width == 0 || !sc_clip_shows(atlas->batch->clip, sc_bounds_around(&t, ink))) return;

    sc_point phase = s->on_grid ? snap_to_grid(&s->axes, &at) : (sc_point){0, 0};
    sc_point corner = {floor(ink.x) - 1, floor(ink.y) - 1}; /* A clear texel surrounds the ink. */
    glyph_raster i = {&glyph->glyph, s->em_x, s->em_y, {phase.x / PHASES - corner.x, phase.y / PHASES - corner.y}};
    sc_tiles tiles = {{{info->digest, (uint64_t)(s->em_x * EM_UNITS), (uint64_t)(s->em_y * EM_UNITS), (uint64_t)phase.x,
                        (uint64_t)phase.y, SC_TILES_GLYPH}},
                      (int)ceil(ink.x + ink.width + i.origin.x) + 1,
                      (int)ceil(ink.y + ink.height + i.origin.y) + 1,
                      make_texels,
                      &i};
    corner = sc_affine_apply(s->axes, corner);
    t.tx = at.x + corner.x, t.ty = at.y + corner.y;
    sc_tiles_draw(atlas, &tiles, &t, (sc_rect){0, 0, tiles.width, tiles.height}, color);
}

static label_motion track_motion(sc_draw_context *context, const sc_drawn_node *node, double size) {
    const sc_affine *t = node->to_pixels;
    sc_pose_list *poses = context->poses;
    while (poses->count <= node->slot) SC_PUSH(*poses, (sc_pose){0});
    sc_pose before = poses->items[node->slot];
    sc_pose now = {(float)(hypot(t->a, t->b) * size),
                   (float)(hypot(t->c, t->d) * size),
                   (float)t->tx,
                   (float)t->ty,
                   (uint32_t)context->atlas->frame,
                   LABEL_STILL};
    /* A label in a large layer is drawn once for each tile. */
    if (before.frame == now.frame) return before.motion;
    if (before.frame && before.frame + 1 == now.frame) {
        if (before.x != now.x || before.y != now.y) now.motion = LABEL_MOVING;
        if (before.zoom_x != now.zoom_x || before.zoom_y != now.zoom_y) now.motion = LABEL_ZOOMING;
    }
    poses->items[node->slot] = now;
    return now.motion;
}

/* A colour glyph takes the label's alpha, and not its colour. */
static void draw_color_glyphs(sc_draw_context *context, const sc_affine *t, const sc_text *text, uint8_t alpha) {
    for (const sc_placed_glyph *g = text->glyphs; g < text->glyphs + text->count; g++)
        if (g->glyph->glyph.color)
            sc_sprite_draw_picture(context, t, &g->glyph->glyph.color->picture, sc_placed_glyph_bounds(g, text->size),
                                   (sc_color){alpha, alpha, alpha, alpha});
}

void sc_label_paint(sc_draw_context *context, const sc_drawn_node *node) {
    sc_atlas *atlas = context->atlas;
    const sc_affine *t = node->to_pixels;
    sc_resource *content = sc_drawn_content(node, SC_RESOURCE_TEXT);
    if (!content) return;
    const sc_text *text = &content->text;
    label_motion motion = track_motion(context, node, text->size);
    if (!(fabs(t->a * t->d - t->b * t->c) * text->size * text->size > 1e-2) || !(text->size > 0) || !text->count)
        return;
    bool as_vector = sc_drawn_value(node, SC_STROKE) > 0 || sc_drawn_gradient(node);
    if (as_vector || sc_drawn_style(node)->shadow.color) {
        sc_vector vector = sc_label_vector(node);
        sc_vector_paint_shadow(context, node, &vector);
        if (as_vector) sc_vector_paint(context, node, &vector);
    }
    sc_color color = sc_drawn_color(node, SC_RED);
    draw_color_glyphs(context, t, text, color.a);
    if (as_vector) return;
    glyph_scale s = choose_scale(t, text->size, motion);
    for (const sc_placed_glyph *g = text->glyphs; g < text->glyphs + text->count; g++) {
        sc_point at = {(double)g->x / SC_TEXT_UNITS, (double)g->y / SC_TEXT_UNITS};
        uint32_t own = text->colors ? text->colors[g - text->glyphs] : 0;
        draw_glyph(atlas, &s, g->glyph, sc_affine_apply(*t, at), own ? sc_color_from_rgba(own, node->opacity) : color);
    }
    if (!s.on_grid && motion != LABEL_STILL) context->settled = false;
}
