/* These bindings are node:on_layout. The writes that matter come from scripts, actions, commands and resized clients,
 * so none of them is hooked: at the end of a tick, each watched node on a changed stage is compared with what it
 * was. */
#include <uthash.h>

#include "server/script/state.h"

#define LAYOUT_KEY "layout watches" /* The registry holds the script's layout_watches under this key. */

/* A callback may resize other watched nodes, so the comparison is repeated, at most this often in a tick. */
enum { MAX_PASSES = 8 };

typedef struct {
    sc_node_id node;
    uint64_t signature;
    SC_ARRAY(sc_ref) callbacks;
    UT_hash_handle hh;
} layout_watch;

typedef struct {
    sc_script *script;
    layout_watch *by_index;
    SC_ARRAY(sc_node_id) candidates;
} layout_watches;

static layout_watches *watches_of(lua_State *L) {
    lua_getfield(L, LUA_REGISTRYINDEX, LAYOUT_KEY);
    layout_watches *watches = lua_touserdata(L, -1);
    lua_pop(L, 1);
    return watches;
}

static layout_watch *find_watch(const layout_watches *watches, uint32_t node_index) {
    layout_watch *watch;
    HASH_FIND(hh, watches->by_index, &node_index, sizeof node_index, watch);
    return watch;
}

static void free_watch(layout_watch *watch) {
    free(watch->callbacks.items);
    free(watch);
}

static void forget_node(void *context, sc_node_id id) {
    layout_watches *watches = context;
    layout_watch *watch = find_watch(watches, id.index);
    if (!watch) return;
    for (size_t i = 0; i < watch->callbacks.count; i++) sc_script_drop(watches->script, watch->callbacks.items[i]);
    HASH_DEL(watches->by_index, watch);
    free_watch(watch);
}

static int free_watches(lua_State *L) {
    layout_watches *watches = lua_touserdata(L, 1);
    layout_watch *watch = watches->by_index;
    HASH_CLEAR(hh, watches->by_index);
    for (layout_watch *next; watch; watch = next) {
        next = watch->hh.next;
        free_watch(watch);
    }
    free(watches->candidates.items);
    return 0;
}

/* ---- Finding the nodes whose layout has changed. */

static uint64_t mix(uint64_t hash, uint64_t word) {
    hash = (hash ^ word) * UINT64_C(0x9e3779b97f4a7c15);
    return hash ^ hash >> 29;
}

static uint64_t mix_box(uint64_t hash, const sc_engine *engine, const sc_stage *stage, uint32_t slot) {
    sc_node_id id = sc_engine_id_at(engine, stage, slot);
    double size[] = {sc_node_table_get(&stage->table, slot, SC_WIDTH),
                     sc_node_table_get(&stage->table, slot, SC_HEIGHT)};
    uint64_t bits[2];
    memcpy(bits, size, sizeof bits);
    return mix(mix(mix(hash, (uint64_t)id.generation << 32 | id.index), bits[0]), bits[1]);
}

/* Hashes the boxes of a node, its parent, its stage and its visible children. */
static uint64_t signature_of(const sc_engine *engine, const sc_node *node) {
    sc_node_table *table = sc_node_table_of(node);
    uint64_t hash = mix_box(mix_box(0, engine, node->stage, node->slot), engine, node->stage, SC_ROOT);
    if (node->slot != SC_ROOT) hash = mix_box(hash, engine, node->stage, table->slots[node->slot].parent);
    SC_EACH_CHILD(child, table, node->slot) {
        if (sc_node_table_flag(table, child, SC_VISIBLE)) hash = mix_box(hash, engine, node->stage, child);
    }
    return hash;
}

static bool may_have_new_layout(const sc_node_table *table) {
    const uint32_t tree =
        1U << SC_CHANGE_REMOVED | 1U << SC_CHANGE_MADE | 1U << SC_CHANGE_PLACED | 1U << SC_CHANGE_FLAGS;
    return table->change_kinds & tree || table->changed_channels >> SC_WIDTH & 1 ||
           table->changed_channels >> SC_HEIGHT & 1;
}

/* Walks the stage's nodes or the watches, whichever are fewer. */
static void collect_candidates(layout_watches *watches, const sc_engine *engine, sc_stage *stage) {
    if (stage == engine->detached || !may_have_new_layout(&stage->table)) return;
    if (stage->table.count < HASH_COUNT(watches->by_index)) {
        SC_EACH_UNDER(slot, &stage->table, SC_ROOT) {
            sc_node_id id = sc_engine_id_at(engine, stage, slot);
            if (find_watch(watches, id.index)) SC_PUSH(watches->candidates, id);
        }
        return;
    }
    for (const layout_watch *watch = watches->by_index; watch; watch = watch->hh.next)
        if (sc_engine_node(engine, watch->node)->stage == stage) SC_PUSH(watches->candidates, watch->node);
}

typedef struct {
    sc_node_id node;
    sc_ref callback;
} layout_call;

static int call_layout_callback(lua_State *L) {
    const layout_call *call = lua_touserdata(L, 1);
    if (!sc_lua_push_kept(L, call->callback)) return 0;
    sc_lua_push_node(L, call->node);
    lua_call(L, 1, 0);
    return 0;
}

/* Returns the node's watch, or NULL if a callback has removed the node or taken it off its stage. */
static layout_watch *staged_watch(const layout_watches *watches, const sc_engine *engine, sc_node_id id) {
    const sc_node *node = sc_engine_node(engine, id);
    return node && sc_node_staged(engine, node) ? find_watch(watches, id.index) : NULL;
}

/* Returns whether the node's callbacks ran. What they themselves change about it does not call them again. */
static bool notify_if_changed(layout_watches *watches, const sc_engine *engine, sc_node_id id) {
    layout_watch *watch = staged_watch(watches, engine, id);
    if (!watch || watch->signature == signature_of(engine, sc_engine_node(engine, id))) return false;
    for (size_t i = 0, count = watch->callbacks.count; watch && i < count; i++) {
        sc_script_call(watches->script, call_layout_callback, &(layout_call){id, watch->callbacks.items[i]});
        watch = staged_watch(watches, engine, id);
    }
    if (watch) watch->signature = signature_of(engine, sc_engine_node(engine, id));
    return true;
}

void sc_lua_run_layout(sc_script *script) {
    layout_watches *watches = watches_of(script->scratch);
    const sc_engine *engine = script->desc.engine;
    bool any_ran = watches->by_index != NULL;
    for (int pass = 0; any_ran && pass < MAX_PASSES; pass++) {
        watches->candidates.count = 0;
        for (size_t i = 0; i < engine->changed.count; i++)
            collect_candidates(watches, engine, (sc_stage *)engine->changed.items[i]);
        any_ran = false;
        for (size_t i = 0; i < watches->candidates.count; i++)
            any_ran |= notify_if_changed(watches, engine, watches->candidates.items[i]);
    }
}

static int on_layout(lua_State *L) {
    sc_node_id id = sc_lua_check_node(L, 1);
    luaL_checktype(L, 2, LUA_TFUNCTION);
    sc_ref callback = sc_lua_keep(L, 2, 1);
    layout_watches *watches = watches_of(L);
    layout_watch *watch = find_watch(watches, id.index);
    if (!watch) {
        watch = SC_NEW(layout_watch);
        watch->node = id;
        HASH_ADD(hh, watches->by_index, node.index, sizeof id.index, watch);
    }
    SC_PUSH(watch->callbacks, callback);
    watch->signature = 0;
    /* The first call comes at the end of this tick, even if nothing else changes on the stage. */
    const sc_node *node = sc_engine_node(sc_lua_engine(L), id);
    sc_node_table_note(sc_node_table_of(node), node->slot, SC_CHANGE_FLAGS);
    return 0;
}

void sc_lua_open_layout(lua_State *L) {
    layout_watches *watches = sc_lua_new_owner(L, sizeof *watches, free_watches);
    watches->script = sc_lua_script(L);
    lua_setfield(L, LUA_REGISTRYINDEX, LAYOUT_KEY);
    sc_engine_observe(sc_lua_engine(L), (sc_node_observer){.context = watches, .removing = forget_node});
    sc_lua_class(L, SC_LUA_NODE, (const luaL_Reg[]){{"on_layout", on_layout}, {0}}, NULL);
}
