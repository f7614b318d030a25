/* These functions keep Lua values alive for C, and C resources for Lua.
 *
 * A registry reference would keep a detached node alive through any callback that mentions it. So a value lies in its
 * owner's table of anchors, and the script's weak `holders` table says which table that is. */
#include <string.h>

#include "server/script/state.h"

static void push_weak_table(lua_State *L, const char *mode) {
    lua_newtable(L);
    lua_createtable(L, 0, 1);
    lua_pushstring(L, mode);
    lua_setfield(L, -2, "__mode");
    lua_setmetatable(L, -2);
}

int sc_lua_weak_table(lua_State *L) {
    push_weak_table(L, "v");
    return luaL_ref(L, LUA_REGISTRYINDEX);
}

void sc_lua_register_weak_table(lua_State *L, const char *name, const char *mode) {
    push_weak_table(L, mode);
    lua_setfield(L, LUA_REGISTRYINDEX, name);
}

void sc_lua_push_anchors(lua_State *L, int owner) {
    if (!owner) {
        lua_rawgeti(L, LUA_REGISTRYINDEX, sc_lua_script(L)->anchors);
        return;
    }
    owner = lua_absindex(L, owner);
    if (lua_getiuservalue(L, owner, SC_LUA_NODE_ANCHORS) == LUA_TTABLE) return;
    lua_pop(L, 1);
    lua_newtable(L);
    lua_pushvalue(L, -1);
    lua_setiuservalue(L, owner, SC_LUA_NODE_ANCHORS);
}

sc_ref sc_lua_keep(lua_State *L, int index, int owner) {
    sc_script *script = sc_lua_script(L);
    sc_ref ref = ++script->last_ref;
    index = lua_absindex(L, index);
    luaL_checkstack(L, 4, NULL);
    sc_lua_push_anchors(L, owner);
    lua_rawgeti(L, LUA_REGISTRYINDEX, script->holders);
    lua_pushvalue(L, -2);
    lua_rawseti(L, -2, ref);
    lua_pushvalue(L, index);
    lua_rawseti(L, -3, ref);
    lua_pop(L, 2);
    return ref;
}

bool sc_lua_push_kept(lua_State *L, sc_ref ref) {
    int top = lua_gettop(L);
    lua_rawgeti(L, LUA_REGISTRYINDEX, sc_lua_script(L)->holders);
    if (lua_rawgeti(L, -1, ref) == LUA_TTABLE) lua_rawgeti(L, -1, ref);
    lua_copy(L, -1, top + 1);
    lua_settop(L, top + 1);
    return !lua_isnil(L, -1);
}

void sc_script_drop(sc_script *script, sc_ref ref) {
    if (!ref || script->closing) return;
    lua_State *L = script->scratch;
    int top = lua_gettop(L);
    lua_rawgeti(L, LUA_REGISTRYINDEX, script->holders);
    if (lua_rawgeti(L, -1, ref) == LUA_TTABLE) {
        for (int table = top + 1; table <= top + 2; table++) {
            lua_pushnil(L);
            lua_rawseti(L, table, ref); /* Storing nil allocates nothing. */
        }
    }
    lua_settop(L, top);
}

void *sc_lua_new_owner(lua_State *L, size_t size, lua_CFunction finish) {
    void *owner = memset(lua_newuserdatauv(L, size, 0), 0, size);
    lua_createtable(L, 0, 1);
    lua_pushcfunction(L, finish);
    lua_setfield(L, -2, "__gc");
    lua_setmetatable(L, -2);
    return owner;
}
