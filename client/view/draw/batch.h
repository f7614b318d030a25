/* A batch gathers triangles, and hands them to the device in one call for each change of texture. */
#pragma once

#include "client/view/draw/clip.h"
#include "shared/memory.h"

typedef struct {
    size_t draw_calls, vertices, triangles;
} sc_draw_counts;

typedef struct {
    sc_device *device;
    const sc_clip *clip;
    void *texture;
    SC_ARRAY(sc_vertex) vertices;
    SC_ARRAY(uint32_t) indices;
    SC_ARRAY(sc_vertex) uncut; /* Triangles wait here while the clip cuts them. */
    sc_draw_counts counts;     /* These count what the device has been given. */
} sc_draw_batch;

void sc_batch_finish(sc_draw_batch *batch);
void sc_batch_flush(sc_draw_batch *batch);

/* A span is room in the batch for one mesh, which the caller fills. Its indices count from `first`. */
typedef struct {
    sc_vertex *vertices;
    uint32_t *indices;
    uint32_t first;
} sc_batch_span;

static inline sc_batch_span sc_batch_open(sc_draw_batch *batch, void *texture, size_t vertices, size_t indices) {
    if (texture != batch->texture) sc_batch_flush(batch);
    batch->texture = texture;
    SC_RESERVE(batch->vertices, batch->vertices.count + vertices);
    SC_RESERVE(batch->indices, batch->indices.count + indices);
    return (sc_batch_span){batch->vertices.items + batch->vertices.count, batch->indices.items + batch->indices.count,
                           (uint32_t)batch->vertices.count};
}

void sc_batch_close_cut(sc_draw_batch *batch, size_t indices);

/* Adds the open span to the batch. If `cut` is set, it adds only what the clip leaves of the span. */
static inline void sc_batch_close(sc_draw_batch *batch, size_t vertices, size_t indices, bool cut) {
    if (cut) {
        sc_batch_close_cut(batch, indices);
        return;
    }
    batch->vertices.count += vertices;
    batch->indices.count += indices;
}

typedef enum { SC_LOW_X = 1, SC_LOW_Y = 2, SC_HIGH_X = 4, SC_HIGH_Y = 8, SC_ALL_SIDES = 15 } sc_sides;

/* The apron is the border of texels, beyond a quad's own, that its fading sides may read. */
enum { SC_APRON = 2 };

/* A UV rectangle locates a box of texels: its point (x, y) is at (u + x per_x, v + y per_y) in the texture. */
typedef struct {
    void *texture;
    double u, v, per_x, per_y;
} sc_uv_rect;

/* The `smooth` sides fade out over one pixel, at any scale and angle; the others meet their neighbours exactly. */
void sc_batch_add_quad(sc_draw_batch *batch, const sc_affine *to_pixels, sc_rect box, const sc_uv_rect *uv,
                       sc_color color, unsigned smooth);
