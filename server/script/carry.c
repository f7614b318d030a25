/* Carries sc.keep from the old Lua state to the new one at a reload. */
#include "server/script/state.h"
#include "shared/log.h"

static bool is_plain(lua_State *L, int index) {
    int type = lua_type(L, index);
    return type == LUA_TBOOLEAN || type == LUA_TNUMBER || type == LUA_TSTRING || type == LUA_TTABLE;
}

enum { MAX_DEPTH = 200 };

/* Pushes a copy of the old state's value. `copies` maps the old tables to the new, so sharing and cycles survive. */
static void copy(lua_State *L, int copies, lua_State *old, int index, int depth) {
    size_t size = 0;
    if (lua_isboolean(old, index)) {
        lua_pushboolean(L, lua_toboolean(old, index));
    } else if (lua_isinteger(old, index)) {
        lua_pushinteger(L, lua_tointeger(old, index));
    } else if (lua_type(old, index) == LUA_TNUMBER) {
        lua_pushnumber(L, lua_tonumber(old, index));
    } else if (lua_type(old, index) == LUA_TSTRING) {
        const char *text = lua_tolstring(old, index, &size);
        lua_pushlstring(L, text, size);
    } else if (lua_rawgetp(L, copies, lua_topointer(old, index)) == LUA_TNIL) {
        lua_pop(L, 1);
        lua_newtable(L);
        lua_pushvalue(L, -1);
        lua_rawsetp(L, copies, lua_topointer(old, index));
        if (depth == MAX_DEPTH || !lua_checkstack(L, 4) || !lua_checkstack(old, 2)) {
            sc_log_warning("sc.keep is nested more than %d deep: what lies below that is not kept", MAX_DEPTH);
            return;
        }
        for (lua_pushnil(old); lua_next(old, index); lua_pop(old, 1)) {
            if (!is_plain(old, -2) || !is_plain(old, -1)) continue;
            copy(L, copies, old, lua_gettop(old) - 1, depth + 1);
            copy(L, copies, old, lua_gettop(old), depth + 1);
            lua_rawset(L, -3);
        }
    }
}

/* Its argument is the new state. It runs in the old one because even looking up a name may allocate there. */
static int hand_over(lua_State *old) {
    lua_State *L = lua_touserdata(old, 1);
    lua_getfield(old, LUA_REGISTRYINDEX, SC_LUA_MODULE_KEY);
    lua_pushliteral(old, "keep");
    if (lua_rawget(old, -2) == LUA_TTABLE) copy(L, lua_gettop(L), old, lua_gettop(old), 0);
    return 0;
}

void sc_lua_carry_keep(lua_State *L, sc_script *previous) {
    lua_newtable(L); /* the copies so far; the result, if there is nothing to carry */
    if (!previous) return;
    int result = lua_gettop(L);
    lua_pushcfunction(previous->L, hand_over);
    lua_pushlightuserdata(previous->L, L);
    if (lua_pcall(previous->L, 1, 0, 0) != LUA_OK) lua_pop(previous->L, 1);
    lua_copy(L, -1, result);
    lua_settop(L, result);
}
