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
    clear_subtree(engine, stage, top, true);
    if (top == SC_ROOT) destroy_stage(engine, stage);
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

bool sc_node_add(sc_engine *engine, sc_node_id parent_id, sc_node_id child_id, sc_error *err) {
    const sc_node *parent = sc_engine_node(engine, parent_id), *child = sc_engine_node(engine, child_id);
    assert(parent && child);
    if (sc_node_kind(child) == SC_KIND_STAGE) return sc_fail(err, "a stage cannot be added to a node");
    if (holds(child, parent))
        return sc_fail(err, "a node cannot be added to itself or its descendant: that is a cycle");
    if (!fits_under(engine, parent, child)) return sc_fail(err, "the tree may be at most %d nodes deep", SC_MAX_DEPTH);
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
