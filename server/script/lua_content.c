/* sc.sheet and sc.preload. */
#include "server/content/content.h"
#include "server/script/binding.h"

static sc_content *check_content(lua_State *L) {
    sc_content *content = sc_lua_desc(L)->content;
    if (!content) luaL_error(L, "this scene cannot load files");
    return content;
}

static int load_sheet(lua_State *L) {
    const char *path = sc_lua_check_text(L, 1, NULL, SIZE_MAX);
    const char *const *names;
    size_t count;
    sc_error err;
    if (!sc_content_sheet(check_content(L), path, &names, &count, &err)) return sc_lua_raise(L, &err);
    lua_createtable(L, 0, 2);
    lua_pushvalue(L, 1);
    lua_setfield(L, -2, "path");
    lua_createtable(L, (int)count, 0);
    for (size_t i = 0; i < count; i++) {
        lua_pushstring(L, names[i]);
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
    lua_setfield(L, -2, "frames");
    return 1;
}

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
        if (!sc_content_preload(check_content(L), check_path(L, i), &err)) return sc_lua_raise(L, &err);
    return 0;
}

void sc_lua_open_content(lua_State *L) {
    static const luaL_Reg functions[] = {{"sheet", load_sheet}, {"preload", preload}, {NULL, NULL}};
    luaL_setfuncs(L, functions, 0);
}
