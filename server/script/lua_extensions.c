/* These bindings are node:extend, which gives one node methods and properties that are written in Lua. They are kept in
 * a table among the node's anchors, and are looked up only after the built-in members, so other nodes pay nothing. */
#include "server/engine/field.h"
#include "server/script/state.h"

#define EXTENSIONS "extensions"

bool sc_lua_push_extensions(lua_State *L, int node) {
    int top = lua_gettop(L);
    if (lua_getiuservalue(L, node, SC_LUA_NODE_ANCHORS) == LUA_TTABLE &&
        lua_getfield(L, -1, EXTENSIONS) == LUA_TTABLE) {
        lua_remove(L, -2);
        return true;
    }
    lua_settop(L, top);
    return false;
}

bool sc_lua_push_extension(lua_State *L, int node, int key) {
    key = lua_absindex(L, key);
    if (!sc_lua_push_extensions(L, node)) return false;
    lua_pushvalue(L, key);
    bool found = lua_rawget(L, -2) != LUA_TNIL;
    lua_remove(L, -2);
    if (!found) lua_pop(L, 1);
    return found;
}

static bool is_built_in(lua_State *L, sc_kind kind, const char *name) {
    sc_lua_push_members(L, SC_LUA_NODE);
    int type = lua_getfield(L, -1, name);
    sc_lua_push_members(L, SC_LUA_STAGE);
    bool of_stage = lua_getfield(L, -1, name) != LUA_TNIL && kind == SC_KIND_STAGE;
    lua_pop(L, 4);
    return of_stage || (type == LUA_TLIGHTUSERDATA ? sc_field_find(kind, name, NULL) != NULL : type != LUA_TNIL);
}

/* Checks the member whose name and value are at the top of the stack. */
static void check_member(lua_State *L, sc_kind kind) {
    if (lua_type(L, -2) != LUA_TSTRING) luaL_error(L, "extend: a member's name is a string");
    const char *name = lua_tostring(L, -2);
    if (is_built_in(L, kind, name)) luaL_error(L, "extend: a %s has '%s' already", sc_kind_names[kind], name);
    if (lua_isfunction(L, -1)) return;
    int value = lua_gettop(L);
    bool is_property = lua_istable(L, value) && lua_getfield(L, value, "get") == LUA_TFUNCTION &&
                       (lua_getfield(L, value, "set") == LUA_TFUNCTION || lua_isnil(L, -1));
    if (!is_property) luaL_error(L, "extend: '%s' must be a function, or { get = function, set = function }", name);
    sc_lua_check_keys(L, value, name, (const char *const[]){"get", "set", NULL});
    lua_settop(L, value);
}

static int extend(lua_State *L) {
    sc_kind kind = sc_node_kind(sc_engine_node(sc_lua_engine(L), sc_lua_check_node(L, 1)));
    luaL_checktype(L, 2, LUA_TTABLE);
    lua_settop(L, 2);
    for (lua_pushnil(L); lua_next(L, 2); lua_pop(L, 1)) check_member(L, kind);
    sc_lua_push_anchors(L, 1);
    luaL_getsubtable(L, 3, EXTENSIONS);
    for (lua_pushnil(L); lua_next(L, 2); lua_rawset(L, 4)) {
        lua_pushvalue(L, -2);
        lua_insert(L, -2);
    }
    lua_settop(L, 1);
    return 1;
}

void sc_lua_open_extensions(lua_State *L) {
    sc_lua_class(L, SC_LUA_NODE, (const luaL_Reg[]){{"extend", extend}, {0}}, NULL);
}
