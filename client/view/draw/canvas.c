#include "client/view/draw/canvas.h"

#include <assert.h>
#include <math.h>

/* An ancestor holds what a node hands down to its children. */
typedef struct {
    sc_affine to_pixels;
    double opacity; /* The opacity is from 0 to 1. */
    bool clips;
} ancestor;

struct sc_canvas {
    sc_draw_batch batch;
    sc_atlas atlas;
    sc_sprites sprites;
    SC_ARRAY(ancestor) ancestors;
    SC_ARRAY(sc_clip) clips;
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
    sc_atlas_init(&canvas->atlas, &canvas->batch);
    return canvas;
}

void sc_canvas_destroy(sc_canvas *canvas) {
    if (!canvas) return;
    sc_atlas_empty(&canvas->atlas);
    sc_batch_finish(&canvas->batch);
    free(canvas->ancestors.items);
    free(canvas->clips.items);
    for (size_t i = 0; i < SC_MAX_PANES; i++) free(canvas->poses[i].items);
    free(canvas);
}

sc_atlas *sc_canvas_atlas(sc_canvas *canvas) { return &canvas->atlas; }

/* ---- These functions walk the tree. */

static inline sc_rect box_of(const sc_node_table *table, uint32_t slot) {
    return (sc_rect){0, 0, sc_node_table_get(table, slot, SC_WIDTH), sc_node_table_get(table, slot, SC_HEIGHT)};
}

static sc_affine flip(const sc_affine *t, uint8_t flags, sc_rect box) {
    bool x = flags & SC_FLIP_X, y = flags & SC_FLIP_Y;
    return sc_affine_multiply(*t, (sc_affine){x ? -1 : 1, 0, 0, y ? -1 : 1, x ? box.width : 0, y ? box.height : 0});
}

static void pop_clip(sc_canvas *canvas) {
    assert(canvas->clips.count > 1); /* The first clip is the display's, and stays. */
    canvas->batch.clip = &canvas->clips.items[--canvas->clips.count - 1];
}

static bool push_clip(sc_canvas *canvas, sc_affine to_pixels, sc_rect box) {
    SC_RESERVE(canvas->clips, canvas->clips.count + 1);
    sc_clip *clip = &canvas->clips.items[canvas->clips.count++];
    *clip = clip[-1];
    canvas->batch.clip = clip;
    if (sc_clip_narrow(clip, to_pixels, box)) return true;
    pop_clip(canvas);
    return false;
}

/* Returns false if nothing of the node's subtree can show. */
static bool enter(sc_canvas *canvas, const sc_node_table *table, uint32_t slot) {
    SC_RESERVE(canvas->ancestors, canvas->ancestors.count + 1);
    ancestor *node = &canvas->ancestors.items[canvas->ancestors.count];
    const ancestor *parent = node - 1;
    node->opacity = parent->opacity * sc_clamp(sc_node_table_get(table, slot, SC_OPACITY), 0, 255) * (1.0 / 255);
    if (node->opacity < 0.5 / 255) return false;
    node->to_pixels = sc_affine_multiply(parent->to_pixels, sc_node_table_local(table, slot));
    node->clips = sc_node_table_flag(table, slot, SC_CLIP);
    if (node->clips && !push_clip(canvas, node->to_pixels, box_of(table, slot))) return false;
    canvas->ancestors.count++;
    return true;
}

/* Draws a node's own picture, without its children. */
static void paint_self(sc_canvas *canvas, const sc_node_table *table, uint32_t slot) {
    const sc_slot *info = &table->slots[slot];
    if (info->kind >= SC_KIND_COUNT || !sc_kind_drawings[info->kind].paint) return;
    const sc_kind_drawing *drawing = &sc_kind_drawings[info->kind];
    const ancestor *self = &canvas->ancestors.items[canvas->ancestors.count - 1];
    sc_rect box = box_of(table, slot);
    if (!drawing->overflows && !sc_clip_shows(canvas->batch.clip, sc_bounds_around(&self->to_pixels, box))) return;
    sc_drawn_node node = {table, slot, &self->to_pixels, box.width, box.height, self->opacity};
    sc_affine flipped;
    if (info->flags & (SC_FLIP_X | SC_FLIP_Y)) {
        flipped = flip(node.to_pixels, info->flags, box);
        node.to_pixels = &flipped;
    }
    /* A picture that stays in its box is spared the node's own clip, which would fade its edge a second time. */
    bool spared = self->clips && !drawing->overflows;
    canvas->batch.clip -= spared;
    drawing->paint(&canvas->context, &node);
    canvas->batch.clip += spared;
}

static void leave(sc_canvas *canvas) {
    if (canvas->ancestors.items[--canvas->ancestors.count].clips) pop_clip(canvas);
}

static void paint_tree(sc_canvas *canvas, sc_node_table *table, sc_affine to_pixels) {
    canvas->ancestors.count = 0;
    SC_PUSH(canvas->ancestors, (ancestor){to_pixels, 1, false});
    for (sc_painter walk = {0}; sc_node_table_paint_next(table, &walk);) {
        if (walk.step == SC_PAINT_ENTER && !enter(canvas, table, walk.slot)) {
            walk.step = SC_PAINT_LEAVE;
            continue;
        }
        /* Most nodes are leaves, and take all three steps in one turn. */
        bool leaf = !table->slots[walk.slot].first_child;
        if (leaf || walk.step == SC_PAINT_SELF) paint_self(canvas, table, walk.slot);
        if (leaf) walk.step = SC_PAINT_LEAVE;
        if (walk.step == SC_PAINT_LEAVE) leave(canvas);
    }
    assert(canvas->ancestors.count == 1);
}

/* ---- These functions place panes on the display. */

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
    if (!push_clip(canvas, turn, round_to_pixels(frame))) return;
    sc_uv_rect white = background ? sc_atlas_white(&canvas->atlas) : (sc_uv_rect){0};
    if (white.texture) sc_batch_add_quad(&canvas->batch, &turn, round_to_pixels(frame), &white, background_of(pane), 0);
    double x = frame.width / watched.width, y = frame.height / watched.height;
    sc_affine to_picture = {x, 0, 0, -y, frame.x - watched.x * x, frame.y + (watched.y + watched.height) * y};
    paint_tree(canvas, pane->table, sc_affine_multiply(turn, to_picture));
    pop_clip(canvas);
}

static bool fills_display(const sc_pane *pane, sc_display display) {
    sc_rect frame = round_to_pixels(frame_of(pane, display));
    return has_background(pane) && frame.width * frame.height == (double)display.width * display.height;
}

sc_frame_report sc_canvas_paint(sc_canvas *canvas, sc_display display, bool transparent, const sc_pane *panes,
                                size_t count) {
    sc_draw_batch *batch = &canvas->batch;
    batch->counts = (sc_draw_counts){0};
    canvas->atlas.frame++;
    canvas->context.settled = true;
    SC_RESERVE(canvas->clips, 1);
    canvas->clips.count = 1;
    sc_clip_init(canvas->clips.items, display.width, display.height);
    /* Clearing is free on a Raspberry Pi's GPU, where blending a whole screen is not. */
    bool cleared = count && fills_display(&panes[0], display);
    batch->device->clear(batch->device, cleared ? background_of(&panes[0]) : (sc_color){.a = transparent ? 0 : 255});
    assert(count <= SC_MAX_PANES);
    for (const sc_pane *pane = panes; pane < panes + count; pane++) {
        canvas->context.poses = &canvas->poses[pane - panes];
        paint_pane(canvas, display, pane, has_background(pane) && !(cleared && pane == panes));
    }
    sc_batch_flush(batch);
    return (sc_frame_report){batch->counts, canvas->context.settled};
}
