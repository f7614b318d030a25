/* These bindings are sc.control and the handle that it returns. A control's value is a value in the store, so this file
 * is built on sc.store.watch and sc.store.set. */
#include <string.h>

#include "server/content/content.h"
#include "server/script/lua_json.h"
#include "server/script/lua_media_library.h"
#include "server/script/lua_scene_io.h"
#include "shared/log.h"
#include "shared/text.h"

#define CONTROL_CLASS "control"
/* These two tables in the registry hold the store's own functions, and the function of each button and download. */
#define STORE_FUNCTIONS "store functions for controls"
#define ACTIONS "control actions"

enum { MAX_DOWNLOAD_BYTES = 64 * 1024 * 1024 };
/* The closures that follow a control's value have these upvalues. */
enum { NAME_UPVALUE = 1, FUNCTION_UPVALUE };
/* While sc.control runs, its three arguments and the option `check` are at these places on the stack. */
enum { NAME_INDEX = 1, OPTIONS_INDEX, FUNCTION_INDEX, CHECK_INDEX };

static const sc_control *find_control(lua_State *L, int name) {
    return sc_controls_find(sc_scene_io_controls(sc_lua_scene_io(L)), lua_tostring(L, name));
}

static int push_json(lua_State *L) {
    sc_lua_push_json(L, lua_touserdata(L, 1));
    return 1;
}

/* The conversion is protected, so that the JSON value is freed even if Lua runs out of memory. */
static void push_value(lua_State *L, const sc_control *control) {
    json_t *value = control->key ? sc_scene_io_control_value(sc_lua_scene_io(L), control) : NULL;
    lua_pushcfunction(L, push_json);
    lua_pushlightuserdata(L, value);
    int status = lua_pcall(L, 1, 1, 0);
    json_decref(value);
    if (status != LUA_OK) lua_error(L);
}

/* Returns a new reference, or NULL with an error. */
static json_t *to_json(lua_State *L, int index, sc_error *err) {
    sc_buffer *text = sc_lua_print_json(L, index, err);
    json_t *value = text ? sc_json_parse(sc_buffer_bytes(text), err) : NULL;
    sc_buffer_release(text);
    return value;
}

/* ---- Spreadsheets. */

/* Replaces the text at the top of the stack with its rows and its columns' names. If the text does not suit the csv
 * control, this replaces it with the reason and returns false. */
static bool read_rows(lua_State *L, json_t *control_options) {
    lua_getglobal(L, "require");
    lua_pushliteral(L, "scenecast.csv_control");
    lua_call(L, 1, 1);
    lua_insert(L, -2);
    sc_lua_push_json(L, json_object_get(control_options, "columns"));
    int status = lua_pcall(L, 2, 2, 0);
    if (status != LUA_OK && status != LUA_ERRRUN) lua_error(L);
    return status == LUA_OK;
}

/* Replaces a csv control's text with its rows and names. Stored text that no longer suits gives way to the default. */
static void read_rows_in_force(lua_State *L, const sc_control *control) {
    json_t *options = control->options, *fallback = control->fallback;
    const char *name = control->name;
    if (read_rows(L, options)) return;
    sc_log_warning("the control '%s' uses its default in place of the stored text: %s", name, lua_tostring(L, -1));
    lua_pop(L, 1);
    sc_lua_push_json(L, fallback);
    if (!read_rows(L, options)) lua_error(L);
}

/* Pushes the text of a file in the scene's folder, without its byte order mark. */
static int push_file_text(lua_State *L, const char *path) {
    sc_content *content = sc_lua_desc(L)->content;
    if (!content) return luaL_error(L, "this scene cannot load files");
    sc_error err;
    sc_buffer *file = sc_folder_read(sc_content_folder(content), path, SC_MAX_CSV_CONTROL_BYTES, &err);
    if (!file) return sc_lua_raise(L, &err);
    const char *text = lua_pushlstring(L, (const char *)file->data, file->size);
    size_t size = file->size, mark = sc_text_bom_size(text, size);
    sc_buffer_release(file);
    if (!size) return luaL_error(L, "%s: it is empty, as if its export had failed", path);
    if (!sc_text_valid(text, size)) return luaL_error(L, "%s: it is not UTF-8 text; save it as \"CSV UTF-8\"", path);
    lua_pushlstring(L, text + mark, size - mark);
    return 1;
}

/* Makes the scene's file that a csv control names its default, in the options at the top of the stack. */
static void load_default_file(lua_State *L) {
    int options = lua_gettop(L);
    if (lua_getfield(L, options, "file") == LUA_TSTRING) {
        const char *path = lua_tostring(L, -1);
        if (lua_getfield(L, options, "default") != LUA_TNIL) luaL_error(L, "control: give file or default, not both");
        push_file_text(L, path);
        lua_setfield(L, options, "default");
    }
    lua_settop(L, options);
}

/* ---- Following a value. */

static int call_with_value(lua_State *L) {
    const sc_control *control = find_control(L, lua_upvalueindex(NAME_UPVALUE));
    lua_settop(L, 0);
    lua_pushvalue(L, lua_upvalueindex(FUNCTION_UPVALUE));
    push_value(L, control);
    if (control->kind == SC_CONTROL_CSV) read_rows_in_force(L, control);
    lua_call(L, lua_gettop(L) - 1, 0);
    return 0;
}

/* The store calls this with each value that comes from outside. Its function is the option `check`, which may be
 * nil. */
static int check_new_value(lua_State *L) {
    const sc_control *control = find_control(L, lua_upvalueindex(NAME_UPVALUE));
    lua_settop(L, 1);
    if (control->kind == SC_CONTROL_CSV && !read_rows(L, control->options)) {
        lua_pushboolean(L, false);
        lua_insert(L, 1);
        return 2;
    }
    if (lua_isnil(L, lua_upvalueindex(FUNCTION_UPVALUE))) return 0;
    lua_pushvalue(L, lua_upvalueindex(FUNCTION_UPVALUE));
    lua_insert(L, 1);
    lua_call(L, lua_gettop(L) - 1, 2);
    return 2;
}

static void install_check(lua_State *L, const sc_control *control) {
    lua_pushvalue(L, NAME_INDEX);
    lua_pushvalue(L, CHECK_INDEX);
    lua_pushcclosure(L, check_new_value, 2);
    sc_lua_registry_set(L, SC_LUA_CONTROL_CHECKS, control->key, -1);
}

/* A media control gives way to its default when its file is deleted, and comes back when the file does. */
static int call_if_its_file_changed(lua_State *L) {
    const char *path = lua_pushfstring(L, SC_LIBRARY_PREFIX "%s", lua_tostring(L, 1));
    const sc_buffer *text =
        sc_scene_io_get(sc_lua_scene_io(L), find_control(L, lua_upvalueindex(NAME_UPVALUE))->key).text;
    json_t *stored = text ? sc_json_parse(sc_buffer_bytes(text), NULL) : NULL;
    bool its_file = json_is_string(stored) && strcmp(json_string_value(stored), path) == 0;
    json_decref(stored);
    return its_file ? call_with_value(L) : 0;
}

static void push_follower(lua_State *L, lua_CFunction follower) {
    lua_pushvalue(L, NAME_INDEX);
    lua_pushvalue(L, FUNCTION_INDEX);
    lua_pushcclosure(L, follower, 2);
}

static void follow_value(lua_State *L, const sc_control *control) {
    bool stored = sc_scene_io_get(sc_lua_scene_io(L), control->key).text != NULL;
    bool has_default = json_object_get(control->options, "default") != NULL;
    if (control->kind == SC_CONTROL_MEDIA) {
        push_follower(L, call_if_its_file_changed);
        sc_lua_listen(L, SC_LUA_LIBRARY_LISTENERS, -1);
    }
    sc_lua_registry_get(L, STORE_FUNCTIONS, "watch");
    lua_pushstring(L, control->key);
    push_follower(L, call_with_value);
    lua_call(L, 2, 0);
    if (stored || !has_default) return;
    push_follower(L, call_with_value);
    lua_call(L, 0, 0);
}

/* ---- Buttons and downloads. */

typedef struct {
    const char *name;
    sc_buffer *download; /* This is NULL for a button. */
} control_run;

static int call_action(lua_State *L) {
    const control_run *run = lua_touserdata(L, 1);
    sc_lua_registry_get(L, ACTIONS, run->name);
    lua_pushboolean(L, true);
    lua_call(L, 1, 1);
    if (!run->download) return 0;
    size_t size;
    const char *text = lua_tolstring(L, -1, &size);
    if (!text) return luaL_error(L, "the download '%s' must return a string, not %s", run->name, luaL_typename(L, -1));
    if (size > MAX_DOWNLOAD_BYTES) return luaL_error(L, "a download has at most %d bytes", MAX_DOWNLOAD_BYTES);
    sc_buffer_append(run->download, text, size);
    return 0;
}

static bool run_control(void *script, const char *name, sc_buffer *download) {
    return sc_script_call(script, call_action, &(control_run){name, download});
}

/* ---- sc.control and its handle. */

/* Pushes a copy of the options without `check`, which JSON cannot hold. */
static void push_plain_options(lua_State *L) {
    lua_newtable(L);
    for (lua_pushnil(L); lua_next(L, OPTIONS_INDEX);) {
        lua_pushvalue(L, -2);
        lua_insert(L, -2);
        lua_rawset(L, -4);
    }
    lua_pushnil(L);
    lua_setfield(L, -2, "check");
}

static int declare(lua_State *L) {
    const char *name = sc_lua_check_label(L, NAME_INDEX, "a control's name");
    luaL_checktype(L, OPTIONS_INDEX, LUA_TTABLE);
    lua_settop(L, FUNCTION_INDEX);
    bool checks = lua_getfield(L, OPTIONS_INDEX, "check") != LUA_TNIL;
    const char *kind = lua_getfield(L, OPTIONS_INDEX, "kind") == LUA_TSTRING ? lua_tostring(L, -1) : "";
    bool acts = strcmp(kind, "button") == 0 || strcmp(kind, "download") == 0, is_csv = strcmp(kind, "csv") == 0;
    if (acts || !lua_isnil(L, FUNCTION_INDEX)) luaL_checktype(L, FUNCTION_INDEX, LUA_TFUNCTION);
    if (checks && acts) return luaL_error(L, "control: a %s has no value to check", kind);
    if (checks && !lua_isfunction(L, CHECK_INDEX))
        return luaL_error(L, "control: check: expected a function, got a %s", luaL_typename(L, CHECK_INDEX));
    push_plain_options(L);
    if (is_csv) load_default_file(L);
    sc_controls *controls = sc_scene_io_controls(sc_lua_scene_io(L));
    sc_error err;
    json_t *options = to_json(L, lua_gettop(L), &err);
    bool declared = options && sc_controls_declare(controls, name, options, &err);
    json_decref(options);
    if (!declared) return sc_lua_raise_in_call(L, &err);

    const sc_control *control = find_control(L, NAME_INDEX);
    if (checks || is_csv) install_check(L, control);
    if (is_csv) {
        const char *file = json_string_value(json_object_get(control->options, "file"));
        sc_lua_push_json(L, control->fallback);
        if (!read_rows(L, control->options))
            return luaL_error(L, "control: %s: %s", file ? file : "default", lua_tostring(L, -1));
    }
    if (acts)
        sc_lua_registry_set(L, ACTIONS, name, FUNCTION_INDEX);
    else if (!lua_isnil(L, FUNCTION_INDEX))
        follow_value(L, control);
    lua_newuserdatauv(L, 0, 1);
    luaL_setmetatable(L, CONTROL_CLASS);
    lua_pushvalue(L, 1);
    lua_setiuservalue(L, -2, 1);
    return 1;
}

static int get_name(lua_State *L) {
    lua_getiuservalue(L, 1, 1);
    return 1;
}

static int get_value(lua_State *L) {
    get_name(L);
    push_value(L, find_control(L, -1));
    return 1;
}

static int set_value(lua_State *L) {
    get_name(L);
    const sc_control *control = find_control(L, -1);
    if (!control->key) return luaL_error(L, "the control '%s' has no value", control->name);
    sc_error err;
    json_t *value = lua_isnil(L, 3) ? NULL : to_json(L, 3, &err);
    /* Unlike an editor, the scene may name any file. */
    bool good = lua_isnil(L, 3) || (value && sc_control_check(control, NULL, value, NULL, &err));
    json_decref(value);
    if (!good) return luaL_error(L, "the control '%s': %s", control->name, err.message);
    if (control->kind == SC_CONTROL_CSV && !lua_isnil(L, 3)) {
        lua_pushvalue(L, 3);
        if (!read_rows(L, control->options))
            return luaL_error(L, "the control '%s': %s", control->name, lua_tostring(L, -1));
    }
    sc_lua_registry_get(L, STORE_FUNCTIONS, "set");
    lua_pushstring(L, control->key);
    lua_pushvalue(L, 3);
    lua_call(L, 2, 0);
    return 0;
}

void sc_lua_open_controls(lua_State *L) {
    static const char *const borrowed[] = {"watch", "set"};
    lua_getfield(L, -1, "store");
    for (size_t i = 0; i < SC_COUNT(borrowed); i++, lua_pop(L, 1)) {
        lua_getfield(L, -1, borrowed[i]);
        sc_lua_registry_set(L, STORE_FUNCTIONS, borrowed[i], -1);
    }
    lua_pop(L, 1);
    sc_lua_class(L, CONTROL_CLASS, NULL,
                 (const sc_lua_field[]){{"name", get_name, NULL}, {"value", get_value, set_value}, {0}});
    luaL_setfuncs(L, (const luaL_Reg[]){{"control", declare}, {0}}, 0);
    sc_scene_io_hooks *hooks = sc_lua_scene_io_hooks(L);
    if (hooks) hooks->run_control = run_control;
}
