#include "server/script/lua_offline.h"

#include <string.h>

#include "server/script/lua_scene_io.h"
#include "shared/log.h"

#define LIST_CLASS "offline list"

enum { DEFAULT_SECONDS = 8, MAX_PATH_BYTES = 4096 };

static int collect_list(lua_State *L) {
    sc_offline_list_clear(lua_touserdata(L, 1));
    return 0;
}

static sc_offline_list *push_list(lua_State *L) {
    sc_offline_list *list = memset(lua_newuserdatauv(L, sizeof *list, 0), 0, sizeof *list);
    if (luaL_newmetatable(L, LIST_CLASS)) {
        lua_pushcfunction(L, collect_list);
        lua_setfield(L, -2, "__gc");
    }
    lua_setmetatable(L, -2);
    return list;
}

static double seconds_option(lua_State *L, int table, double fallback) {
    return sc_lua_number_option(L, table, "seconds", fallback, SC_MIN_OFFLINE_SECONDS, SC_MAX_OFFLINE_SECONDS);
}

/* A viewer that is offline cannot tell whether an item is due, and may not know the date. */
static bool has_schedule(lua_State *L, int item) {
    static const char *const fields[] = {"days", "from", "to", "start", "finish"};
    bool found = false;
    for (size_t i = 0; i < SC_COUNT(fields); i++, lua_pop(L, 1)) found |= lua_getfield(L, item, fields[i]) != LUA_TNIL;
    return found;
}

static bool is_missing_upload(lua_State *L, const char *path) {
    return strncmp(path, SC_LIBRARY_PREFIX, strlen(SC_LIBRARY_PREFIX)) == 0 &&
           !sc_library_find_path(sc_scene_io_library(sc_lua_scene_io(L)), path);
}

/* The item is at the top of the stack. It is a path, or an item of a playlist control. Staff may give such an item a
 * schedule or delete its file at any time, so those items are left out, and raise no error. */
static void add_item(lua_State *L, sc_offline_list *list) {
    int item = lua_gettop(L);
    double seconds = 0;
    if (lua_istable(L, item)) {
        sc_lua_check_keys(L, item, "offline",
                          (const char *const[]){"file", "seconds", "days", "from", "to", "start", "finish", NULL});
        if (has_schedule(L, item)) return;
        seconds = seconds_option(L, item, 0);
        lua_getfield(L, item, "file");
    }
    const char *path = sc_lua_check_text(L, -1, "offline", MAX_PATH_BYTES);
    sc_error err;
    if (is_missing_upload(L, path))
        sc_log_warning("an offline list leaves out '%s', which is not in the media library", path);
    else if (!sc_offline_list_add(list, sc_lua_desc(L)->content, path, seconds, &err))
        luaL_error(L, "offline: %s", err.message);
    lua_settop(L, item);
}

static void check_list_keys(lua_State *L, int table, lua_Integer count) {
    for (lua_pushnil(L); lua_next(L, table); lua_pop(L, 1)) {
        bool listed = lua_isinteger(L, -2) && lua_tointeger(L, -2) >= 1 && lua_tointeger(L, -2) <= count;
        if (!listed && (lua_type(L, -2) != LUA_TSTRING || strcmp(lua_tostring(L, -2), "seconds") != 0))
            luaL_error(L, "offline: expected a list of files, and `seconds`; got the key '%s'",
                       luaL_tolstring(L, -2, NULL));
    }
}

sc_offline_list *sc_lua_offline_options(lua_State *L, int table) {
    sc_offline_list *list = push_list(L);
    list->quiet = !sc_lua_bool_option(L, table, "notices", true);
    int type = lua_getfield(L, table, "offline"), files = lua_gettop(L);
    if (type != LUA_TNIL) {
        if (type != LUA_TTABLE) luaL_error(L, "offline: expected a list of files, got %s", luaL_typename(L, files));
        lua_Integer count = (lua_Integer)lua_rawlen(L, files);
        check_list_keys(L, files, count);
        list->seconds = seconds_option(L, files, DEFAULT_SECONDS);
        for (lua_Integer i = 1; i <= count; i++, lua_pop(L, 1)) {
            lua_rawgeti(L, files, i);
            add_item(L, list);
        }
    }
    lua_pop(L, 1);
    return list;
}

static void set_seconds(lua_State *L, double seconds) {
    sc_lua_push_value(L, &(sc_value){SC_VALUE_NUMBER, .number = seconds});
    lua_setfield(L, -2, "seconds");
}

void sc_lua_set_offline_options(lua_State *L, const sc_offline_list *list) {
    lua_pushboolean(L, !list->quiet);
    lua_setfield(L, -2, "notices");
    if (!list->entries.count) return;
    lua_newtable(L);
    set_seconds(L, list->seconds);
    for (size_t i = 0; i < list->entries.count; i++) {
        const sc_offline_entry *entry = &list->entries.items[i];
        if (entry->seconds > 0) lua_newtable(L);
        lua_pushstring(L, sc_offline_entry_path(entry));
        if (entry->seconds > 0) {
            lua_setfield(L, -2, "file");
            set_seconds(L, entry->seconds);
        }
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
    lua_setfield(L, -2, "offline");
}
