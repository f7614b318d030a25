#include "client/view/draw/raster.h"

#include <math.h>
#include <stdbool.h>
#include <string.h>

#include "shared/geometry.h"
#include "shared/memory.h"

/* Corners are snapped to this grid, as a GPU does, so that triangles with a common edge cover each pixel once. */
enum { GRID = 256 };
enum { RED, GREEN, BLUE, ALPHA, U, V, ATTRIBUTES };

typedef struct {
    int64_t x, y;
    double values[ATTRIBUTES]; /* U and V are in texels, from the centre of the first texel. */
} corner;

/* A shading says how the attributes change across a triangle, from their `origin` at the centre of pixel (0, 0). */
typedef struct {
    double origin[ATTRIBUTES], per_x[ATTRIBUTES], per_y[ATTRIBUTES];
    const sc_bitmap *texture;
    sc_operator op;
    bool nearest, one_color, one_texel;
    uint32_t color, texel;
} shading;

static inline uint32_t mix(uint32_t a, uint32_t b, uint32_t weight) {
    uint32_t even = (a & 0xff00ff) * (256 - weight) + (b & 0xff00ff) * weight + 0x800080;
    uint32_t odd = (a >> 8 & 0xff00ff) * (256 - weight) + (b >> 8 & 0xff00ff) * weight + 0x800080;
    return (even >> 8 & 0xff00ff) | (odd & 0xff00ff00);
}

static inline uint32_t sample(const sc_bitmap *texture, double u, double v) {
    int x = (int)(sc_clamp(u, 0, texture->width - 1) * 256 + 0.5);
    int y = (int)(sc_clamp(v, 0, texture->height - 1) * 256 + 0.5);
    const uint32_t *at = texture->pixels + (size_t)(y >> 8) * texture->width + (x >> 8);
    uint32_t across = x & 255, down = y & 255;
    uint32_t above = across ? mix(at[0], at[1], across) : at[0];
    if (!down) return above;
    at += texture->width;
    return mix(above, across ? mix(at[0], at[1], across) : at[0], down);
}

static inline uint32_t tint(uint32_t texel, uint32_t color) {
    if (color == UINT32_MAX) return texel;
    if (texel == UINT32_MAX) return color;
    uint32_t product = 0;
    for (int shift = 0; shift < 32; shift += 8)
        product |= ((texel >> shift & 255) * (color >> shift & 255) + 127) / 255 << shift;
    return product;
}

static inline uint32_t over(uint32_t source, uint32_t below) {
    return source + sc_pixel_fade(below, 255 - (source >> 24));
}

/* No channel may exceed alpha, or `over` would carry into its neighbour. */
static inline uint32_t pack(const double values[ATTRIBUTES]) {
    double alpha = sc_clamp(values[ALPHA], 0, 255);
    return (uint32_t)(alpha + 0.5) << 24 | (uint32_t)(sc_clamp(values[RED], 0, alpha) + 0.5) << 16 |
           (uint32_t)(sc_clamp(values[GREEN], 0, alpha) + 0.5) << 8 |
           (uint32_t)(sc_clamp(values[BLUE], 0, alpha) + 0.5);
}

static void fill_span(uint32_t *row, int from, int to, uint32_t color) {
    if (color >> 24 == 255)
        for (int x = from; x < to; x++) row[x] = color;
    else
        for (int x = from; x < to; x++) row[x] = over(color, row[x]);
}

static void shade_span(uint32_t *row, int from, int to, int y, const shading *s) {
    double at[ATTRIBUTES];
    for (int i = 0; i < ATTRIBUTES; i++) at[i] = s->origin[i] + s->per_x[i] * from + s->per_y[i] * y;
    for (int x = from; x < to; x++) {
        uint32_t texel = s->one_texel ? s->texel : sample(s->texture, at[U], at[V]);
        if (texel) {
            uint32_t source = tint(texel, s->one_color ? s->color : pack(at));
            row[x] = source >> 24 == 255 ? source : over(source, row[x]);
        }
        for (int i = 0; i < ATTRIBUTES; i++) at[i] += s->per_x[i];
    }
}

/* Returns one channel of the result, times 255. */
static inline uint32_t combine_channel(sc_operator op, uint32_t s, uint32_t s_alpha, uint32_t d, uint32_t d_alpha) {
    switch (op) {
    case SC_OP_ADD: return (s + d) * 255;
    case SC_OP_MULTIPLY: return s * d + d * (255 - s_alpha);
    case SC_OP_SCREEN: return s * 255 + d * (255 - s);
    case SC_OP_UNDER: return s * (255 - d_alpha) + d * 255;
    case SC_OP_MASK: return d * s_alpha;
    default: return s * 255 + d * (255 - s_alpha);
    }
}

static inline uint32_t combine(sc_operator op, uint32_t source, uint32_t below) {
    if (op == SC_OP_MASK) return sc_pixel_fade(below, source >> 24);
    uint32_t result = 0, most = 255;
    for (int shift = 24; shift >= 0; shift -= 8) {
        uint32_t level =
            (combine_channel(op, source >> shift & 255, source >> 24, below >> shift & 255, below >> 24) + 127) / 255;
        result |= SC_MIN(level, most) << shift;
        most = result >> 24;
    }
    return result;
}

/* This is the general form of shade_span, for any operator and either filter. */
static void combine_span(uint32_t *row, int from, int to, int y, const shading *s) {
    double at[ATTRIBUTES];
    for (int i = 0; i < ATTRIBUTES; i++) at[i] = s->origin[i] + s->per_x[i] * from + s->per_y[i] * y;
    const sc_bitmap *texture = s->texture;
    for (int x = from; x < to; x++) {
        uint32_t texel = s->nearest
                             ? texture->pixels[(size_t)sc_clamp(at[V] + 0.5, 0, texture->height - 1) * texture->width +
                                               (size_t)sc_clamp(at[U] + 0.5, 0, texture->width - 1)]
                             : sample(texture, at[U], at[V]);
        uint32_t source = texel ? tint(texel, s->one_color ? s->color : pack(at)) : 0;
        if (source || s->op == SC_OP_MASK)
            row[x] = s->op == SC_OP_OVER ? over(source, row[x]) : combine(s->op, source, row[x]);
        for (int i = 0; i < ATTRIBUTES; i++) at[i] += s->per_x[i];
    }
}

static shading shading_of(const corner c[3], int64_t area, const sc_mesh *mesh) {
    const sc_bitmap *texture = mesh->texture;
    shading s = {.texture = texture, .op = mesh->op, .nearest = mesh->nearest, .one_color = true, .one_texel = true};
    double x1 = (double)(c[1].x - c[0].x), y1 = (double)(c[1].y - c[0].y);
    double x2 = (double)(c[2].x - c[0].x), y2 = (double)(c[2].y - c[0].y), scale = GRID / (double)area;
    for (int i = 0; i < ATTRIBUTES; i++) {
        double d1 = c[1].values[i] - c[0].values[i], d2 = c[2].values[i] - c[0].values[i];
        s.per_x[i] = (d1 * y2 - d2 * y1) * scale;
        s.per_y[i] = (d2 * x1 - d1 * x2) * scale;
        s.origin[i] =
            c[0].values[i] + s.per_x[i] * (0.5 - (double)c[0].x / GRID) + s.per_y[i] * (0.5 - (double)c[0].y / GRID);
        if (d1 != 0 || d2 != 0) *(i < U ? &s.one_color : &s.one_texel) = false;
    }
    s.color = pack(c[0].values);
    s.texel = sample(texture, c[0].values[U], c[0].values[V]);
    return s;
}

/* Returns the first pixel whose centre is at or after numerator / denominator, in grid units. */
static inline int64_t first_pixel(int64_t numerator, int64_t denominator) {
    numerator -= denominator * (GRID / 2);
    denominator *= GRID;
    return numerator > 0 ? (numerator + denominator - 1) / denominator : numerator / denominator;
}

static inline int crossing(const corner *top, const corner *bottom, int64_t y, int width) {
    int64_t rise = bottom->y - top->y;
    int64_t x = first_pixel(top->x * rise + (bottom->x - top->x) * (y - top->y), rise);
    return (int)SC_MAX(0, SC_MIN(x, width));
}

static void sort_pair(corner *a, corner *b) {
    if (a->y <= b->y) return;
    corner swap = *a;
    *a = *b;
    *b = swap;
}

static void fill_triangle(sc_bitmap target, const sc_mesh *mesh, corner c[3]) {
    sort_pair(&c[0], &c[1]);
    sort_pair(&c[1], &c[2]);
    sort_pair(&c[0], &c[1]);
    int top = (int)SC_MAX(first_pixel(c[0].y, 1), 0), bottom = (int)SC_MIN(first_pixel(c[2].y, 1), target.height);
    int64_t area = (c[1].x - c[0].x) * (c[2].y - c[0].y) - (c[2].x - c[0].x) * (c[1].y - c[0].y);
    if (top >= bottom || !area) return;
    shading s = shading_of(c, area, mesh);
    for (int y = top; y < bottom; y++) {
        int64_t centre = (int64_t)y * GRID + GRID / 2;
        const corner *side = centre < c[1].y ? &c[0] : &c[1];
        int a = crossing(&c[0], &c[2], centre, target.width), b = crossing(side, side + 1, centre, target.width);
        uint32_t *row = target.pixels + (size_t)y * target.width;
        if (s.op != SC_OP_OVER || s.nearest)
            combine_span(row, SC_MIN(a, b), SC_MAX(a, b), y, &s);
        else if (s.one_color && s.one_texel)
            fill_span(row, SC_MIN(a, b), SC_MAX(a, b), tint(s.texel, s.color));
        else if (a != b)
            shade_span(row, SC_MIN(a, b), SC_MAX(a, b), y, &s);
    }
}

/* The painter keeps corners near the target. The clamp prevents an overflow even if it did not. */
static int64_t snap(float position) { return llrint(sc_clamp(position, -1e6, 1e6) * GRID); }

static void draw(sc_device *device, const sc_mesh *mesh) {
    const sc_raster *raster = (sc_raster *)device;
    const sc_bitmap *texture = mesh->texture;
    for (size_t i = 0; i < mesh->index_count; i += 3) {
        corner c[3];
        for (size_t k = 0; k < 3; k++) {
            const sc_vertex *v = &mesh->vertices[mesh->indices[i + k]];
            c[k] = (corner){snap(v->x),
                            snap(v->y),
                            {v->color.r, v->color.g, v->color.b, v->color.a, (double)v->u * texture->width - 0.5,
                             (double)v->v * texture->height - 0.5}};
        }
        fill_triangle(raster->current ? *raster->current : raster->target, mesh, c);
    }
}

static void clear(sc_device *device, sc_color color) {
    sc_bitmap target = ((sc_raster *)device)->target;
    uint32_t pixel = sc_color_pack(color);
    for (size_t i = 0; i < (size_t)target.width * target.height; i++) target.pixels[i] = pixel;
}

static void *create_texture(sc_device *device, int width, int height) {
    (void)device;
    sc_bitmap *texture = SC_NEW(sc_bitmap);
    *texture = (sc_bitmap){sc_alloc((size_t)width * height, sizeof(uint32_t)), width, height};
    return texture;
}

static void write_texture(sc_device *device, void *texture, int x, int y, sc_bitmap bitmap) {
    (void)device;
    sc_bitmap *to = texture;
    for (size_t row = 0; row < (size_t)bitmap.height; row++)
        memcpy(to->pixels + (y + row) * to->width + x, bitmap.pixels + row * bitmap.width,
               bitmap.width * sizeof(uint32_t));
}

static void destroy_texture(sc_device *device, void *texture) {
    (void)device;
    free(((sc_bitmap *)texture)->pixels);
    free(texture);
}

static void set_target(sc_device *device, void *texture, int clear_width, int clear_height) {
    sc_bitmap *target = ((sc_raster *)device)->current = texture;
    for (size_t row = 0; row < (size_t)clear_height; row++)
        memset(target->pixels + row * target->width, 0, clear_width * sizeof(uint32_t));
}

void sc_raster_init(sc_raster *raster) {
    *raster = (sc_raster){.device = {.max_texture = INT32_MAX,
                                     .create_texture = create_texture,
                                     .write_texture = write_texture,
                                     .destroy_texture = destroy_texture,
                                     .clear = clear,
                                     .draw = draw,
                                     .create_target = create_texture,
                                     .set_target = set_target}};
}

void sc_raster_finish(sc_raster *raster) { free(raster->target.pixels); }

void sc_raster_resize(sc_raster *raster, int width, int height) {
    if (width == raster->target.width && height == raster->target.height) return;
    raster->target =
        (sc_bitmap){sc_resize(raster->target.pixels, (size_t)width * height, sizeof(uint32_t)), width, height};
}
