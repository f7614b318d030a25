/* These functions let Cairo draw into a bitmap. */
#pragma once

#include <cairo.h>

#include "client/view/draw/device.h"
#include "shared/geometry.h"

/* Returns a context that draws through `to_texels` into a bitmap, whose top left is the texel (x, y). */
static inline cairo_t *sc_cairo_open(sc_bitmap into, sc_affine to_texels, double x, double y) {
    cairo_surface_t *surface = cairo_image_surface_create_for_data(
        (unsigned char *)into.pixels, CAIRO_FORMAT_ARGB32, into.width, into.height, into.width * (int)sizeof(uint32_t));
    cairo_t *cairo = cairo_create(surface);
    cairo_surface_destroy(surface);
    const sc_affine *t = &to_texels;
    cairo_set_matrix(cairo, &(cairo_matrix_t){t->a, t->b, t->c, t->d, t->tx - x, t->ty - y});
    return cairo;
}

static inline void sc_cairo_close(cairo_t *cairo) {
    cairo_surface_finish(cairo_get_target(cairo));
    cairo_destroy(cairo);
}
