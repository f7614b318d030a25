/* Making stages and nodes, and changing the tree. A handle must be live unless the function says otherwise. */
#pragma once

#include "server/engine/engine.h"

/* NULL past the limit. Removing its root destroys a stage. The main one is named "main". */
sc_stage *sc_stage_create(sc_engine *engine, double width, double height, sc_error *err);
/* The stage of that name, or NULL. */
sc_stage *sc_stage_find(const sc_engine *engine, const char *name);

/* On no stage, with initial values. SC_NO_NODE past the limit. */
sc_node_id sc_node_create(sc_engine *engine, sc_kind kind, sc_error *err);
/* Moves it if it has a parent. Refuses a stage, a cycle and too deep a tree. */
bool sc_node_add(sc_engine *engine, sc_node_id parent, sc_node_id child, sc_error *err);
/* Takes it backstage. Not for a stage. */
void sc_node_detach(sc_engine *engine, sc_node_id id);
/* Destroys it and its descendants, and calls no script. Does nothing to a removed node or the main stage. */
void sc_node_remove(sc_engine *engine, sc_node_id id);

sc_node_id sc_node_parent(const sc_engine *engine, sc_node_id id);
void sc_node_set_paused(sc_engine *engine, sc_node_id id, bool paused);
/* Wraps into the sprite's frames when drawn. The box follows the frame's size unless the script has set one. */
void sc_node_set_frame(const sc_node *node, uint16_t frame);
/* Takes its own reference. The box follows the content's size unless the script has set one. */
void sc_node_set_content(const sc_node *node, sc_resource *content);

static inline sc_node_table *sc_node_store(const sc_node *node) { return &node->stage->table; }
static inline sc_kind sc_node_kind(const sc_node *node) { return node->stage->table.slots[node->slot].kind; }
static inline bool sc_node_staged(const sc_engine *engine, const sc_node *node) {
    return node->stage != engine->backstage;
}
static inline double sc_node_get(const sc_node *node, sc_channel channel) {
    return sc_node_table_get(sc_node_store(node), node->slot, channel);
}
/* As given: the caller clamps and truncates levels. */
static inline void sc_node_set(const sc_node *node, sc_channel channel, double value) {
    sc_node_table_set(sc_node_store(node), node->slot, channel, value);
}
static inline void sc_node_snap(const sc_node *node) {
    sc_node_table_note(sc_node_store(node), node->slot, SC_CHANGE_SNAPPED);
}
