/* These bindings are sc.media, the scene's view of the media library. */
#include "server/script/lua_media_library.h"

#include "server/script/lua_scene_io.h"

#define LIBRARY_CLASS "media library"

static const sc_library *library_of(lua_State *L) { return sc_scene_io_library(sc_lua_scene_io(L)); }

static void set_number(lua_State *L, const char *name, double number) {
    sc_lua_push_value(L, &(sc_value){SC_VALUE_NUMBER, .number = number});
    lua_setfield(L, -2, name);
}

static void push_file(lua_State *L, const sc_library_file *file) {
    if (!file) {
        lua_pushnil(L);
        return;
    }
    lua_newtable(L);
    lua_pushstring(L, file->name);
    lua_setfield(L, -2, "name");
    lua_pushfstring(L, SC_LIBRARY_PREFIX "%s", file->name);
    lua_setfield(L, -2, "path");
    lua_pushstring(L, sc_library_kind_names[file->kind]);
    lua_setfield(L, -2, "kind");
    set_number(L, "bytes", (double)file->bytes);
    set_number(L, "modified", file->modified);
    if (file->kind != SC_FILE_SOUND) {
        set_number(L, "width", file->width);
        set_number(L, "height", file->height);
    }
    if (file->kind != SC_FILE_PICTURE) set_number(L, "duration", file->duration);
}

static void check_dot_call(lua_State *L) {
    if (lua_isuserdata(L, 1)) luaL_error(L, "call it with a dot, as in sc.media.list()");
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
    check_dot_call(L);
    const char *name = luaL_checkstring(L, 1);
    const sc_library_file *file = sc_library_find_path(library_of(L), name);
    push_file(L, file ? file : sc_library_find(library_of(L), name));
    return 1;
}

static int watch_files(lua_State *L) {
    check_dot_call(L);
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
    static const luaL_Reg methods[] = {{"list", list_files}, {"get", get_file}, {"watch", watch_files}, {0}};
    sc_lua_class(L, LIBRARY_CLASS, methods, NULL);
    lua_newuserdatauv(L, 0, 0);
    luaL_setmetatable(L, LIBRARY_CLASS);
    lua_setfield(L, -2, "media");
    sc_scene_io_hooks *hooks = sc_lua_scene_io_hooks(L);
    if (hooks) hooks->library_changed = deliver_change;
}
