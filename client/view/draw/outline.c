#include "client/view/draw/outline.h"

#include <math.h>

enum { MAX_RINGS = 4, MAX_STEPS = 512 };
#define FLATNESS 0.08 /* A chord strays at most this many pixels from its arc. */

/* A ring is an outline inside the edge, at a depth of so many of the shape's units and so many pixels more. */
typedef struct {
    double units, pixels;
    sc_color color;
} ring;

typedef struct {
    const sc_affine *t;
    const sc_shape *shape;
    double half_x, half_y, radius;
    double per_area;         /* This is 1 over the transform's determinant. */
    double pixel_x, pixel_y; /* A pixel measures this many of the shape's units across each pair of sides. */
    ring rings[MAX_RINGS];
    uint32_t ring_count;
    uint32_t steps; /* Each quarter has this many chords. */
} shape_outline;

/* Returns the shape's units in one pixel, across an edge that has the given unit normal. */
static double pixel_across(const shape_outline *o, double x, double y) {
    double u = o->t->d * x - o->t->b * y, v = o->t->a * y - o->t->c * x;
    return sqrt(u * u + v * v) * o->per_area;
}

static sc_color blend(sc_color a, double part_a, sc_color b, double part_b) {
    return (sc_color){(uint8_t)(a.r * part_a + b.r * part_b + 0.5), (uint8_t)(a.g * part_a + b.g * part_b + 0.5),
                      (uint8_t)(a.b * part_a + b.b * part_b + 0.5), (uint8_t)(a.a * part_a + b.a * part_b + 0.5)};
}

/* Puts a ring wherever a pixel starts or stops overlapping the outer edge or the stroke's inner one. Between them the
 * colours are linear, so a stroke thinner than a pixel gets exactly its share. */
static void choose_rings(shape_outline *o) {
    const sc_shape *s = o->shape;
    double peak = fmin(s->width / o->pixel_x, 1) * fmin(s->height / o->pixel_y, 1);
    bool all_stroke = s->stroke >= fmin(o->half_x, o->half_y);
    sc_color fill = sc_color_fade(all_stroke ? s->stroke_color : s->fill, (float)peak);
    sc_color stroke = sc_color_fade(s->stroke_color, (float)peak);
    o->rings[0] = (ring){0, -0.5, {0}};
    o->rings[1] = (ring){0, 0.5, fill};
    o->ring_count = 2;
    if (all_stroke || !(s->stroke > 0)) return;
    double pixels = s->stroke / fmax(o->pixel_x, o->pixel_y);
    if (pixels >= 1) {
        o->rings[1] = (ring){0, 0.5, stroke};
        o->rings[2] = (ring){s->stroke, -0.5, stroke};
    } else {
        o->rings[1] = (ring){s->stroke, -0.5, sc_color_fade(stroke, (float)pixels)};
        o->rings[2] = (ring){0, 0.5, blend(stroke, pixels, fill, 1 - pixels)};
    }
    o->rings[3] = (ring){s->stroke, 0.5, fill};
    o->ring_count = 4;
}

/* Finds the point of each ring in the first quarter, from the shape's centre, for one angle. */
static void trace_ellipse(const shape_outline *o, double cosine, double sine, sc_point points[MAX_RINGS]) {
    double a = o->half_x, b = o->half_y, length = sqrt(b * b * cosine * cosine + a * a * sine * sine);
    double normal_x = b * cosine / length, normal_y = a * sine / length, pixel = pixel_across(o, normal_x, normal_y);
    double deepest = length * SC_MIN(a, b) / SC_MAX(a, b); /* The normal meets the long axis at this depth. */
    for (uint32_t i = 0; i < o->ring_count; i++) {
        double depth = SC_MIN(o->rings[i].units + o->rings[i].pixels * pixel, deepest);
        points[i] = (sc_point){a * cosine - depth * normal_x, b * sine - depth * normal_y};
    }
}

static double corner_coordinate(double half, double radius, double depth, double direction) {
    depth = SC_MIN(depth, half);
    return half - depth - SC_MAX(radius - depth, 0) * (1 - direction);
}

static void trace_corner(const shape_outline *o, double cosine, double sine, sc_point points[MAX_RINGS]) {
    for (uint32_t i = 0; i < o->ring_count; i++) {
        const ring *r = &o->rings[i];
        points[i] = (sc_point){corner_coordinate(o->half_x, o->radius, r->units + r->pixels * o->pixel_x, cosine),
                               corner_coordinate(o->half_y, o->radius, r->units + r->pixels * o->pixel_y, sine)};
    }
}

/* Goes round the shape in spokes, each with one vertex for each ring. One quarter is traced, and mirrored. */
static void put_vertices(const shape_outline *o, const sc_affine *to_uv, sc_vertex *out) {
    uint32_t quarter = o->steps + 1;
    double turn = o->steps ? M_PI_2 / o->steps : 0, turn_cosine = cos(turn), turn_sine = sin(turn);
    double cosine = 1, sine = o->steps ? 0 : 1;
    for (uint32_t step = 0; step < quarter; step++) {
        sc_point points[MAX_RINGS];
        (o->shape->ellipse ? trace_ellipse : trace_corner)(o, cosine, sine, points);
        for (uint32_t q = 0; q < 4; q++) {
            sc_vertex *spoke = out + (q * quarter + (q % 2 ? o->steps - step : step)) * o->ring_count;
            double x = q == 1 || q == 2 ? -1 : 1, y = q >= 2 ? -1 : 1;
            for (uint32_t i = 0; i < o->ring_count; i++) {
                sc_point local = {o->half_x + x * points[i].x, o->half_y + y * points[i].y};
                sc_point p = sc_affine_apply(*o->t, local), uv = sc_affine_apply(*to_uv, local);
                spoke[i] = (sc_vertex){(float)p.x, (float)p.y, o->rings[i].color, (float)uv.x, (float)uv.y};
            }
        }
        double next = cosine * turn_cosine - sine * turn_sine;
        sine = sine * turn_cosine + cosine * turn_sine;
        cosine = next;
    }
}

static uint32_t *put_triangle(uint32_t *out, uint32_t a, uint32_t b, uint32_t c) {
    out[0] = a, out[1] = b, out[2] = c;
    return out + 3;
}

static size_t put_indices(const shape_outline *o, uint32_t spokes, sc_batch_span span) {
    uint32_t *out = span.indices, rings = o->ring_count, innermost = span.first + rings - 1;
    for (uint32_t spoke = 0; spoke < spokes; spoke++) {
        uint32_t a = span.first + spoke * rings, b = spoke + 1 < spokes ? a + rings : span.first;
        for (uint32_t i = 0; i + 1 < rings; i++) {
            out = put_triangle(out, a + i, b + i, b + i + 1);
            out = put_triangle(out, a + i, b + i + 1, a + i + 1);
        }
    }
    /* The middle is a strip from side to side, because a fan's long slivers cost every rasteriser more. */
    for (uint32_t low = 0, high = spokes - 1; high - low > 1 && o->rings[rings - 1].color.a; low++, high--) {
        out = put_triangle(out, innermost + low * rings, innermost + (low + 1) * rings, innermost + high * rings);
        out =
            put_triangle(out, innermost + (low + 1) * rings, innermost + (high - 1) * rings, innermost + high * rings);
    }
    return (size_t)(out - span.indices);
}

static uint32_t count_steps(const shape_outline *o) {
    double radius = o->shape->ellipse ? fmax(o->half_x, o->half_y) : o->radius;
    if (!(radius > 0)) return 0;
    double scale = fmax(o->pixel_x, o->pixel_y) / o->per_area;
    return (uint32_t)sc_clamp(ceil(M_PI_2 * sqrt(radius * scale / (8 * FLATNESS))), 2, MAX_STEPS);
}

void sc_outline_draw(sc_draw_batch *batch, const sc_affine *t, const sc_shape *shape, void *texture,
                     const sc_affine *to_uv) {
    double area = fabs(t->a * t->d - t->b * t->c);
    if (!(area > 1e-30)) return;
    shape_outline o = {
        .t = t, .shape = shape, .half_x = shape->width / 2, .half_y = shape->height / 2, .per_area = 1 / area};
    o.radius = sc_clamp(shape->corner_radius, 0, fmin(o.half_x, o.half_y));
    o.pixel_x = pixel_across(&o, 1, 0);
    o.pixel_y = pixel_across(&o, 0, 1);
    o.steps = count_steps(&o);
    choose_rings(&o);
    uint32_t spokes = 4 * (o.steps + 1);
    size_t vertices = (size_t)spokes * o.ring_count;
    sc_batch_span span = sc_batch_open(batch, texture, vertices, 6 * vertices);
    put_vertices(&o, to_uv, span.vertices);
    sc_bounds bounds = sc_bounds_around(t, (sc_rect){0, 0, shape->width, shape->height});
    sc_batch_close(batch, vertices, put_indices(&o, spokes, span), sc_clip_cuts(batch->clip, bounds));
}

/* Returns whether a point of a quad lies on or beyond the sides of the cutout's box. */
static bool reaches_side(const sc_cutout *cutout, const sc_affine *to_pixels, double x, double y) {
    sc_point p;
    if (!sc_affine_unapply(cutout->to_pixels, sc_affine_apply(*to_pixels, (sc_point){x, y}), &p)) return false;
    return fmax(fabs(p.x / cutout->shape.width - 0.5), fabs(p.y / cutout->shape.height - 0.5)) > 0.5 - 1e-6;
}

void sc_cutout_add_quad(sc_draw_batch *batch, const sc_affine *t, sc_rect box, const sc_uv_rect *uv, sc_color color) {
    const sc_cutout *cutout = batch->cutout;
    sc_affine from_pixels;
    if (!sc_affine_invert(*t, &from_pixels)) return;
    /* The outline fades the outer sides. The inner ones are cut hard, so that they meet the next quad exactly. */
    double middle_x = box.x + box.width / 2, middle_y = box.y + box.height / 2;
    unsigned inner = (reaches_side(cutout, t, box.x, middle_y) ? 0 : SC_LOW_X) |
                     (reaches_side(cutout, t, box.x + box.width, middle_y) ? 0 : SC_HIGH_X) |
                     (reaches_side(cutout, t, middle_x, box.y) ? 0 : SC_LOW_Y) |
                     (reaches_side(cutout, t, middle_x, box.y + box.height) ? 0 : SC_HIGH_Y);
    const sc_clip *outer_clip = batch->clip;
    sc_clip clip;
    if (inner) {
        clip = *outer_clip;
        sc_clip_add_hard_sides(&clip, *t, box, inner);
        batch->clip = &clip;
    }
    sc_shape shape = cutout->shape;
    shape.fill = sc_color_multiply(shape.fill, color);
    shape.stroke_color = sc_color_multiply(shape.stroke_color, color);
    sc_affine to_uv = sc_affine_multiply((sc_affine){uv->per_x, 0, 0, uv->per_y, uv->u, uv->v},
                                         sc_affine_multiply(from_pixels, cutout->to_pixels));
    sc_outline_draw(batch, &cutout->to_pixels, &shape, uv->texture, &to_uv);
    batch->clip = outer_clip;
}
