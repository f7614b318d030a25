/* A layer is a part of the picture that is drawn on a render target first, and then put on what lies beneath as one
 * quad. Masks and `flatten` need layers. The targets are kept for reuse, and their number and sizes are bounded. */
#pragma once

#include "client/view/draw/batch.h"

/* Each of the four masks that may nest needs two layers: one for its subtree and one for itself. */
enum { SC_MAX_LAYERS = 8 };

typedef struct {
    void *texture; /* The texture is NULL until a layer needs it. */
    int width, height;
    bool used; /* A layer has used the target since the last sweep. */
} sc_target;

/* All zeros is a pool with no targets. */
typedef struct {
    sc_target targets[SC_MAX_LAYERS][2]; /* Each depth of nesting has a small target and a large one. */
    int depth;                           /* This many layers are open. */
    int tile_width, tile_height;         /* No layer is larger. A larger picture is drawn as several layers. */
} sc_layer_pool;

/* An open layer remembers what the batch was drawing on before. */
typedef struct {
    sc_rect area;
    const sc_target *target;
    sc_batch_target beneath;
} sc_open_layer;

/* Chooses the size of the tiles for a display. */
void sc_layer_pool_fit(sc_layer_pool *pool, sc_device *device, int width, int height);
/* Frees every target or, unless `all` is set, those that no layer has used since the last sweep. */
void sc_layer_pool_sweep(sc_layer_pool *pool, sc_device *device, bool all);
size_t sc_layer_pool_bytes(const sc_layer_pool *pool);

/* Sends the batch to a transparent target that stands for `area`, which is whole pixels of the display and no larger
 * than a tile. Returns false if there is no target to be had. */
bool sc_layer_open(sc_layer_pool *pool, sc_draw_batch *batch, sc_rect area, sc_open_layer *layer);
/* Puts the layer on what lies beneath, within the batch's clip. */
void sc_layer_close(sc_layer_pool *pool, sc_draw_batch *batch, const sc_open_layer *layer, sc_operator op,
                    double opacity);
