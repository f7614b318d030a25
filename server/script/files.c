/* These functions read Lua files as people save them, and find them in the scene's folder. */
#include <string.h>
#include <unistd.h>

#include "server/script/state.h"
#include "shared/file.h"
#include "shared/text.h"

enum { MAX_SCRIPT_BYTES = 64 * 1024 * 1024 };

static void note_file(lua_State *L, const char *path) {
    const sc_script_desc *desc = sc_lua_desc(L);
    if (desc->on_file) desc->on_file(desc->context, path);
}

static bool check_source(lua_State *L, const char *text, size_t size, sc_error *err) {
    if (sc_text_utf16_encoding((sc_bytes){(const uint8_t *)text, size}))
        return sc_fail(err, "it is saved as UTF-16; save it as UTF-8");
    if (text[0] == LUA_SIGNATURE[0]) return sc_fail(err, "it is compiled or binary; a scene is Lua source");
    /* An editor empties a file before it writes it, and an empty scene would load and blank the show. */
    if (!size && sc_lua_desc(L)->previous) return sc_fail(err, "it is empty, as if it were still being saved");
    return true;
}

/* Lua shows a stray byte only by its number, and the character that it starts looks harmless in an editor. */
static void explain_stray_byte(lua_State *L) {
    const char *byte = lua_isstring(L, -1) ? strstr(lua_tostring(L, -1), "near '<\\") : NULL;
    if (!byte || strtol(strchr(byte, '\\') + 1, NULL, 10) < 128) return;
    lua_pushliteral(L, "; outside strings and comments Lua takes only ASCII, so look for a no-break space, a curly "
                       "quote, a long dash or an accent");
    lua_concat(L, 2);
}

void sc_lua_load_file(lua_State *L, const char *path) {
    const char *chunk_name = lua_pushfstring(L, "@%s", path);
    sc_error err;
    note_file(L, path);
    sc_buffer *file = sc_file_read(path, MAX_SCRIPT_BYTES, &err);
    if (!file) {
        sc_lua_raise(L, &err);
        return;
    }
    const char *text = (const char *)file->data;
    size_t skipped = sc_text_bom_size(text, file->size);
    if (text[skipped] == '#') skipped += strcspn(text + skipped, "\r\n");
    bool readable = check_source(L, text, file->size, &err);
    int status = readable ? luaL_loadbufferx(L, text + skipped, file->size - skipped, chunk_name, "t") : LUA_OK;
    sc_buffer_release(file);
    if (!readable) luaL_error(L, "%s:1: %s", path, err.message);
    if (status == LUA_ERRSYNTAX) explain_stray_byte(L);
    if (status != LUA_OK) lua_error(L);
    lua_remove(L, -2);
}

static int search_folder(lua_State *L) {
    static const char *const forms[] = {"%s/%s.lua", "%s/%s/init.lua"};
    const char *name = luaL_gsub(L, luaL_checkstring(L, 1), ".", "/");
    for (size_t i = 0; i < SC_COUNT(forms); i++) {
        const char *path = lua_pushfstring(L, forms[i], sc_lua_desc(L)->folder, name);
        if (access(path, F_OK) != 0) continue;
        sc_lua_load_file(L, path);
        lua_insert(L, -2);
        return 2;
    }
    const char *likeliest = lua_tostring(L, -(int)SC_COUNT(forms));
    note_file(L, likeliest); /* --watch then sees the file appear. */
    lua_pushfstring(L, "no file '%s'", likeliest);
    return 1;
}

static int count_results(lua_State *L, int status, lua_KContext context) {
    (void)status, (void)context;
    return lua_gettop(L);
}

/* Wraps dofile or loadfile, so that a relative path starts from the scene's folder. */
static int from_folder(lua_State *L) {
    const char *path = luaL_checkstring(L, 1);
    if (path[0] != '/') {
        path = lua_pushfstring(L, "%s/%s", sc_lua_desc(L)->folder, path);
        lua_replace(L, 1);
    }
    note_file(L, path);
    lua_pushvalue(L, lua_upvalueindex(1));
    lua_insert(L, 1);
    lua_callk(L, lua_gettop(L) - 1, LUA_MULTRET, 0, count_results); /* A file that a task runs may wait. */
    return lua_gettop(L);
}

void sc_lua_open_files(lua_State *L) {
    static const char *const loaders[] = {"dofile", "loadfile"};
    if (!sc_lua_desc(L)->folder) return;
    for (size_t i = 0; i < SC_COUNT(loaders); i++) {
        lua_getglobal(L, loaders[i]);
        lua_pushcclosure(L, from_folder, 1);
        lua_setglobal(L, loaders[i]);
    }
    lua_getglobal(L, "package");
    lua_getfield(L, -1, "searchers");
    /* The scene's folder is searched after `preload` and before the system. */
    for (lua_Integer i = luaL_len(L, -1); i >= 2; i--) {
        lua_rawgeti(L, -1, i);
        lua_rawseti(L, -2, i + 1);
    }
    lua_pushcfunction(L, search_folder);
    lua_rawseti(L, -2, 2);
    lua_pop(L, 2);
}
