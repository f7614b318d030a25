/* These bindings are sc.load, sc.preload and sc.unload. */
#include "server/content/content.h"
#include "server/script/binding.h"

/* This table in the registry maps the id of each load under way to its continuation. */
#define PENDING_LOADS "pending loads"

/* Checks for a path or a sheet. A sheet is replaced on the stack by its path. */
static const char *check_path(lua_State *L, int index) {
    if (lua_istable(L, index)) {
        luaL_argexpected(L, lua_getfield(L, index, "path") == LUA_TSTRING, index, "a path or a sheet");
        lua_replace(L, index);
    }
    return sc_lua_check_text(L, index, NULL, SIZE_MAX);
}

static int preload(lua_State *L) {
    sc_error err;
    for (int i = 1, count = lua_gettop(L); i <= count; i++)
        if (!sc_content_preload(sc_lua_content(L), check_path(L, i), &err)) return sc_lua_raise(L, &err);
    return 0;
}

static int unload(lua_State *L) {
    sc_error err;
    for (int i = 1, count = lua_gettop(L); i <= count; i++)
        if (!sc_content_unload(sc_lua_content(L), check_path(L, i), &err)) return sc_lua_raise(L, &err);
    return 0;
}

static int load(lua_State *L) {
    const char *path = check_path(L, 1);
    sc_content *content = sc_lua_content(L);
    lua_settop(L, 2);
    sc_ref continuation = sc_lua_keep_continuation(L, 2, "sc.load");
    sc_error err;
    uint64_t id = sc_content_load(content, path, &err);
    if (!id) {
        sc_script_drop(sc_lua_script(L), continuation);
        return sc_lua_raise_in_call(L, &err);
    }
    lua_getfield(L, LUA_REGISTRYINDEX, PENDING_LOADS);
    lua_pushinteger(L, continuation);
    lua_rawseti(L, -2, (lua_Integer)id);
    lua_pop(L, 1);
    return sc_lua_await(L, 2);
}

typedef struct {
    uint64_t id;
    const char *failure;
} load_outcome;

/* A load that an earlier show began has no continuation here. */
static int continue_load(lua_State *L) {
    const load_outcome *outcome = lua_touserdata(L, 1);
    lua_getfield(L, LUA_REGISTRYINDEX, PENDING_LOADS);
    if (lua_rawgeti(L, -1, (lua_Integer)outcome->id) == LUA_TNIL) return 0;
    sc_ref continuation = lua_tointeger(L, -1);
    lua_pushnil(L);
    lua_rawseti(L, -3, (lua_Integer)outcome->id);
    lua_pushboolean(L, !outcome->failure);
    lua_pushstring(L, outcome->failure);
    sc_lua_continue(L, continuation, 2);
    return 0;
}

void sc_script_finish_load(sc_script *script, uint64_t id, const char *failure) {
    sc_script_call(script, continue_load, &(load_outcome){id, failure});
}

void sc_lua_open_content(lua_State *L) {
    static const luaL_Reg functions[] = {{"preload", preload}, {"unload", unload}, {"load", load}, {NULL, NULL}};
    luaL_setfuncs(L, functions, 0);

    lua_newtable(L);
    lua_setfield(L, LUA_REGISTRYINDEX, PENDING_LOADS);
}
