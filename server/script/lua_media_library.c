/* These bindings are sc.media, the scene's view of the media library. */
#include "server/script/lua_media_library.h"

#include "server/script/lua_scene_io.h"

static const sc_library *library_of(lua_State *L) { return sc_scene_io_library(sc_lua_scene_io(L)); }

static void push_file(lua_State *L, const sc_library_file *file) {
    if (!file) {
        lua_pushnil(L);
        return;
    }
    lua_newtable(L);
    sc_lua_set_text(L, "name", file->name);
    lua_pushfstring(L, SC_LIBRARY_PREFIX "%s", file->name);
    lua_setfield(L, -2, "path");
    sc_lua_set_text(L, "kind", sc_library_kind_names[file->kind]);
    sc_lua_set_number(L, "bytes", (double)file->bytes);
    sc_lua_set_number(L, "modified", file->modified);
    if (file->kind != SC_FILE_SOUND) {
        sc_lua_set_number(L, "width", file->width);
        sc_lua_set_number(L, "height", file->height);
    }
    if (file->kind != SC_FILE_PICTURE) sc_lua_set_number(L, "duration", file->duration);
}

static int list_files(lua_State *L) {
    size_t count;
    const sc_library_file *files = sc_library_list(library_of(L), &count);
    lua_createtable(L, (int)count, 0);
    for (size_t i = 0; i < count; i++) {
        push_file(L, &files[i]);
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
    return 1;
}

static int get_file(lua_State *L) {

    const char *name = luaL_checkstring(L, 1);
    const sc_library_file *file = sc_library_find_path(library_of(L), name);
    push_file(L, file ? file : sc_library_find(library_of(L), name));
    return 1;
}

static int watch_files(lua_State *L) {

    sc_lua_listen(L, SC_LUA_LIBRARY_LISTENERS, 1);
    return 1;
}

static int fire_watchers(lua_State *L) {
    const char *name = lua_touserdata(L, 1);
    lua_pushstring(L, name);
    push_file(L, sc_library_find(library_of(L), name));
    sc_lua_fire(L, SC_LUA_LIBRARY_LISTENERS, 2);
    return 0;
}

static void deliver_change(void *script, const char *name) { sc_script_call(script, fire_watchers, (void *)name); }

void sc_lua_open_media_library(lua_State *L) {
    static const luaL_Reg functions[] = {{"list", list_files}, {"get", get_file}, {"watch", watch_files}, {0}};
    sc_lua_add_namespace(L, "media", functions);
    sc_scene_io_hooks *hooks = sc_lua_scene_io_hooks(L);
    if (hooks) hooks->library_changed = deliver_change;
}
