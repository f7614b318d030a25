/* The Lua value of a node, and how long it lives.
 *
 * The script's weak `nodes` table finds a node's value by its index. A value holds its parent's and is anchored by it,
 * and a stage's is anchored by the script. So a staged node keeps its value and `data`, a detached tree lives while Lua
 * holds any part of it, and one that Lua has let go of is collected and then removed from the engine. */
#include <string.h>

#include "server/script/state.h"

/* Anchors are keyed by positive refs, so children take the negative keys. */
static lua_Integer anchor_key(sc_node_id id) { return -(lua_Integer)id.index; }

static void clear(lua_State *L, int table, lua_Integer key) {
    table = lua_absindex(L, table);
    lua_pushnil(L);
    lua_rawseti(L, table, key);
}

/* Pushes the node's value, or nil if it has none yet. */
static bool push_existing(lua_State *L, sc_node_id id) {
    lua_rawgeti(L, LUA_REGISTRYINDEX, sc_lua_script(L)->nodes);
    int type = lua_rawgeti(L, -1, id.index);
    lua_remove(L, -2);
    return type != LUA_TNIL;
}

/* Takes a node's value out of its parent's anchors, without allocating. */
static void unlink_value(lua_State *L, int index, sc_node_id id) {
    int top = lua_gettop(L);
    if (lua_getiuservalue(L, index, SC_LUA_NODE_PARENT) == LUA_TNIL)
        sc_lua_push_anchors(L, 0);
    else
        lua_getiuservalue(L, -1, SC_LUA_NODE_ANCHORS);
    if (lua_istable(L, -1)) clear(L, -1, anchor_key(id));
    lua_pushnil(L);
    lua_setiuservalue(L, index, SC_LUA_NODE_PARENT);
    lua_settop(L, top);
}

/* Anchors a node's value in its parent's, or in the script if `parent` is 0. */
static void link_value(lua_State *L, int index, int parent) {
    sc_lua_push_anchors(L, parent);
    lua_pushvalue(L, index);
    lua_rawseti(L, -2, anchor_key(*(sc_node_id *)lua_touserdata(L, index)));
    lua_pop(L, 1);
    if (!parent) return;
    lua_pushvalue(L, parent);
    lua_setiuservalue(L, index, SC_LUA_NODE_PARENT);
}

void sc_lua_relink_node(lua_State *L, int index) {
    sc_node_id id = *(sc_node_id *)lua_touserdata(L, index);
    unlink_value(L, index, id);
    sc_lua_push_node(L, sc_node_parent(sc_lua_engine(L), id));
    if (!lua_isnil(L, -1)) link_value(L, index, lua_gettop(L));
    lua_pop(L, 1);
}

sc_node_id *sc_lua_new_node_value(lua_State *L) {
    sc_node_id *id = lua_newuserdatauv(L, sizeof *id, SC_LUA_NODE_VALUES);
    *id = SC_NO_NODE;
    luaL_setmetatable(L, SC_LUA_NODE);
    return id;
}

static bool was_given_value(const sc_script *script, sc_node_id id) {
    return id.index / 64 < script->valued.count && sc_bits_has(script->valued.items, id.index);
}

void sc_lua_register_node(lua_State *L, int index) {
    sc_script *script = sc_lua_script(L);
    uint32_t node_index = ((sc_node_id *)lua_touserdata(L, index))->index;
    while (node_index / 64 >= script->valued.count) SC_PUSH(script->valued, 0);
    sc_bits_add(script->valued.items, node_index);
    index = lua_absindex(L, index);
    lua_rawgeti(L, LUA_REGISTRYINDEX, script->nodes);
    lua_pushvalue(L, index);
    lua_rawseti(L, -2, node_index);
    lua_pop(L, 1);
}

/* Pushes the node's value, and says whether it had to be made. */
static bool push_or_make(lua_State *L, sc_node_id id) {
    if (push_existing(L, id)) return false;
    lua_pop(L, 1);
    *sc_lua_new_node_value(L) = id;
    sc_lua_register_node(L, -1);
    return true;
}

void sc_lua_push_node(lua_State *L, sc_node_id id) {
    sc_engine *engine = sc_lua_engine(L);
    luaL_checkstack(L, 6, NULL);
    if (!sc_engine_node(engine, id)) {
        lua_pushnil(L);
        return;
    }
    if (!push_or_make(L, id)) return;
    int result = lua_gettop(L), child = result + 1;
    lua_pushvalue(L, result);
    for (bool made = true; made;) { /* A node made over HTTP may have ancestors that have no value either. */
        sc_node_id parent = sc_node_parent(engine, id);
        if (!parent.index) {
            if (sc_node_kind(sc_engine_node(engine, id)) == SC_KIND_STAGE) link_value(L, child, 0);
            break;
        }
        made = push_or_make(L, id = parent);
        link_value(L, child, child + 1);
        lua_replace(L, child);
    }
    lua_settop(L, result);
}

bool sc_lua_to_node(lua_State *L, int index, sc_node_id *id) {
    const sc_node_id *held = luaL_testudata(L, index, SC_LUA_NODE);
    if (held) *id = *held;
    return held != NULL;
}

static bool is_method_of(lua_State *L, const char *class_name, lua_Debug *frame) {
    lua_getinfo(L, "f", frame);
    sc_lua_push_members(L, class_name);
    lua_getfield(L, -1, frame->name);
    bool same = lua_rawequal(L, -1, -3);
    lua_pop(L, 3);
    return same;
}

sc_node_id sc_lua_check_node_value(lua_State *L, int index) {
    sc_node_id id = SC_NO_NODE;
    if (sc_lua_to_node(L, index, &id)) return id;
    lua_Debug frame;
    if (lua_getstack(L, 0, &frame) && lua_getinfo(L, "n", &frame) && !strcmp(frame.namewhat, "field") &&
        (is_method_of(L, SC_LUA_NODE, &frame) || is_method_of(L, SC_LUA_STAGE, &frame)))
        luaL_error(L, "'%s' is a method: call it with a colon, as in node:%s(...)", frame.name, frame.name);
    luaL_typeerror(L, index, SC_LUA_NODE);
    return id;
}

sc_node_id sc_lua_check_node(lua_State *L, int index) {
    sc_node_id id = sc_lua_check_node_value(L, index);
    if (!sc_engine_node(sc_lua_engine(L), id)) luaL_argerror(L, index, "this node has been removed");
    return id;
}

sc_stage *sc_lua_check_stage(lua_State *L, int index) {
    const sc_node *node = sc_engine_node(sc_lua_engine(L), sc_lua_check_node(L, index));
    if (sc_node_kind(node) != SC_KIND_STAGE) luaL_argerror(L, index, "expected a stage, got another kind of node");
    return node->stage;
}

static void on_removing(void *context, sc_node_id id) {
    sc_script *script = context;
    lua_State *L = script->scratch;
    int top = lua_gettop(L);
    if (was_given_value(script, id)) sc_bits_remove(script->valued.items, id.index);
    if (push_existing(L, id)) {
        unlink_value(L, top + 1, id);
        lua_rawgeti(L, LUA_REGISTRYINDEX, script->nodes);
        clear(L, -1, id.index);
    }
    lua_settop(L, top);
}

/* Node values have no finalizer, because the collector visits every object that has one in a single step. Instead, each
 * cycle is followed by a look at the detached trees: one whose value has left the weak table is an orphan. */
void sc_script_remove_orphans(sc_script *script) {
    if (script->orphan_cycle == script->collector.cycles) return;
    script->orphan_cycle = script->collector.cycles;
    sc_engine *engine = script->desc.engine;
    const sc_node_table *table = &engine->detached->table;
    SC_EACH_BIT(slot, table->live, table->end) {
        if (slot == SC_ROOT || table->slots[slot].parent != SC_NO_SLOT) continue;
        sc_node_id id = sc_engine_id_at(engine, engine->detached, slot);
        if (!was_given_value(script, id)) continue;
        bool held = push_existing(script->scratch, id);
        lua_pop(script->scratch, 1);
        if (!held) sc_node_remove(engine, id);
    }
}

void sc_lua_open_node_values(lua_State *L) {
    sc_lua_class(L, SC_LUA_NODE, NULL, NULL);
    sc_engine_observe(sc_lua_engine(L), (sc_node_observer){.context = sc_lua_script(L), .removing = on_removing});
}
