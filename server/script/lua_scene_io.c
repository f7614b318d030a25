#include "server/script/lua_scene_io.h"

#include "server/api/commands.h"
#include "shared/limits.h"

sc_scene_io *sc_lua_scene_io(lua_State *L) {
    sc_scene_io *io = sc_lua_desc(L)->io;
    if (!io) luaL_error(L, "this script runs without events, a store or OSC");
    return io;
}

const char *sc_lua_check_label(lua_State *L, int index, const char *what) {
    const char *text = sc_lua_check_text(L, index, NULL, SC_MAX_NAME_BYTES);
    sc_error err;
    if (!sc_check_label(what, text, &err)) luaL_argerror(L, index, err.message);
    return text;
}

int sc_lua_release_or_raise(lua_State *L, sc_buffer *bytes, bool done, const sc_error *err) {
    sc_buffer_release(bytes);
    return done ? 0 : sc_lua_raise(L, err);
}

int sc_lua_listen_to(lua_State *L, const char *prefix, const char *name) {
    sc_lua_listen(L, lua_pushfstring(L, "%s%s", prefix, name), 2);
    return 1;
}

void sc_lua_registry_set(lua_State *L, const char *table, const char *key, int value) {
    value = lua_absindex(L, value);
    luaL_getsubtable(L, LUA_REGISTRYINDEX, table);
    lua_pushvalue(L, value);
    lua_setfield(L, -2, key);
    lua_pop(L, 1);
}

int sc_lua_registry_get(lua_State *L, const char *table, const char *key) {
    luaL_getsubtable(L, LUA_REGISTRYINDEX, table);
    int type = lua_getfield(L, -1, key);
    lua_remove(L, -2);
    return type;
}

sc_scene_io_hooks *sc_lua_scene_io_hooks(lua_State *L) {
    sc_scene_io *io = sc_lua_desc(L)->io;
    if (!io) return NULL;
    sc_scene_io_hooks *hooks = sc_scene_io_hooks_of(io);
    hooks->context = sc_lua_script(L);
    return hooks;
}
