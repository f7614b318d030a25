#include "server/engine/node.h"

#include <assert.h>
#include <string.h>

#include "shared/limits.h"

#define NOTIFY(engine, event, ...)                                                                                     \
    for (size_t observer = 0; observer < (engine)->observers.count; observer++)                                        \
        if ((engine)->observers.items[observer].event)                                                                 \
    (engine)->observers.items[observer].event((engine)->observers.items[observer].context, __VA_ARGS__)

static sc_node *node_at(const sc_engine *engine, const sc_node_table *table, uint32_t slot) {
    return &engine->nodes.items[table->slots[slot].owner];
}

static bool has_room(const sc_engine *engine, sc_error *err) {
    return engine->node_count < SC_MAX_NODES || sc_fail(err, "a scene holds at most %d nodes", SC_MAX_NODES);
}

/* Free entries are chained through `slot`. */
static sc_node_id register_node(sc_engine *engine, sc_stage *stage, uint32_t slot) {
    uint32_t index = engine->first_free_node;
    if (index) {
        engine->first_free_node = engine->nodes.items[index].slot;
    } else {
        index = (uint32_t)engine->nodes.count;
        SC_PUSH(engine->nodes, (sc_node){0});
    }
    sc_node *node = &engine->nodes.items[index];
    *node = (sc_node){.stage = stage, .slot = slot, .generation = node->generation + 1};
    stage->table.slots[slot].owner = index;
    engine->node_count++;
    return (sc_node_id){index, node->generation};
}

static void unregister_node(sc_engine *engine, sc_node_id id) {
    NOTIFY(engine, removing, id);
    sc_node *node = &engine->nodes.items[id.index];
    node->stage = NULL;
    engine->node_count--;
    if (node->generation == UINT32_MAX) return; /* The entry is retired, so that no old handle becomes valid. */
    node->slot = engine->first_free_node;
    engine->first_free_node = id.index;
}

sc_stage *sc_stage_create(sc_engine *engine, double width, double height, sc_error *err) {
    if (engine->stages.count >= SC_MAX_STAGES) {
        sc_error_set(err, "a scene holds at most %d stages, overlays included", SC_MAX_STAGES);
        return NULL;
    }
    if (!has_room(engine, err)) return NULL;
    sc_stage *stage = SC_NEW(sc_stage);
    sc_node_table_init(&stage->table);
    stage->table.changed_tables = &engine->changed;
    sc_node_table_set(&stage->table, SC_ROOT, SC_WIDTH, width);
    sc_node_table_set(&stage->table, SC_ROOT, SC_HEIGHT, height);
    stage->root = register_node(engine, stage, SC_ROOT);
    SC_PUSH(engine->stages, stage);
    return stage;
}

sc_stage *sc_stage_find(const sc_engine *engine, const char *name) {
    for (size_t i = 0; i < engine->stages.count; i++) {
        const char *its_name = sc_node_table_name(&engine->stages.items[i]->table, SC_ROOT);
        if (its_name && !strcmp(its_name, name)) return engine->stages.items[i];
    }
    return NULL;
}

static void destroy_stage(sc_engine *engine, sc_stage *stage) {
    SC_DROP(engine->stages, stage);
    if (stage->table.changed) SC_DROP(engine->changed, &stage->table);
    sc_node_table_finish(&stage->table);
    free(stage);
}

sc_node_id sc_node_create(sc_engine *engine, sc_kind kind, sc_error *err) {
    assert(kind < SC_KIND_COUNT && kind != SC_KIND_STAGE);
    if (!has_room(engine, err)) return SC_NO_NODE;
    return register_node(engine, engine->detached, sc_node_table_make(&engine->detached->table, kind));
}

sc_node_id sc_node_create_internal(sc_engine *engine, sc_node_id parent_id, sc_kind kind) {
    const sc_node parent = *sc_engine_node(engine, parent_id);
    if (!has_room(engine, NULL) || parent.depth >= SC_MAX_DEPTH) return SC_NO_NODE;
    sc_node_id id = register_node(engine, parent.stage, sc_node_table_make(&parent.stage->table, kind));
    sc_node *node = sc_engine_node(engine, id);
    node->flags = SC_NODE_INTERNAL;
    node->depth = parent.depth + 1;
    sc_node_table_place(&parent.stage->table, node->slot, parent.slot, 0);
    return id;
}

/* If the node is a mask, this makes it an ordinary child. */
static void stop_masking(sc_node_table *table, uint32_t slot) {
    if (!sc_node_table_flag(table, slot, SC_MASK)) return;
    sc_node_table_set_flag(table, slot, SC_MASK, false);
    sc_node_table_set_flag(table, table->slots[slot].parent, SC_MASKED, false);
}

/* Frees the slots under `top`, children first, and with `destroy_nodes` their nodes too. */
static void clear_subtree(sc_engine *engine, sc_stage *stage, uint32_t top, bool destroy_nodes) {
    sc_node_table *table = &stage->table;
    for (uint32_t slot = top, parent;; slot = parent) {
        while (table->slots[slot].first_child) slot = table->slots[slot].first_child;
        parent = table->slots[slot].parent;
        if (destroy_nodes) unregister_node(engine, sc_engine_id_at(engine, stage, slot));
        if (slot != SC_ROOT) sc_node_table_remove(table, slot);
        if (slot == top) return;
    }
}

void sc_node_remove(sc_engine *engine, sc_node_id id) {
    const sc_node *node = sc_engine_node(engine, id);
    if (!node || sc_node_id_equal(id, engine->main->root)) return;
    sc_stage *stage = node->stage;
    uint32_t top = node->slot;
    stop_masking(&stage->table, top);
    clear_subtree(engine, stage, top, true);
    if (top == SC_ROOT) destroy_stage(engine, stage);
}

void sc_node_clear(sc_engine *engine, sc_node_id id) {
    const sc_node *node = sc_engine_node(engine, id);
    const sc_node_table *table = sc_node_table_of(node);
    for (uint32_t child = table->slots[node->slot].first_child, next; child; child = next) {
        next = table->slots[child].next;
        if (!(node_at(engine, table, child)->flags & SC_NODE_INTERNAL))
            sc_node_remove(engine, sc_engine_id_at(engine, node->stage, child));
    }
}

/* Copies a subtree into another stage's table, where it has no parent yet, and frees the original. */
static void migrate(sc_engine *engine, sc_node *top, sc_stage *to) {
    sc_stage *from = top->stage;
    sc_node_table *source = &from->table;
    uint32_t old_top = top->slot;
    SC_EACH_UNDER(slot, source, old_top) {
        sc_node *node = node_at(engine, source, slot);
        node->stage = to;
        node->slot = sc_node_table_copy(&to->table, source, slot);
        if (slot == old_top) continue;
        uint32_t parent = node_at(engine, source, source->slots[slot].parent)->slot;
        sc_node_table_place(&to->table, node->slot, parent, sc_node_table_z(source, slot));
    }
    clear_subtree(engine, from, old_top, false);
}

/* Moves a node under `parent`, or detaches it if `parent` is NULL. */
static void move(sc_engine *engine, sc_node_id id, const sc_node *parent) {
    sc_node *node = sc_engine_node(engine, id);
    sc_stage *from = node->stage, *to = parent ? parent->stage : engine->detached;
    sc_node_table *table = &to->table;
    if (from != to || !parent || table->slots[node->slot].parent != parent->slot)
        stop_masking(&from->table, node->slot);
    if (from != to)
        migrate(engine, node, to);
    else if (!parent || table->slots[node->slot].parent != parent->slot)
        sc_node_snap(node);
    if (parent)
        sc_node_table_place(table, node->slot, parent->slot, sc_node_table_z(table, node->slot));
    else
        sc_node_table_unplace(table, node->slot);

    int deeper = (parent ? parent->depth + 1 : 0) - node->depth;
    if (deeper)
        SC_EACH_UNDER(slot, table, node->slot) node_at(engine, table, slot)->depth += deeper;
    if (from != to)
        SC_EACH_UNDER(slot, table, node->slot) NOTIFY(engine, restaged, sc_engine_id_at(engine, to, slot), from);
    NOTIFY(engine, reparented, id);
}

static bool holds(const sc_node *ancestor, const sc_node *node) {
    if (ancestor->stage != node->stage) return false;
    uint32_t slot = node->slot;
    for (int depth = node->depth; depth > ancestor->depth; depth--) slot = sc_node_table_of(node)->slots[slot].parent;
    return slot == ancestor->slot;
}

static bool fits_under(const sc_engine *engine, const sc_node *parent, const sc_node *child) {
    int deeper = parent->depth + 1 - child->depth;
    if (deeper <= 0) return true;
    sc_node_table *table = sc_node_table_of(child);
    SC_EACH_UNDER(slot, table, child->slot) {
        if (node_at(engine, table, slot)->depth + deeper > SC_MAX_DEPTH) return false;
    }
    return true;
}

/* ---- Layers. */

static bool is_layer(const sc_node_table *table, uint32_t slot) {
    return table->slots[slot].flags & (SC_MASKED | SC_FLATTEN);
}

bool sc_node_is_layer(const sc_node *node) { return is_layer(sc_node_table_of(node), node->slot); }

/* Counts the layers among the node and its ancestors below `top`, which may be SC_NO_SLOT. */
static unsigned layers_up_to(const sc_node_table *table, uint32_t slot, uint32_t top) {
    unsigned count = 0;
    for (; slot != top; slot = table->slots[slot].parent) count += is_layer(table, slot);
    return count;
}

unsigned sc_node_layers_below(const sc_engine *engine, sc_node_id id) {
    const sc_node *node = sc_engine_node(engine, id);
    sc_node_table *table = sc_node_table_of(node);
    unsigned most = 0;
    if (!engine->has_layers) return 0;
    SC_EACH_UNDER(slot, table, node->slot) {
        unsigned count = is_layer(table, slot) ? layers_up_to(table, slot, node->slot) : 0;
        most = SC_MAX(most, count);
    }
    return most;
}

bool sc_check_nested_layers(unsigned count, sc_error *err) {
    return count <= SC_MAX_NESTED_LAYERS ||
           sc_fail(err, "nodes with a mask or flatten may be nested at most %d deep", SC_MAX_NESTED_LAYERS);
}

static unsigned layers_above(const sc_node *node) {
    const sc_node_table *table = sc_node_table_of(node);
    return layers_up_to(table, table->slots[node->slot].parent, SC_NO_SLOT);
}

static unsigned layers_from(const sc_engine *engine, sc_node_id id) {
    return sc_node_is_layer(sc_engine_node(engine, id)) + sc_node_layers_below(engine, id);
}

bool sc_node_check_layer(const sc_engine *engine, sc_node_id id, sc_error *err) {
    const sc_node *node = sc_engine_node(engine, id);
    return sc_node_is_layer(node) ||
           sc_check_nested_layers(layers_above(node) + 1 + sc_node_layers_below(engine, id), err);
}

bool sc_node_set_mask(sc_engine *engine, sc_node_id id, sc_node_id mask_id, sc_error *err) {
    const sc_node *node = sc_engine_node(engine, id), *mask = sc_engine_node(engine, mask_id);
    if (mask_id.index && !mask) return sc_fail(err, "mask: that node has been removed");
    if (mask && !sc_node_id_equal(sc_node_parent(engine, mask_id), id) &&
        !(sc_check_nested_layers(layers_above(node) + 1 + layers_from(engine, mask_id), err) &&
          sc_node_add(engine, id, mask_id, err)))
        return sc_fail_within(err, "mask");
    sc_node_table *table = sc_node_table_of(node);
    uint32_t old = sc_node_table_mask(table, node->slot);
    if (mask && mask->slot == old) return true;
    if (old != SC_NO_SLOT) stop_masking(table, old);
    if (!mask) return true;
    engine->has_layers = true;
    sc_node_table_set_flag(table, node->slot, SC_MASKED, true);
    sc_node_table_set_flag(table, mask->slot, SC_MASK, true);
    return true;
}

/* ---- Parents and content. */

bool sc_node_add(sc_engine *engine, sc_node_id parent_id, sc_node_id child_id, sc_error *err) {
    const sc_node *parent = sc_engine_node(engine, parent_id), *child = sc_engine_node(engine, child_id);
    assert(parent && child);
    if (sc_node_kind(child) == SC_KIND_STAGE) return sc_fail(err, "a stage cannot be added to a node");
    if (holds(child, parent))
        return sc_fail(err, "a node cannot be added to itself or its descendant: that is a cycle");
    if (!fits_under(engine, parent, child)) return sc_fail(err, "the tree may be at most %d nodes deep", SC_MAX_DEPTH);
    bool same_parent = sc_node_id_equal(sc_node_parent(engine, child_id), parent_id);
    unsigned layers = same_parent ? 0 : layers_from(engine, child_id);
    if (layers && !sc_check_nested_layers(layers_above(parent) + sc_node_is_layer(parent) + layers, err)) return false;
    move(engine, child_id, parent);
    return true;
}

void sc_node_detach(sc_engine *engine, sc_node_id id) {
    if (sc_node_parent(engine, id).index) move(engine, id, NULL);
}

sc_node_id sc_node_parent(const sc_engine *engine, sc_node_id id) {
    const sc_node *node = sc_engine_node(engine, id);
    uint32_t parent = sc_node_table_of(node)->slots[node->slot].parent;
    return parent == SC_NO_SLOT ? SC_NO_NODE : sc_engine_id_at(engine, node->stage, parent);
}

void sc_node_set_paused(sc_engine *engine, sc_node_id id, bool paused) {
    sc_node *node = sc_engine_node(engine, id);
    if (paused == ((node->flags & SC_NODE_PAUSED) != 0)) return;
    node->flags ^= SC_NODE_PAUSED;
    NOTIFY(engine, paused, id);
}

/* Content changes at once, so a box that glided after it would make anchored text twitch. */
static void resize(const sc_node *node, sc_channel side, double size) {
    if (sc_node_get(node, side) == size) return;
    sc_node_set(node, side, size);
    sc_node_table_note(sc_node_table_of(node), node->slot, SC_CHANGE_RESIZED);
}

static void follow_pivot(const sc_node *node, const sc_frame_box *box) {
    if (!box->has_anchor || node->flags & SC_NODE_OWN_ANCHOR) return;
    if (sc_node_get(node, SC_ANCHOR_X) == box->anchor_x && sc_node_get(node, SC_ANCHOR_Y) == box->anchor_y) return;
    sc_node_set(node, SC_ANCHOR_X, box->anchor_x);
    sc_node_set(node, SC_ANCHOR_Y, box->anchor_y);
    sc_node_snap(node);
}

static void follow_content(const sc_node *node) {
    const sc_resource *content = sc_node_table_content(sc_node_table_of(node), node->slot);
    if (sc_node_kind(node) == SC_KIND_PARTICLES) return; /* An emitter's box is where its particles are born. */
    /* A path has no box. An open list of points is a line, so it is filled only if the script asks. */
    if (sc_node_kind(node) == SC_KIND_PATH) {
        bool is_line = !content || (!content->path.verb_count && !content->path.closed);
        if (!(node->flags & SC_NODE_OWN_FILL))
            sc_node_table_set_flag(sc_node_table_of(node), node->slot, SC_FILLED, !is_line);
        return;
    }
    double width = content ? content->width : 0, height = content ? content->height : 0;
    if (content && content->type == SC_RESOURCE_FRAME_LIST) {
        const sc_frame_list *list = &content->frame_list;
        uint32_t frame = sc_node_table_of(node)->slots[node->slot].frame % list->count;
        width = list->boxes ? list->boxes[frame].width : list->pictures[frame].whole_width;
        height = list->boxes ? list->boxes[frame].height : list->pictures[frame].whole_height;
        if (list->boxes) follow_pivot(node, &list->boxes[frame]);
    }
    if (!(node->flags & SC_NODE_OWN_WIDTH)) resize(node, SC_WIDTH, width);
    if (!(node->flags & SC_NODE_OWN_HEIGHT)) resize(node, SC_HEIGHT, height);
}

void sc_node_set_frame(const sc_node *node, uint16_t frame) {
    sc_node_table_set_frame(sc_node_table_of(node), node->slot, frame);
    if (sc_kinds[sc_node_kind(node)].content == SC_RESOURCE_FRAME_LIST) follow_content(node);
}

void sc_node_set_content(const sc_node *node, sc_resource *content) {
    assert(!content || content->type == sc_kinds[sc_node_kind(node)].content);
    sc_node_table_set_content(sc_node_table_of(node), node->slot, content);
    follow_content(node);
}
