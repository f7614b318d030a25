/* These bindings let `require` find the Lua modules that are built into the server, from server/script/lua. */
#include <string.h>

#include "server/script/binding.h"
#include "shared/embedded_file.h"

/* mk/embed.mk makes this table. A name is a path such as "scenecast/ui.lua". */
extern const sc_embedded_file sc_lua_modules[];

static int search_built_in(lua_State *L) {
    const char *path = lua_pushfstring(L, "%s.lua", luaL_gsub(L, luaL_checkstring(L, 1), ".", "/"));
    const sc_embedded_file *file = sc_lua_modules;
    while (file->name && strcmp(file->name, path) != 0) file++;
    if (!file->name) return 0;
    const char *chunk_name = lua_pushfstring(L, "@%s", path);
    return luaL_loadbufferx(L, file->data, file->size, chunk_name, "t") == LUA_OK ? 1 : lua_error(L);
}

/* The searcher goes last, so that a copy of a module in the scene's folder takes the place of the built-in one. */
void sc_lua_open_modules(lua_State *L) {
    lua_getglobal(L, "package");
    lua_getfield(L, -1, "searchers");
    lua_pushcfunction(L, search_built_in);
    lua_rawseti(L, -2, luaL_len(L, -2) + 1);
    lua_pop(L, 2);
}

void sc_lua_require(lua_State *L, const char *name) {
    lua_getglobal(L, "require");
    lua_pushstring(L, name);
    lua_call(L, 1, 1);
}
