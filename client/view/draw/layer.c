#include "client/view/draw/layer.h"

#include <assert.h>

/* A large target holds a whole 1080p display. Small layers have targets of their own, because a GPU that renders in
 * tiles, as those of phones and of the Raspberry Pi do, reads and writes all of a target each time that it is used. */
enum { SMALL_SIDE = 512, LARGE_SIDE = 2048, LARGE_PIXELS = 2048 * 1088 };

static void release(sc_target *target, sc_device *device) {
    if (target->texture) device->destroy_texture(device, target->texture);
    *target = (sc_target){0};
}

void sc_layer_pool_fit(sc_layer_pool *pool, sc_device *device, int width, int height) {
    int longest = SC_MIN(device->max_texture, LARGE_SIDE);
    width = SC_MAX(SC_MIN(width, longest), 1);
    height = SC_MAX(SC_MIN(SC_MIN(height, longest), LARGE_PIXELS / width), 1);
    if (width != pool->tile_width || height != pool->tile_height) sc_layer_pool_sweep(pool, device, true);
    pool->tile_width = width;
    pool->tile_height = height;
}

void sc_layer_pool_sweep(sc_layer_pool *pool, sc_device *device, bool all) {
    assert(pool->depth == 0);
    for (int depth = 0; depth < SC_MAX_LAYERS; depth++)
        for (sc_target *target = pool->targets[depth]; target < pool->targets[depth] + 2; target++) {
            if (all || !target->used) release(target, device);
            target->used = false;
        }
}

size_t sc_layer_pool_bytes(const sc_layer_pool *pool) {
    size_t pixels = 0;
    for (int depth = 0; depth < SC_MAX_LAYERS; depth++)
        for (int size = 0; size < 2; size++)
            pixels += (size_t)pool->targets[depth][size].width * pool->targets[depth][size].height;
    return pixels * sizeof(uint32_t);
}

static sc_target *find_target(sc_layer_pool *pool, sc_device *device, sc_rect area) {
    bool large = area.width > SMALL_SIDE || area.height > SMALL_SIDE;
    sc_target *target = &pool->targets[pool->depth][large];
    if (!target->texture) {
        int longest = large ? LARGE_SIDE : SMALL_SIDE;
        int width = SC_MIN(pool->tile_width, longest), height = SC_MIN(pool->tile_height, longest);
        void *texture = device->create_target(device, width, height);
        if (!texture) return NULL;
        *target = (sc_target){.texture = texture, .width = width, .height = height};
    }
    target->used = true;
    return target;
}

bool sc_layer_open(sc_layer_pool *pool, sc_draw_batch *batch, sc_rect area, sc_open_layer *layer) {
    assert(area.width <= pool->tile_width && area.height <= pool->tile_height);
    const sc_target *target = pool->depth < SC_MAX_LAYERS ? find_target(pool, batch->device, area) : NULL;
    if (!target) return false;
    *layer = (sc_open_layer){area, target, batch->target};
    pool->depth++;
    sc_batch_flush(batch);
    batch->target = (sc_batch_target){target->texture, (float)area.x, (float)area.y, .opaque = false};
    batch->device->set_target(batch->device, target->texture, (int)area.width, (int)area.height);
    return true;
}

void sc_layer_close(sc_layer_pool *pool, sc_draw_batch *batch, const sc_open_layer *layer, sc_operator op,
                    double opacity) {
    pool->depth--;
    sc_batch_flush(batch);
    batch->target = layer->beneath;
    batch->device->set_target(batch->device, batch->target.texture, 0, 0);
    double per_x = 1.0 / layer->target->width, per_y = 1.0 / layer->target->height;
    sc_uv_rect uv = {layer->target->texture, -layer->area.x * per_x, -layer->area.y * per_y, per_x, per_y};
    sc_batch_set_operator(batch, op);
    batch->nearest = true;
    sc_batch_add_quad(batch, &SC_IDENTITY, layer->area, &uv, sc_color_fade(SC_WHITE, (float)opacity), 0);
    batch->nearest = false;
    sc_batch_flush(batch); /* The target is then free for the next layer. */
    batch->texture = NULL;
}
