#include "client/view/draw/shape.h"

#include <math.h>

#include "client/view/draw/gradient.h"
#include "client/view/draw/outline.h"
#include "client/view/draw/shape_vector.h"
#include "client/view/draw/tiles.h"

/* A small plain circle is one quad from the atlas, and not a hundred triangles. The disc there has two texels for each
 * pixel and fades over two, so filtering leaves its edge as sharp as the triangles' would be. */
enum { SMALLEST_DISC = 3, LARGEST_DISC = 56, DISC_MARGIN = 2 };

static bool make_disc(const void *source, int x, int y, sc_bitmap into) {
    double radius = *(const int *)source, centre = radius + DISC_MARGIN - 0.5;
    uint32_t *out = into.pixels;
    for (int row = y; row < y + into.height; row++)
        for (int column = x; column < x + into.width; column++)
            *out++ = 0x01010101 *
                     (uint32_t)(255 * sc_clamp((radius - hypot(column - centre, row - centre) + 1) / 2, 0, 1) + 0.5);
    return true;
}

/* Returns false, having drawn nothing, unless the ellipse is round and small on the display. */
static bool draw_disc(sc_atlas *atlas, const sc_affine *t, const sc_shape *shape) {
    sc_point across = {t->a * shape->width, t->b * shape->width}, up = {t->c * shape->height, t->d * shape->height};
    double wide = across.x * across.x + across.y * across.y, tall = up.x * up.x + up.y * up.y;
    bool round = fabs(wide - tall) + 2 * fabs(across.x * up.x + across.y * up.y) < 0.2 * wide;
    if (!round || wide < SMALLEST_DISC * SMALLEST_DISC || wide > LARGEST_DISC * LARGEST_DISC) return false;
    int radius = (int)(sqrt(wide) + 0.5), side = 2 * (radius + DISC_MARGIN);
    sc_tiles tiles = {{{radius, 0, 0, 0, 0, SC_TILES_DISC}}, side, side, make_disc, &radius};
    double per = 0.5 / radius, margin = DISC_MARGIN * per;
    sc_affine from_texels = {across.x * per,
                             across.y * per,
                             up.x * per,
                             up.y * per,
                             t->tx - (across.x + up.x) * margin,
                             t->ty - (across.y + up.y) * margin};
    sc_tiles_draw(atlas, &tiles, &from_texels, (sc_rect){0, 0, side, side}, shape->fill);
    return true;
}

static void draw_shape(sc_atlas *atlas, const sc_affine *to_pixels, const sc_shape *shape) {
    if (!(shape->width > 0 && shape->height > 0) || (!shape->fill.a && !(shape->stroke > 0))) return;
    if (shape->ellipse && !(shape->stroke > 0) && draw_disc(atlas, to_pixels, shape)) return;
    sc_uv_rect white = sc_atlas_white(atlas);
    if (!white.texture) return;
    if (shape->ellipse || shape->corner_radius > 0 || shape->stroke > 0)
        sc_outline_draw(atlas->batch, to_pixels, shape, white.texture, &(sc_affine){.tx = white.u, .ty = white.v});
    else
        sc_batch_add_quad(atlas->batch, to_pixels, (sc_rect){0, 0, shape->width, shape->height}, &white, shape->fill,
                          SC_ALL_SIDES);
}

/* The fill shows through a stroke whose own colour is translucent, but not through one that only fades with its
 * node. */
static sc_color stroke_over(const sc_drawn_node *node, sc_color fill) {
    sc_color stroke = sc_drawn_color(node, SC_STROKE_RED);
    sc_color through = sc_color_fade(fill, (float)sc_clamp(1 - sc_drawn_value(node, SC_STROKE_ALPHA) / 255, 0, 1));
    uint8_t alpha = SC_MIN(stroke.a + through.a, 255);
    return (sc_color){SC_MIN(stroke.r + through.r, alpha), SC_MIN(stroke.g + through.g, alpha),
                      SC_MIN(stroke.b + through.b, alpha), alpha};
}

/* Draws a shape that has a shadow, a gradient or an arc. */
static __attribute__((noinline)) void paint_elaborate(sc_draw_context *context, const sc_drawn_node *node,
                                                      sc_shape shape) {
    sc_shape_source source;
    sc_vector vector = sc_shape_vector(node, shape.ellipse, &source);
    if (!(shape.width > 0 && shape.height > 0) || source.sweep == 0 || !(vector.filled || vector.stroked)) return;
    sc_vector_paint_shadow(context, node, &vector);
    const sc_gradient *gradient = sc_drawn_gradient(node);
    if (source.sweep != 360 || (gradient && ((vector.filled && vector.stroked) || sc_gradient_has_hard_stop(gradient))))
        sc_vector_paint(context, node, &vector);
    else if (gradient)
        sc_gradient_draw(context->atlas, gradient, &(sc_cutout){*node->to_pixels, shape});
    else
        draw_shape(context->atlas, node->to_pixels, &shape);
}

static inline void paint(sc_draw_context *context, const sc_drawn_node *node, bool ellipse) {
    sc_shape shape = {.width = node->width,
                      .height = node->height,
                      .ellipse = ellipse,
                      .corner_radius = sc_drawn_value(node, SC_CORNER_RADIUS),
                      .stroke = sc_drawn_value(node, SC_STROKE)};
    if (sc_node_table_flag(node->table, node->slot, SC_FILLED)) shape.fill = sc_drawn_color(node, SC_RED);
    if (shape.stroke > 0) shape.stroke_color = stroke_over(node, shape.fill);
    if (sc_drawn_style(node)->shadow.color || sc_drawn_gradient(node) ||
        (ellipse && sc_drawn_value(node, SC_SWEEP) != 360))
        paint_elaborate(context, node, shape);
    else
        draw_shape(context->atlas, node->to_pixels, &shape);
}

__attribute__((flatten)) void sc_rect_paint(sc_draw_context *context, const sc_drawn_node *node) {
    paint(context, node, false);
}
__attribute__((flatten)) void sc_circle_paint(sc_draw_context *context, const sc_drawn_node *node) {
    paint(context, node, true);
}
