#include "client/view/draw/tree.h"

#include <assert.h>

_Static_assert((int)SC_BLEND_NORMAL == SC_OP_OVER && (int)SC_BLEND_ADD == SC_OP_ADD &&
                   (int)SC_BLEND_MULTIPLY == SC_OP_MULTIPLY && (int)SC_BLEND_SCREEN == SC_OP_SCREEN,
               "a blend mode is used as an operator");

static void paint_subtree(sc_tree_walk *walk, uint32_t top, sc_ancestor self);

void sc_tree_walk_finish(sc_tree_walk *walk) {
    free(walk->ancestors.items);
    free(walk->clips.items);
}

static inline sc_draw_batch *batch_of(const sc_tree_walk *walk) { return walk->context->atlas->batch; }
static inline sc_ancestor *innermost(sc_tree_walk *walk) { return &walk->ancestors.items[walk->ancestors.count - 1]; }

/* Works out what a node hands down. Returns false if the node is too faint to show. */
static bool inherit(const sc_node_table *table, uint32_t slot, const sc_ancestor *parent, sc_ancestor *self) {
    self->opacity = parent->opacity * sc_clamp(sc_node_table_get(table, slot, SC_OPACITY), 0, 255) * (1.0 / 255);
    if (self->opacity < 0.5 / 255) return false;
    self->to_pixels = sc_affine_multiply(parent->to_pixels, sc_node_table_local(table, slot));
    self->clips = sc_node_table_flag(table, slot, SC_CLIP);
    uint8_t blend = sc_node_table_style(table, slot)->blend;
    self->op = blend ? (sc_operator)blend : parent->op;
    return true;
}

/* ---- These functions keep the stack of clips. */

static sc_clip *push_clip(sc_tree_walk *walk) {
    SC_RESERVE(walk->clips, walk->clips.count + 1);
    sc_clip *clip = &walk->clips.items[walk->clips.count++];
    batch_of(walk)->clip = clip;
    return clip;
}

static void pop_clip(sc_tree_walk *walk) {
    assert(walk->clips.count > 1); /* The first clip is the pane's, and stays. */
    batch_of(walk)->clip = &walk->clips.items[--walk->clips.count - 1];
}

/* Pushes the clip of a node's box. Returns false, with the stack as it was, if nothing is left of it. */
static bool push_box_clip(sc_tree_walk *walk, uint32_t slot, const sc_affine *to_pixels) {
    sc_clip *clip = push_clip(walk);
    *clip = clip[-1];
    if (sc_clip_narrow(clip, *to_pixels, sc_node_table_box(walk->table, slot))) return true;
    pop_clip(walk);
    return false;
}

/* ---- These functions draw one node's own picture, without its children. */

/* Returns the drawing of the node's kind, or NULL for a group. `flipped` is room for the node's transform. */
static inline const sc_kind_drawing *describe(const sc_node_table *table, uint32_t slot, const sc_ancestor *self,
                                              sc_drawn_node *node, sc_affine *flipped) {
    const sc_slot *info = &table->slots[slot];
    if (info->kind >= SC_KIND_COUNT || !sc_kind_drawings[info->kind].paint) return NULL;
    sc_rect box = sc_node_table_box(table, slot);
    *node = (sc_drawn_node){table, slot, &self->to_pixels, box.width, box.height, self->opacity};
    if (info->flags & (SC_FLIP_X | SC_FLIP_Y)) {
        bool x = info->flags & SC_FLIP_X, y = info->flags & SC_FLIP_Y;
        *flipped = sc_affine_multiply(self->to_pixels,
                                      (sc_affine){x ? -1 : 1, 0, 0, y ? -1 : 1, x * box.width, y * box.height});
        node->to_pixels = flipped;
    }
    return &sc_kind_drawings[info->kind];
}

static __attribute__((noinline)) sc_rect ink_and_shadow(const sc_kind_drawing *drawing, const sc_drawn_node *node) {
    sc_rect ink = drawing->ink ? drawing->ink(node) : (sc_rect){0, 0, node->width, node->height};
    const sc_shadow *shadow = &sc_drawn_style(node)->shadow;
    sc_rect cast = {ink.x + shadow->x, ink.y + shadow->y, ink.width, ink.height};
    return shadow->color ? sc_rect_union(ink, sc_rect_grow(cast, SC_SHADOW_REACH * shadow->blur)) : ink;
}

/* Returns the bounds, in pixels, of a node's picture and its shadow. */
static sc_bounds bounds_of(const sc_kind_drawing *drawing, const sc_drawn_node *node) {
    if (drawing->ink || sc_drawn_style(node)->shadow.color)
        return sc_bounds_around(node->to_pixels, ink_and_shadow(drawing, node));
    return sc_bounds_around(node->to_pixels, (sc_rect){0, 0, node->width, node->height});
}

static inline void paint_self(sc_tree_walk *walk, uint32_t slot) {
    sc_draw_batch *batch = batch_of(walk);
    const sc_ancestor *self = innermost(walk);
    sc_drawn_node node;
    sc_affine flipped;
    const sc_kind_drawing *drawing = describe(walk->table, slot, self, &node, &flipped);
    if (!drawing) return;
    /* A picture that stays in its box is spared the node's own clip, which would fade its edge a second time and hide
     * its shadow. */
    bool spared = self->clips && !drawing->ink;
    batch->clip -= spared;
    if (sc_clip_shows(batch->clip, bounds_of(drawing, &node))) {
        sc_batch_set_operator(batch, self->op);
        drawing->paint(walk->context, &node);
        if (walk->drawn) SC_PUSH(*walk->drawn, slot);
    }
    batch->clip += spared;
}

/* ---- These functions draw masked and flattened subtrees. */

typedef struct {
    sc_rect area; /* The area is the whole pixels, within the clip, that the subtree may touch. */
    bool blends;  /* Some node of the subtree has a blend mode. */
} subtree_extent;

static subtree_extent measure(sc_tree_walk *walk, uint32_t top, sc_ancestor self) {
    const sc_clip *clip = batch_of(walk)->clip;
    sc_bounds all = {INFINITY, INFINITY, -INFINITY, -INFINITY};
    bool blends = false;
    size_t base = walk->ancestors.count;
    SC_PUSH(walk->ancestors, self);
    for (sc_painter at = {top, SC_PAINT_ENTER, 0}; walk->ancestors.count > base;) {
        sc_node_table_paint_next(walk->table, &at);
        if (at.step == SC_PAINT_ENTER) {
            if (inherit(walk->table, at.slot, innermost(walk), &self))
                SC_PUSH(walk->ancestors, self);
            else
                at.step = SC_PAINT_LEAVE;
        } else if (at.step == SC_PAINT_LEAVE) {
            walk->ancestors.count--;
        } else {
            sc_drawn_node node;
            sc_affine flipped;
            const sc_kind_drawing *drawing = describe(walk->table, at.slot, innermost(walk), &node, &flipped);
            sc_bounds b = drawing ? bounds_of(drawing, &node) : all;
            if (!drawing || !sc_clip_shows(clip, b)) continue;
            all = (sc_bounds){fmin(all.left, b.left), fmin(all.top, b.top), fmax(all.right, b.right),
                              fmax(all.bottom, b.bottom)};
            blends |= innermost(walk)->op != SC_OP_OVER;
        }
    }
    if (!(all.left < all.right)) return (subtree_extent){0};
    return (subtree_extent){sc_rect_round_out(sc_rect_intersect(sc_bounds_rect(all), sc_bounds_rect(clip->bounds))),
                            blends};
}

/* Opens a layer, and confines drawing to it. */
static bool open_layer(sc_tree_walk *walk, sc_rect area, sc_open_layer *layer) {
    if (!sc_layer_open(&walk->context->atlas->layers, batch_of(walk), area, layer)) return false;
    sc_clip_init(push_clip(walk), area);
    return true;
}

static void close_layer(sc_tree_walk *walk, const sc_open_layer *layer, sc_operator op, double opacity) {
    pop_clip(walk);
    sc_layer_close(&walk->context->atlas->layers, batch_of(walk), layer, op, opacity);
}

/* Paints a masked or flattened subtree. Returns false if it is to be painted as a plain group instead, because that
 * gives the same picture or because no more layers can nest. */
static __attribute__((noinline)) bool paint_in_layers(sc_tree_walk *walk, uint32_t slot, sc_ancestor self) {
    const sc_layer_pool *pool = &walk->context->atlas->layers;
    uint32_t mask = sc_node_table_mask(walk->table, slot);
    bool masked = mask != SC_NO_SLOT;
    if (pool->depth + 1 + masked > SC_MAX_LAYERS || !(masked || sc_node_table_flag(walk->table, slot, SC_FLATTEN)))
        return false;
    sc_ancestor inside = {self.to_pixels, 1, SC_OP_OVER, self.clips}, mask_self = inside;
    if (masked && !inherit(walk->table, mask, &inside, &mask_self)) return true;
    mask_self.op = SC_OP_OVER;
    subtree_extent extent = masked ? measure(walk, mask, mask_self) : measure(walk, slot, inside);
    if (sc_rect_is_empty(extent.area)) return true;
    if (!masked && !extent.blends && self.op == SC_OP_OVER && self.opacity > 254.5 / 255) return false;

    for (int y = 0; y < extent.area.height; y += pool->tile_height)
        for (int x = 0; x < extent.area.width; x += pool->tile_width) {
            sc_rect tile = sc_rect_intersect(
                extent.area, (sc_rect){extent.area.x + x, extent.area.y + y, pool->tile_width, pool->tile_height});
            sc_open_layer layer, mask_layer;
            if (!open_layer(walk, tile, &layer)) return x || y;
            paint_subtree(walk, slot, inside);
            if (masked && open_layer(walk, tile, &mask_layer)) {
                if (!sc_node_table_flag(walk->table, mask, SC_MASKED | SC_FLATTEN) ||
                    !paint_in_layers(walk, mask, mask_self))
                    paint_subtree(walk, mask, mask_self);
                close_layer(walk, &mask_layer, SC_OP_MASK, 1);
            }
            close_layer(walk, &layer, self.op, self.opacity);
        }
    return true;
}

/* ---- These functions walk the tree. */

/* Pushes a node on the stacks. Returns false if its subtree needs no walking: it cannot show, or is painted already. */
static bool enter(sc_tree_walk *walk, uint32_t slot) {
    size_t depth = walk->ancestors.count;
    SC_RESERVE(walk->ancestors, depth + 1);
    sc_ancestor *self = &walk->ancestors.items[depth];
    if (!inherit(walk->table, slot, self - 1, self)) return false;
    if (sc_node_table_flag(walk->table, slot, SC_MASKED | SC_FLATTEN)) {
        sc_ancestor kept = *self; /* Painting the layers uses the stack, and may move it. */
        if (paint_in_layers(walk, slot, kept)) return false;
        self = &walk->ancestors.items[depth];
        *self = kept;
    }
    if (self->clips && !push_box_clip(walk, slot, &self->to_pixels)) return false;
    walk->ancestors.count++;
    return true;
}

static inline void leave(sc_tree_walk *walk) {
    if (walk->ancestors.items[--walk->ancestors.count].clips) pop_clip(walk);
}

/* Paints `top`, whether or not it is visible, and its descendants. The walk recurses only into layers. Its steps are
 * all inlined, because passing each node's transform through memory would cost a tenth of a frame. */
static __attribute__((flatten)) void paint_subtree(sc_tree_walk *walk, uint32_t top, sc_ancestor self) {
    sc_node_table *table = walk->table;
    if (self.clips && !push_box_clip(walk, top, &self.to_pixels)) return;
    size_t base = walk->ancestors.count;
    SC_PUSH(walk->ancestors, self);
    for (sc_painter at = {top, SC_PAINT_ENTER, 0}; walk->ancestors.count > base;) {
        sc_node_table_paint_next(table, &at);
        if (at.step == SC_PAINT_ENTER && !enter(walk, at.slot)) {
            at.step = SC_PAINT_LEAVE;
            continue;
        }
        /* Most nodes are leaves, and take all three steps in one iteration. */
        bool leaf = !table->slots[at.slot].first_child;
        if (leaf || at.step == SC_PAINT_SELF) paint_self(walk, at.slot);
        if (leaf) at.step = SC_PAINT_LEAVE;
        if (at.step == SC_PAINT_LEAVE) leave(walk);
    }
}

void sc_tree_paint(sc_tree_walk *walk, sc_node_table *table, sc_affine to_pixels, const sc_clip *clip) {
    sc_ancestor root;
    if (!sc_node_table_flag(table, SC_ROOT, SC_VISIBLE) ||
        !inherit(table, SC_ROOT, &(sc_ancestor){.to_pixels = to_pixels, .opacity = 1}, &root))
        return;
    walk->table = table;
    walk->clips.count = 0;
    *push_clip(walk) = *clip;
    if (!paint_in_layers(walk, SC_ROOT, root)) paint_subtree(walk, SC_ROOT, root);
    assert(walk->ancestors.count == 0 && walk->clips.count == 1);
}
