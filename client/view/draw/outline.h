/* The outline of a rounded rectangle or an ellipse is drawn as rings of triangles whose colours fade across each
 * edge. */
#pragma once

#include "client/view/draw/batch.h"

typedef struct {
    double width, height;
    bool ellipse;
    double corner_radius, stroke;
    sc_color fill, stroke_color; /* Either colour may be transparent. The stroke replaces the fill where it lies. */
} sc_shape;

/* Both transforms start from the lower left of the shape's box. The shape's colours multiply the texture. */
void sc_outline_draw(sc_draw_batch *batch, const sc_affine *to_pixels, const sc_shape *shape, void *texture,
                     const sc_affine *to_uv);

/* While a batch has a cutout, its quads show only through that shape. That rounds a picture's corners, joins the slices
 * of one without seams, and fills a shape with a gradient, all without a render target. */
struct sc_cutout {
    sc_affine to_pixels;
    sc_shape shape;
};

/* Returns the cutout that rounds the corners of a box. */
static inline sc_cutout sc_cutout_rounded(const sc_affine *to_pixels, sc_rect box, double corner_radius) {
    return (sc_cutout){sc_affine_multiply(*to_pixels, (sc_affine){1, 0, 0, 1, box.x, box.y}),
                       {box.width, box.height, .corner_radius = corner_radius, .fill = SC_WHITE}};
}

/* sc_batch_add_quad calls this in place of its own work while the batch has a cutout. */
void sc_cutout_add_quad(sc_draw_batch *batch, const sc_affine *to_pixels, sc_rect box, const sc_uv_rect *uv,
                        sc_color color);
