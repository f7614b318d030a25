/* A batch gathers triangles, and hands them to the device in one call for each change of texture. */
#pragma once

#include "client/view/draw/clip.h"
#include "shared/memory.h"

typedef struct {
    size_t draw_calls, vertices, triangles;
} sc_draw_counts;

/* A batch draws on the display or on a render target. Its vertices are in the display's pixels either way. */
typedef struct {
    void *texture; /* The texture is NULL for the display. */
    float x, y;    /* The target's top left corner stands for this pixel of the display. */
    bool opaque;   /* Every pixel of the target is known to be opaque. */
} sc_batch_target;

typedef struct sc_cutout sc_cutout;

typedef struct {
    sc_device *device;
    sc_batch_target target;
    const sc_clip *clip;
    const sc_cutout *cutout; /* Whoever sets a cutout (outline.h) sets this back to NULL after its quads. */
    bool nearest;            /* Whoever sets this, to draw without filtering, clears it after its quads. */
    void *texture;           /* The triangles that are gathered have this texture, operator and filter. */
    sc_operator op;
    bool gathered_nearest;
    SC_ARRAY(sc_vertex) vertices;
    SC_ARRAY(uint32_t) indices;
    SC_ARRAY(sc_vertex) uncut; /* Triangles wait here while the clip cuts them. */
    sc_draw_counts counts;     /* These count what the device has been given. */
} sc_draw_batch;

void sc_batch_finish(sc_draw_batch *batch);
void sc_batch_flush(sc_draw_batch *batch);

/* Sets the operator for the next node. Multiplying takes two passes on a target that is not opaque, and then each node
 * needs both before the next is drawn. */
static inline void sc_batch_set_operator(sc_draw_batch *batch, sc_operator op) {
    if (op != batch->op || (op == SC_OP_MULTIPLY && !batch->target.opaque)) sc_batch_flush(batch);
    batch->op = op;
}

/* A span is room in the batch for one mesh, which the caller fills. Its indices count from `first`. */
typedef struct {
    sc_vertex *vertices;
    uint32_t *indices;
    uint32_t first;
} sc_batch_span;

static inline sc_batch_span sc_batch_open(sc_draw_batch *batch, void *texture, size_t vertices, size_t indices) {
    if (texture != batch->texture || batch->nearest != batch->gathered_nearest) {
        sc_batch_flush(batch);
        batch->texture = texture;
        batch->gathered_nearest = batch->nearest;
    }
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
