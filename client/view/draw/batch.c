#include "client/view/draw/batch.h"

#include <math.h>
#include <string.h>

#include "client/view/draw/outline.h"

void sc_batch_finish(sc_draw_batch *batch) {
    free(batch->vertices.items);
    free(batch->indices.items);
    free(batch->uncut.items);
}

void sc_batch_flush(sc_draw_batch *batch) {
    sc_mesh mesh = {batch->texture,         batch->vertices.items, batch->indices.items,
                    batch->vertices.count,  batch->indices.count,  batch->op,
                    batch->gathered_nearest};
    batch->vertices.count = batch->indices.count = 0;
    if (!mesh.index_count) return;
    for (size_t i = 0; batch->target.texture && i < mesh.vertex_count; i++) {
        batch->vertices.items[i].x -= batch->target.x;
        batch->vertices.items[i].y -= batch->target.y;
    }
    /* A pixel that lies exactly between two texels takes the second, whatever the rounding errors. */
    for (size_t i = 0; mesh.nearest && i < mesh.vertex_count; i++) {
        batch->vertices.items[i].u += 2e-6f;
        batch->vertices.items[i].v += 2e-6f;
    }
    batch->device->draw(batch->device, &mesh);
    batch->counts.draw_calls++;
    if (mesh.op == SC_OP_MULTIPLY && !batch->target.opaque) {
        mesh.op = SC_OP_UNDER;
        batch->device->draw(batch->device, &mesh);
        batch->counts.draw_calls++;
    }
    batch->counts.vertices += mesh.vertex_count;
    batch->counts.triangles += mesh.index_count / 3;
}

static void add_polygon(void *user, const sc_vertex *vertices, size_t count) {
    sc_draw_batch *batch = user;
    sc_batch_span span = sc_batch_open(batch, batch->texture, count, 3 * (count - 2));
    for (size_t i = 0; i < count; i++) span.vertices[i] = vertices[i];
    for (uint32_t i = 2; i < count; i++) {
        *span.indices++ = span.first;
        *span.indices++ = span.first + i - 1;
        *span.indices++ = span.first + i;
    }
    batch->vertices.count += count;
    batch->indices.count += 3 * (count - 2);
}

void sc_batch_close_cut(sc_draw_batch *batch, size_t indices) {
    SC_RESERVE(batch->uncut, indices);
    for (size_t i = 0; i < indices; i++)
        batch->uncut.items[i] = batch->vertices.items[batch->indices.items[batch->indices.count + i]];
    for (size_t i = 0; i < indices; i += 3) sc_clip_triangle(batch->clip, batch->uncut.items + i, add_polygon, batch);
}

typedef float float_pair __attribute__((vector_size(8)));
typedef uint32_t four_indices __attribute__((vector_size(16), aligned(4), may_alias));

/* An extent is a box and its place in the texture. */
typedef struct {
    sc_pair low, high, low_texel, high_texel;
} quad_extent;

static inline void put_vertex(sc_vertex *out, sc_pair position, uint32_t color, float u, float v) {
    float_pair rounded = __builtin_convertvector(position, float_pair);
    memcpy(&out->x, &rounded, sizeof rounded);
    memcpy(&out->color, &color, sizeof color);
    out->u = u;
    out->v = v;
}

/* Corners go round from (low x, low y), by way of (high x, low y). Each is worked out from its own coordinates alone,
 * so quads that share one agree on it to the last bit. */
static inline __attribute__((always_inline)) void put_corners(sc_vertex *out, const sc_affine *t, const sc_uv_rect *uv,
                                                              quad_extent e, sc_color color) {
    sc_pair across = {t->a, t->b}, up = {t->c, t->d}, origin = {t->tx, t->ty};
    sc_pair left = across * e.low[0] + origin, right = across * e.high[0] + origin, bottom = up * e.low[1],
            top = up * e.high[1];
    sc_pair base = {uv->u, uv->v}, per = {uv->per_x, uv->per_y};
    float_pair low = __builtin_convertvector(base + per * e.low_texel, float_pair);
    float_pair high = __builtin_convertvector(base + per * e.high_texel, float_pair);
    uint32_t word; /* Without this copy, the compiler stores the colour a byte at a time. */
    memcpy(&word, &color, sizeof word);
    put_vertex(out, left + bottom, word, low[0], low[1]);
    put_vertex(out + 1, right + bottom, word, high[0], low[1]);
    put_vertex(out + 2, right + top, word, high[0], high[1]);
    put_vertex(out + 3, left + top, word, low[0], high[1]);
}

/* The indices make the middle, then the four sides between the inner and outer corners. A side that is not smooth has
 * no area. They are written four at a time, so two more land in the spare room after them. */
enum { SHARP_INDICES = 6, SMOOTH_INDICES = 30, SPARE_INDICES = 2 };
static const uint32_t quad_indices[SMOOTH_INDICES + SPARE_INDICES] = {0, 1, 2, 0, 2, 3, 0, 4, 5, 0, 5, 1, 1, 5, 6,
                                                                      1, 6, 2, 2, 6, 7, 2, 7, 3, 3, 7, 4, 3, 4, 0};

static inline void put_indices(sc_batch_span span, size_t count) {
#pragma GCC unroll 8
    for (size_t i = 0; i < count; i += 4)
        *(four_indices *)(span.indices + i) = *(const four_indices *)(quad_indices + i) + span.first;
}

static inline void add_sharp(sc_draw_batch *batch, const sc_affine *t, sc_pair low, sc_pair high, const sc_uv_rect *uv,
                             sc_color color, bool cut) {
    sc_batch_span span = sc_batch_open(batch, uv->texture, 4, SHARP_INDICES + SPARE_INDICES);
    put_corners(span.vertices, t, uv, (quad_extent){low, high, low, high}, color);
    put_indices(span, SHARP_INDICES);
    sc_batch_close(batch, 4, SHARP_INDICES, cut);
}

/* Where a quad is thinner than a pixel its two slopes have crossed, as they do when a box filter is wider than what it
 * passes over: it is solid between them the other way round, and fainter. */
static sc_color uncross(quad_extent *inner, sc_pair low, sc_pair high, sc_color color) {
    for (int axis = 0; axis < 2; axis++) {
        double from = inner->high[axis], to = inner->low[axis], size = high[axis] - low[axis];
        if (from >= to) continue;
        color = sc_color_fade(color, (float)sc_clamp(size / (size + to - from), 0, 1));
        inner->low[axis] = from;
        inner->high[axis] = to;
        inner->low_texel[axis] = inner->high_texel[axis] = low[axis] + size / 2;
    }
    return color;
}

/* Limits a reach to half a texel within the apron, where filtering reads no texel of another cell. */
static inline sc_pair within_apron(sc_pair reach) {
    return (sc_pair){SC_MIN(reach[0], SC_APRON - 0.5), SC_MIN(reach[1], SC_APRON - 0.5)};
}

static inline void add_smooth(sc_draw_batch *batch, const sc_affine *t, sc_pair low, sc_pair high, const sc_uv_rect *uv,
                              sc_color color, unsigned smooth, bool cut) {
    double area = fabs(t->a * t->d - t->b * t->c);
    if (!(area > 0)) return;
    /* `half` is half a pixel across each pair of sides, in the box's units. */
    sc_pair half = t->b == 0 && t->c == 0 ? (sc_pair){fabs(t->d), fabs(t->a)}
                                          : (sc_pair){sqrt(t->c * t->c + t->d * t->d), sqrt(t->a * t->a + t->b * t->b)};
    half *= 0.5 / area;
    static const sc_pair sides[] = {{0, 0}, {1, 0}, {0, 1}, {1, 1}};
    sc_pair below = half * sides[smooth & 3], above = half * sides[smooth >> 2];
    quad_extent inner = {low + below, high - above, low + below, high - above};
    quad_extent outer = {low - below, high + above, low - within_apron(below), high + within_apron(above)};
    if (inner.low[0] > inner.high[0] || inner.low[1] > inner.high[1]) {
        quad_extent thin = inner; /* The copy lets the usual case stay in registers. */
        color = uncross(&thin, low, high, color);
        inner = thin;
    }
    sc_batch_span span = sc_batch_open(batch, uv->texture, 8, SMOOTH_INDICES + SPARE_INDICES);
    put_corners(span.vertices, t, uv, inner, color);
    put_corners(span.vertices + 4, t, uv, outer, (sc_color){0});
    put_indices(span, SMOOTH_INDICES);
    sc_batch_close(batch, 8, SMOOTH_INDICES, cut);
}

void sc_batch_add_quad(sc_draw_batch *batch, const sc_affine *to_pixels, sc_rect box, const sc_uv_rect *uv,
                       sc_color color, unsigned smooth) {
    if (batch->cutout) {
        sc_cutout_add_quad(batch, to_pixels, box, uv, color);
        return;
    }
    bool cut = sc_clip_cuts(batch->clip, sc_bounds_around(to_pixels, box));
    sc_pair low = {box.x, box.y}, high = low + (sc_pair){box.width, box.height};
    if (smooth)
        add_smooth(batch, to_pixels, low, high, uv, color, smooth, cut);
    else
        add_sharp(batch, to_pixels, low, high, uv, color, cut);
}
