#include "client/view/draw/gradient.h"

#include "client/view/draw/digest.h"
#include "client/view/draw/surface.h"
#include "client/view/draw/tiles.h"

/* Stops that are closer than this make a hard stop. */
#define HARD_STOP_GAP 0.02
/* A box is given at least this size on each axis, so that a straight line has a gradient too. */
#define LEAST_SIDE 1e-3
enum { LONGEST_PATTERN = 8192 };

uint64_t sc_gradient_digest(const sc_gradient *gradient) {
    uint64_t digest = gradient->radial;
    for (const sc_gradient_stop *stop = gradient->stops; stop < gradient->stops + gradient->count; stop++)
        digest = SC_DIGEST(digest, stop->offset, stop->color);
    return digest;
}

/* Returns the transform from the unit square to a rectangle that covers the box. A linear gradient runs along the
 * square's x axis and, as in CSS, reaches its ends at the box's corners. A radial one fills the square's circle. */
static sc_affine place_unit_square(const sc_gradient *gradient, sc_rect box) {
    sc_affine turn = sc_affine_rotation(gradient->radial ? 0 : gradient->angle - 90);
    double along = fmax(fabs(turn.a) * box.width + fabs(turn.b) * box.height, LEAST_SIDE);
    double across = fmax(fabs(turn.c) * box.width + fabs(turn.d) * box.height, LEAST_SIDE);
    turn.tx = box.x + box.width / 2;
    turn.ty = box.y + box.height / 2;
    return sc_affine_multiply(turn, (sc_affine){along, 0, 0, across, -along / 2, -across / 2});
}

static double level_of(uint32_t color, int byte) { return (color >> 8 * (3 - byte) & 255) / 255.0; }

cairo_pattern_t *sc_solid_pattern(uint32_t color) {
    return cairo_pattern_create_rgba(level_of(color, 0), level_of(color, 1), level_of(color, 2), level_of(color, 3));
}

/* Returns the gradient over a square. */
static cairo_pattern_t *square_pattern(const sc_gradient *gradient, double side, uint32_t color) {
    double half = side / 2;
    cairo_pattern_t *pattern = gradient->radial ? cairo_pattern_create_radial(half, half, 0, half, half, half)
                                                : cairo_pattern_create_linear(0, 0, side, 0);
    for (const sc_gradient_stop *stop = gradient->stops; stop < gradient->stops + gradient->count; stop++) {
        double levels[4];
        for (int i = 0; i < 4; i++) levels[i] = level_of(stop->color, i) * level_of(color, i);
        cairo_pattern_add_color_stop_rgba(pattern, stop->offset, levels[0], levels[1], levels[2], levels[3]);
    }
    return pattern;
}

cairo_pattern_t *sc_gradient_pattern(const sc_gradient *gradient, sc_rect box, double pixel, uint32_t color) {
    if (!gradient) return sc_solid_pattern(color);
    /* Cairo holds the pattern's matrix in fixed point, which is exact enough only near a scale of 1. So the pattern is
     * laid out in about its size in texels, and no box is left thinner than a texel. */
    double spare_x = fmax(pixel - box.width, 0), spare_y = fmax(pixel - box.height, 0);
    sc_affine placed = place_unit_square(gradient, (sc_rect){box.x - spare_x / 2, box.y - spare_y / 2,
                                                             box.width + spare_x, box.height + spare_y}),
              t;
    if (!gradient->radial) placed.c = -placed.b, placed.d = placed.a;
    if (!sc_affine_invert(placed, &t)) return sc_solid_pattern(color);
    double side = sc_clamp(fmin(hypot(placed.a, placed.b), hypot(placed.c, placed.d)) / pixel, 1, LONGEST_PATTERN);
    t = sc_affine_multiply((sc_affine){side, 0, 0, side, 0, 0}, t);
    cairo_pattern_t *pattern = square_pattern(gradient, side, color);
    cairo_pattern_set_matrix(pattern, &(cairo_matrix_t){t.a, t.b, t.c, t.d, t.tx, t.ty});
    return pattern;
}

bool sc_gradient_has_hard_stop(const sc_gradient *gradient) {
    for (const sc_gradient_stop *stop = gradient->stops + 1; stop < gradient->stops + gradient->count; stop++)
        if (stop->offset - stop[-1].offset < HARD_STOP_GAP && (stop->color | stop[-1].color) & 255) return true;
    return false;
}

typedef struct {
    const sc_gradient *gradient;
    int width, height;
} gradient_ramp;

static bool make_ramp(const void *source, int x, int y, sc_bitmap into) {
    const gradient_ramp *ramp = source;
    cairo_t *cairo = sc_cairo_open(into, (sc_affine){ramp->width, 0, 0, ramp->height, 0, 0}, x, y);
    cairo_pattern_t *pattern = square_pattern(ramp->gradient, 1, UINT32_MAX);
    cairo_set_source(cairo, pattern);
    cairo_paint(cairo);
    cairo_pattern_destroy(pattern);
    sc_cairo_close(cairo);
    return true;
}

/* Returns the power of two that gives each pixel a texel, as far as a cell on a shared page allows. */
static int ramp_side(const sc_atlas *atlas, double pixels) {
    int side = 1;
    while (side < pixels && 2 * (side + SC_APRON) <= atlas->shared_side) side *= 2;
    return side;
}

void sc_gradient_draw(sc_atlas *atlas, const sc_gradient *gradient, const sc_cutout *shape) {
    sc_affine t = sc_affine_multiply(
        shape->to_pixels, place_unit_square(gradient, (sc_rect){0, 0, shape->shape.width, shape->shape.height}));
    gradient_ramp ramp = {gradient, ramp_side(atlas, hypot(t.a, t.b)),
                          gradient->radial ? ramp_side(atlas, hypot(t.c, t.d)) : 1};
    sc_tiles tiles = {{{sc_gradient_digest(gradient), ramp.width, ramp.height, 0, 0, SC_TILES_RAMP}},
                      ramp.width,
                      ramp.height,
                      make_ramp,
                      &ramp};
    t = sc_affine_multiply(t, (sc_affine){1.0 / ramp.width, 0, 0, 1.0 / ramp.height, 0, 0});
    atlas->batch->cutout = shape;
    sc_tiles_draw(atlas, &tiles, &t, (sc_rect){0, 0, ramp.width, ramp.height}, SC_WHITE);
    atlas->batch->cutout = NULL;
}
