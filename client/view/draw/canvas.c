#include "client/view/draw/canvas.h"

#include <math.h>

#include "client/view/draw/label.h"
#include "client/view/draw/qr.h"
#include "client/view/draw/shape.h"

/* What a node hands down to its children. */
typedef struct {
    sc_affine to_pixels;
    double opacity; /* from 0 to 1 */
    bool clips;
} ancestor;

/* How a label was last drawn. */
typedef struct {
    float zoom_x, zoom_y, x, y;
    uint32_t frame;
} pose;

typedef SC_ARRAY(pose) pose_list;

struct sc_canvas {
    sc_draw_batch batch;
    sc_atlas atlas;
    sc_sprites sprites;
    SC_ARRAY(ancestor) ancestors;
    SC_ARRAY(sc_clip) clips;
    pose_list poses[SC_MAX_PANES]; /* by slot */
    size_t pane;
    bool settled;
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

/* ---- One node's own picture. */

static inline uint8_t level(const sc_node_table *table, uint32_t slot, sc_channel channel, double opacity) {
    return (uint8_t)(sc_clamp(sc_node_table_get(table, slot, channel), 0, 255) * opacity + 0.5);
}

/* `red` is the first of three channels. */
static inline sc_color color_of(const sc_node_table *table, uint32_t slot, sc_channel red, double opacity) {
    uint8_t alpha = (uint8_t)(255 * opacity + 0.5);
    if (!table->values[red] && !table->values[red + 1] && !table->values[red + 2])
        return (sc_color){alpha, alpha, alpha, alpha};
    return (sc_color){level(table, slot, red, opacity), level(table, slot, red + 1, opacity),
                      level(table, slot, red + 2, opacity), alpha};
}

static inline sc_rect box_of(const sc_node_table *table, uint32_t slot) {
    return (sc_rect){0, 0, sc_node_table_get(table, slot, SC_WIDTH), sc_node_table_get(table, slot, SC_HEIGHT)};
}

static sc_affine flip(const sc_affine *t, uint8_t flags, sc_rect box) {
    bool x = flags & SC_FLIP_X, y = flags & SC_FLIP_Y;
    return sc_affine_multiply(*t, (sc_affine){x ? -1 : 1, 0, 0, y ? -1 : 1, x ? box.width : 0, y ? box.height : 0});
}

static inline sc_resource *content_of(const sc_node_table *table, uint32_t slot, sc_resource_type type) {
    sc_resource *content = sc_node_table_content(table, slot);
    return content && content->type == type ? content : NULL;
}

static void paint_shape(sc_canvas *canvas, const sc_node_table *table, uint32_t slot, const ancestor *node,
                        sc_rect box) {
    sc_shape shape = {.width = box.width,
                      .height = box.height,
                      .ellipse = table->slots[slot].kind == SC_KIND_CIRCLE,
                      .corner_radius = sc_node_table_get(table, slot, SC_CORNER_RADIUS),
                      .stroke = sc_node_table_get(table, slot, SC_STROKE)};
    if (sc_node_table_flag(table, slot, SC_FILLED)) shape.fill = color_of(table, slot, SC_RED, node->opacity);
    if (shape.stroke > 0) shape.stroke_color = color_of(table, slot, SC_STROKE_RED, node->opacity);
    sc_shape_draw(&canvas->atlas, &node->to_pixels, &shape);
}

static sc_label_motion track_label(sc_canvas *canvas, uint32_t slot, const sc_affine *t, double size) {
    pose_list *poses = &canvas->poses[canvas->pane];
    while (poses->count <= slot) SC_PUSH(*poses, (pose){0});
    pose before = poses->items[slot];
    pose now = {(float)(hypot(t->a, t->b) * size), (float)(hypot(t->c, t->d) * size), (float)t->tx, (float)t->ty,
                (uint32_t)canvas->atlas.frame};
    poses->items[slot] = now;
    if (!before.frame || before.frame + 1 != now.frame) return SC_LABEL_STILL;
    if (before.zoom_x != now.zoom_x || before.zoom_y != now.zoom_y) return SC_LABEL_ZOOMING;
    return before.x != now.x || before.y != now.y ? SC_LABEL_MOVING : SC_LABEL_STILL;
}

static void paint_label(sc_canvas *canvas, uint32_t slot, const sc_affine *t, sc_resource *content, sc_color color) {
    if (!sc_clip_shows(canvas->batch.clip, sc_bounds_around(t, sc_label_ink(content)))) return;
    sc_label_motion motion = track_label(canvas, slot, t, content->text.size);
    if (!sc_label_draw(&canvas->atlas, t, &content->text, color, motion)) canvas->settled = false;
}

static void paint_node(sc_canvas *canvas, const sc_node_table *table, uint32_t slot, const ancestor *node) {
    const sc_slot *info = &table->slots[slot];
    sc_rect box = box_of(table, slot);
    const sc_affine *t = &node->to_pixels;
    if (info->kind != SC_KIND_LABEL && !sc_clip_shows(canvas->batch.clip, sc_bounds_around(t, box))) return;
    sc_affine flipped;
    if (info->flags & (SC_FLIP_X | SC_FLIP_Y)) flipped = flip(t, info->flags, box), t = &flipped;
    sc_resource *content;
    if (info->kind == SC_KIND_RECT || info->kind == SC_KIND_CIRCLE) {
        paint_shape(canvas, table, slot, node, box);
    } else if (info->kind == SC_KIND_SPRITE && (content = content_of(table, slot, SC_RESOURCE_FRAME_LIST))) {
        const sc_frame_list *frame_list = &content->frame_list;
        sc_sprite sprite = {
            &frame_list->pictures[info->frame < frame_list->count ? info->frame : info->frame % frame_list->count],
            frame_list->fit, box.width, box.height, color_of(table, slot, SC_RED, node->opacity)};
        sc_sprite_draw(&canvas->sprites, t, &sprite);
    } else if (info->kind == SC_KIND_LABEL && (content = content_of(table, slot, SC_RESOURCE_TEXT))) {
        paint_label(canvas, slot, t, content, color_of(table, slot, SC_RED, node->opacity));
    } else if (info->kind == SC_KIND_QR && (content = content_of(table, slot, SC_RESOURCE_QR))) {
        sc_color white = sc_color_fade((sc_color){255, 255, 255, 255}, (float)node->opacity);
        sc_qr_draw(&canvas->atlas, t, content, box.width, box.height, white);
    }
}

/* ---- The tree. */

static void pop_clip(sc_canvas *canvas) { canvas->batch.clip = &canvas->clips.items[--canvas->clips.count - 1]; }

static bool push_clip(sc_canvas *canvas, sc_affine to_pixels, sc_rect box) {
    SC_RESERVE(canvas->clips, canvas->clips.count + 1);
    sc_clip *clip = &canvas->clips.items[canvas->clips.count++];
    *clip = clip[-1];
    canvas->batch.clip = clip;
    if (sc_clip_narrow(clip, to_pixels, box)) return true;
    pop_clip(canvas);
    return false;
}

/* False if nothing of the node's subtree can show. */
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

static void paint_self(sc_canvas *canvas, const sc_node_table *table, uint32_t slot) {
    const ancestor *node = &canvas->ancestors.items[canvas->ancestors.count - 1];
    /* Only a label can reach outside its box. Cutting any other picture along its own edge would fade that twice. */
    bool spared = node->clips && table->slots[slot].kind != SC_KIND_LABEL;
    canvas->batch.clip -= spared;
    paint_node(canvas, table, slot, node);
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
}

/* ---- Panes. */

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

static sc_color background_of(const sc_pane *pane) { return color_of(pane->table, SC_ROOT, SC_RED, 1); }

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
    canvas->settled = true;
    SC_RESERVE(canvas->clips, 1);
    canvas->clips.count = 1;
    sc_clip_init(canvas->clips.items, display.width, display.height);
    /* Clearing is free on a Raspberry Pi's GPU, where blending a whole screen is not. */
    bool cleared = count && fills_display(&panes[0], display);
    batch->device->clear(batch->device, cleared ? background_of(&panes[0]) : (sc_color){.a = transparent ? 0 : 255});
    for (canvas->pane = 0; canvas->pane < SC_MIN(count, SC_MAX_PANES); canvas->pane++) {
        const sc_pane *pane = &panes[canvas->pane];
        paint_pane(canvas, display, pane, has_background(pane) && !(cleared && pane == panes));
    }
    sc_batch_flush(batch);
    return (sc_frame_report){batch->counts, canvas->settled};
}
