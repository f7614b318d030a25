#include "client/view/draw/canvas.h"

#include <assert.h>
#include <math.h>

#include "client/view/draw/tree.h"
#include "client/view/draw/vector_pose.h"

/* The pose of a vector picture is kept for at least this many frames out of sight, in case it comes back. */
enum { POSE_FRAMES = 256 };

struct sc_canvas {
    sc_draw_batch batch;
    sc_atlas atlas;
    sc_sprites sprites;
    sc_tree_walk walk;
    sc_clip pane_clip;
    sc_pose_list poses[SC_MAX_PANES];
    sc_draw_context context;
};

sc_affine sc_display_turn(sc_display d) {
    switch (d.rotate) {
    case 90: return (sc_affine){0, 1, -1, 0, d.width, 0};
    case 180: return (sc_affine){-1, 0, 0, -1, d.width, d.height};
    case 270: return (sc_affine){0, -1, 1, 0, 0, d.height};
    default: return SC_IDENTITY;
    }
}

sc_canvas *sc_canvas_create(sc_device *device, sc_image_source images) {
    sc_canvas *canvas = SC_NEW(sc_canvas);
    canvas->batch.device = device;
    canvas->sprites.atlas = &canvas->atlas;
    canvas->sprites.images = images;
    canvas->context = (sc_draw_context){.atlas = &canvas->atlas, .sprites = &canvas->sprites};
    canvas->walk.context = &canvas->context;
    sc_atlas_init(&canvas->atlas, &canvas->batch);
    return canvas;
}

void sc_canvas_destroy(sc_canvas *canvas) {
    if (!canvas) return;
    sc_atlas_empty(&canvas->atlas);
    sc_batch_finish(&canvas->batch);
    sc_tree_walk_finish(&canvas->walk);
    sc_vector_poses_forget(&canvas->context, UINT64_MAX);
    for (size_t i = 0; i < SC_MAX_PANES; i++) free(canvas->poses[i].items);
    free(canvas);
}

sc_atlas *sc_canvas_atlas(sc_canvas *canvas) { return &canvas->atlas; }

static sc_rect round_to_pixels(sc_rect r) {
    return (sc_rect){round(r.x), round(r.y), round(r.x + r.width) - round(r.x), round(r.y + r.height) - round(r.y)};
}

static sc_rect frame_of(const sc_pane *pane, sc_display display) {
    sc_rect whole = {0, 0, sc_picture_width(display), sc_picture_height(display)};
    return pane->stretch ? whole : sc_rect_fit(pane->watched.width, pane->watched.height, whole.width, whole.height);
}

static bool has_background(const sc_pane *pane) {
    return pane->table && pane->background && sc_node_table_flag(pane->table, SC_ROOT, SC_FILLED);
}

static sc_color background_of(const sc_pane *pane) {
    return sc_drawn_color(&(sc_drawn_node){.table = pane->table, .slot = SC_ROOT, .opacity = 1}, SC_RED);
}

static void paint_pane(sc_canvas *canvas, sc_display display, const sc_pane *pane, bool background) {
    sc_rect watched = pane->watched;
    if (!pane->table || !(watched.width > 0 && watched.height > 0)) return;
    sc_affine turn = sc_display_turn(display);
    sc_rect frame = frame_of(pane, display);
    sc_clip_init(&canvas->pane_clip, (sc_rect){0, 0, display.width, display.height});
    if (!sc_clip_narrow(&canvas->pane_clip, turn, round_to_pixels(frame))) return;
    canvas->batch.clip = &canvas->pane_clip;
    sc_batch_set_operator(&canvas->batch, SC_OP_OVER);
    sc_uv_rect white = background ? sc_atlas_white(&canvas->atlas) : (sc_uv_rect){0};
    if (white.texture) sc_batch_add_quad(&canvas->batch, &turn, round_to_pixels(frame), &white, background_of(pane), 0);
    double x = frame.width / watched.width, y = frame.height / watched.height;
    sc_affine to_picture = {x, 0, 0, -y, frame.x - watched.x * x, frame.y + (watched.y + watched.height) * y};
    canvas->walk.drawn = pane->table->resources[SC_ROLE_SHOWN] ? pane->drawn : NULL;
    sc_tree_paint(&canvas->walk, pane->table, sc_affine_multiply(turn, to_picture), &canvas->pane_clip);
}

static bool fills_display(const sc_pane *pane, sc_display display) {
    sc_rect frame = round_to_pixels(frame_of(pane, display));
    return has_background(pane) && background_of(pane).a == 255 &&
           frame.width * frame.height == (double)display.width * display.height;
}

sc_frame_report sc_canvas_paint(sc_canvas *canvas, sc_display display, bool transparent, const sc_pane *panes,
                                size_t count) {
    sc_draw_batch *batch = &canvas->batch;
    batch->counts = (sc_draw_counts){0};
    if (++canvas->atlas.frame % POSE_FRAMES == 0)
        sc_vector_poses_forget(&canvas->context, canvas->atlas.frame - POSE_FRAMES);
    canvas->context.settled = true;
    sc_layer_pool_fit(&canvas->atlas.layers, batch->device, display.width, display.height);
    /* Clearing is free on a Raspberry Pi's GPU, where blending a whole screen is not. */
    bool cleared = count && fills_display(&panes[0], display);
    batch->device->clear(batch->device, cleared ? background_of(&panes[0]) : (sc_color){.a = transparent ? 0 : 255});
    batch->target.opaque = cleared || !transparent;
    assert(count <= SC_MAX_PANES);
    for (const sc_pane *pane = panes; pane < panes + count; pane++) {
        canvas->context.poses = &canvas->poses[pane - panes];
        paint_pane(canvas, display, pane, has_background(pane) && !(cleared && pane == panes));
    }
    sc_batch_flush(batch);
    return (sc_frame_report){batch->counts, canvas->context.settled};
}
