/* These bindings are sc.control and the handle that it returns. A control's value is a value in the store, so this file
 * is built on sc.store.watch and sc.store.set. */
#include <string.h>

#include "server/script/lua_json.h"
#include "server/script/lua_media_library.h"
#include "server/script/lua_scene_io.h"

#define CONTROL_CLASS "control"
/* These two tables in the registry hold the store's own functions, and the function of each button and download. */
#define STORE_FUNCTIONS "store functions for controls"
#define ACTIONS "control actions"

enum { MAX_DOWNLOAD_BYTES = 64 * 1024 * 1024 };
/* The closures that follow a control's value have these upvalues. */
enum { NAME_UPVALUE = 1, FUNCTION_UPVALUE };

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

/* ---- Following a value. */

static int call_with_value(lua_State *L) {
    lua_pushvalue(L, lua_upvalueindex(FUNCTION_UPVALUE));
    push_value(L, find_control(L, lua_upvalueindex(NAME_UPVALUE)));
    lua_call(L, 1, 0);
    return 0;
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
    lua_pushvalue(L, 1);
    lua_pushvalue(L, 3);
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

static int declare(lua_State *L) {
    const char *name = sc_lua_check_label(L, 1, "a control's name");
    luaL_checktype(L, 2, LUA_TTABLE);
    lua_settop(L, 3);
    lua_getfield(L, 2, "kind");
    const char *kind = lua_tostring(L, -1);
    bool acts = kind && (strcmp(kind, "button") == 0 || strcmp(kind, "download") == 0);
    if (acts || !lua_isnil(L, 3)) luaL_checktype(L, 3, LUA_TFUNCTION);
    sc_controls *controls = sc_scene_io_controls(sc_lua_scene_io(L));
    sc_error err;
    json_t *options = to_json(L, 2, &err);
    bool declared = options && sc_controls_declare(controls, name, options, &err);
    json_decref(options);
    if (!declared) return sc_lua_raise_in_call(L, &err);

    if (acts)
        sc_lua_registry_set(L, ACTIONS, name, 3);
    else if (!lua_isnil(L, 3))
        follow_value(L, find_control(L, 1));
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
