/* These functions make stages and nodes, and change the tree. A handle must be live unless a comment says otherwise. */
#pragma once

#include "server/engine/engine.h"

/* Returns NULL past the limit on stages. Removing a stage's root destroys the stage. The main stage is named "main". */
sc_stage *sc_stage_create(sc_engine *engine, double width, double height, sc_error *err);
/* Returns the stage of that name, or NULL. */
sc_stage *sc_stage_find(const sc_engine *engine, const char *name);

/* Makes a detached node with initial values. It returns SC_NO_NODE past the limit on nodes. */
sc_node_id sc_node_create(sc_engine *engine, sc_kind kind, sc_error *err);
/* Moves the child if it already has a parent. It refuses a stage, a cycle and too deep a tree. */
bool sc_node_add(sc_engine *engine, sc_node_id parent, sc_node_id child, sc_error *err);
/* Takes a node, which must not be a stage, from its parent and its stage. */
void sc_node_detach(sc_engine *engine, sc_node_id id);
/* Destroys a node and its descendants, and calls no script. It does nothing to a removed node or the main stage. */
void sc_node_remove(sc_engine *engine, sc_node_id id);

/* Makes an internal node as a parent's last child, for the engine's own use. It returns SC_NO_NODE past a limit. */
sc_node_id sc_node_create_internal(sc_engine *engine, sc_node_id parent, sc_kind kind);
/* Removes a node's children, except for internal ones. */
void sc_node_clear(sc_engine *engine, sc_node_id id);

/* A layer is a node that has a mask or is flattened. A viewer needs a render target for each layer in a chain. */
enum { SC_MAX_NESTED_LAYERS = 4 };
bool sc_node_is_layer(const sc_node *node);
/* Returns how many layers the longest chain below the node has, not counting the node. */
unsigned sc_node_layers_below(const sc_engine *engine, sc_node_id id);
bool sc_check_nested_layers(unsigned count, sc_error *err);
/* Checks that the node may become a layer. */
bool sc_node_check_layer(const sc_engine *engine, sc_node_id id, sc_error *err);
/* Makes a node the mask of `id`, and its child if it is not one yet. A mask that is replaced, or taken away with
 * SC_NO_NODE, becomes an ordinary child. Removing or moving a mask also takes it away. */
bool sc_node_set_mask(sc_engine *engine, sc_node_id id, sc_node_id mask, sc_error *err);

sc_node_id sc_node_parent(const sc_engine *engine, sc_node_id id);
void sc_node_set_paused(sc_engine *engine, sc_node_id id, bool paused);
/* The frame number wraps when it is drawn. The box follows the frame's size unless the script has set one. */
void sc_node_set_frame(const sc_node *node, uint16_t frame);
/* Takes its own reference. The box follows the content's size unless the script has set one. */
void sc_node_set_content(const sc_node *node, sc_resource *content);

static inline sc_node_table *sc_node_table_of(const sc_node *node) { return &node->stage->table; }
static inline sc_kind sc_node_kind(const sc_node *node) { return node->stage->table.slots[node->slot].kind; }
static inline bool sc_node_staged(const sc_engine *engine, const sc_node *node) {
    return node->stage != engine->detached;
}
static inline double sc_node_get(const sc_node *node, sc_channel channel) {
    return sc_node_table_get(sc_node_table_of(node), node->slot, channel);
}
/* Stores the value as it is given, so the caller must clamp and truncate levels. */
static inline void sc_node_set(const sc_node *node, sc_channel channel, double value) {
    sc_node_table_set(sc_node_table_of(node), node->slot, channel, value);
}
static inline void sc_node_snap(const sc_node *node) {
    sc_node_table_note(sc_node_table_of(node), node->slot, SC_CHANGE_SNAPPED);
}
