#include "client/view/draw/batch.h"

#include <math.h>

void sc_batch_finish(sc_batch *batch) {
    free(batch->vertices.items);
    free(batch->indices.items);
    free(batch->uncut.items);
}

void sc_batch_flush(sc_batch *batch) {
    sc_mesh mesh = {batch->texture, batch->vertices.items, batch->indices.items, batch->vertices.count,
                    batch->indices.count};
    batch->vertices.count = batch->indices.count = 0;
    if (!mesh.index_count) return;
    batch->device->draw(batch->device, &mesh);
    batch->counts.draw_calls++;
    batch->counts.vertices += mesh.vertex_count;
    batch->counts.triangles += mesh.index_count / 3;
}

static void add_polygon(void *user, const sc_vertex *vertices, size_t count) {
    sc_batch *batch = user;
    sc_figure figure = sc_batch_open(batch, batch->texture, count, 3 * (count - 2));
    for (size_t i = 0; i < count; i++) figure.vertices[i] = vertices[i];
    for (uint32_t i = 2; i < count; i++) {
        *figure.indices++ = figure.first;
        *figure.indices++ = figure.first + i - 1;
        *figure.indices++ = figure.first + i;
    }
    batch->vertices.count += count;
    batch->indices.count += 3 * (count - 2);
}

void sc_batch_close_cut(sc_batch *batch, size_t indices) {
    SC_RESERVE(batch->uncut, indices);
    for (size_t i = 0; i < indices; i++)
        batch->uncut.items[i] = batch->vertices.items[batch->indices.items[batch->indices.count + i]];
    for (size_t i = 0; i < indices; i += 3) sc_clip_triangle(batch->clip, batch->uncut.items + i, add_polygon, batch);
}

/* One axis of a quad: where it is solid, and where it has faded to nothing. */
typedef struct {
    double inner[2], outer[2];
    double peak; /* below 1 if it is thinner than a pixel */
} extent;

static inline extent extent_of(double start, double length, double pixel, bool smooth_low, bool smooth_high) {
    double low = smooth_low ? pixel / 2 : 0, high = smooth_high ? pixel / 2 : 0, end = start + length;
    extent e = {{start + low, end - high}, {start - low, end + high}, 1};
    if (length >= low + high) return e;
    /* The two slopes have crossed, as they do when a box filter is wider than what it passes over. */
    e.inner[0] = end - high;
    e.inner[1] = start + low;
    e.peak = length / (low + high);
    return e;
}

/* Corners go round from (low x, low y), by way of (high x, low y). */
static inline void put_corners(sc_vertex *out, const sc_affine *t, const double x[2], const double y[2],
                               const float u[2], const float v[2], sc_color color) {
    double x0 = t->a * x[0] + t->tx, x1 = t->a * x[1] + t->tx, y0 = t->b * x[0] + t->ty, y1 = t->b * x[1] + t->ty;
    double cx0 = t->c * y[0], cx1 = t->c * y[1], dy0 = t->d * y[0], dy1 = t->d * y[1];
    out[0] = (sc_vertex){(float)(x0 + cx0), (float)(y0 + dy0), color, u[0], v[0]};
    out[1] = (sc_vertex){(float)(x1 + cx0), (float)(y1 + dy0), color, u[1], v[0]};
    out[2] = (sc_vertex){(float)(x1 + cx1), (float)(y1 + dy1), color, u[1], v[1]};
    out[3] = (sc_vertex){(float)(x0 + cx1), (float)(y0 + dy1), color, u[0], v[1]};
}

/* Stays half a texel within the apron, where filtering reads no stranger's texels. */
static inline void map_texels(float out[2], const double at[2], double start, double length, double base, double per) {
    double low = start - (SC_APRON - 0.5), high = start + length + (SC_APRON - 0.5);
    out[0] = (float)(base + per * SC_MAX(at[0], low));
    out[1] = (float)(base + per * SC_MIN(at[1], high));
}

static inline void put_ring(sc_vertex *out, const sc_affine *t, const double x[2], const double y[2], sc_rect box,
                            const sc_skin *skin, sc_color color) {
    float u[2], v[2];
    map_texels(u, x, box.x, box.width, skin->u, skin->per_x);
    map_texels(v, y, box.y, box.height, skin->v, skin->per_y);
    put_corners(out, t, x, y, u, v, color);
}

/* The middle, then the four sides between the inner and outer corners. A side that is not smooth has no area. */
static const uint32_t quad_indices[] = {0, 1, 2, 0, 2, 3, 0, 4, 5, 0, 5, 1, 1, 5, 6,
                                        1, 6, 2, 2, 6, 7, 2, 7, 3, 3, 7, 4, 3, 4, 0};
enum { SHARP_INDICES = 6, SMOOTH_INDICES = SC_COUNT(quad_indices) };

static inline void add_sharp(sc_batch *batch, const sc_affine *t, sc_rect box, const sc_skin *skin, sc_color color,
                             sc_bounds bounds) {
    sc_figure figure = sc_batch_open(batch, skin->texture, 4, SHARP_INDICES);
    double x[2] = {box.x, box.x + box.width}, y[2] = {box.y, box.y + box.height};
    float u[2] = {(float)(skin->u + skin->per_x * x[0]), (float)(skin->u + skin->per_x * x[1])};
    float v[2] = {(float)(skin->v + skin->per_y * y[0]), (float)(skin->v + skin->per_y * y[1])};
    put_corners(figure.vertices, t, x, y, u, v, color);
    for (size_t i = 0; i < SHARP_INDICES; i++) figure.indices[i] = figure.first + quad_indices[i];
    sc_batch_close(batch, 4, SHARP_INDICES, bounds);
}

static inline void add_smooth(sc_batch *batch, const sc_affine *t, sc_rect box, const sc_skin *skin, sc_color color,
                              unsigned smooth, sc_bounds bounds) {
    double area = fabs(t->a * t->d - t->b * t->c);
    if (!(area > 0)) return;
    double per_area = 1 / area;
    extent x =
        extent_of(box.x, box.width, sqrt(t->c * t->c + t->d * t->d) * per_area, smooth & SC_LOW_X, smooth & SC_HIGH_X);
    extent y =
        extent_of(box.y, box.height, sqrt(t->a * t->a + t->b * t->b) * per_area, smooth & SC_LOW_Y, smooth & SC_HIGH_Y);
    if (x.peak * y.peak < 1) color = sc_color_fade(color, (float)(x.peak * y.peak));
    if (!color.a) return;
    sc_figure figure = sc_batch_open(batch, skin->texture, 8, SMOOTH_INDICES);
    put_ring(figure.vertices, t, x.inner, y.inner, box, skin, color);
    put_ring(figure.vertices + 4, t, x.outer, y.outer, box, skin, (sc_color){0});
    for (size_t i = 0; i < SMOOTH_INDICES; i++) figure.indices[i] = figure.first + quad_indices[i];
    sc_batch_close(batch, 8, SMOOTH_INDICES, bounds);
}

void sc_batch_add_quad(sc_batch *batch, const sc_affine *to_pixels, sc_rect box, const sc_skin *skin, sc_color color,
                       unsigned smooth) {
    sc_bounds bounds = sc_bounds_around(to_pixels, box);
    if (smooth)
        add_smooth(batch, to_pixels, box, skin, color, smooth, bounds);
    else
        add_sharp(batch, to_pixels, box, skin, color, bounds);
}
