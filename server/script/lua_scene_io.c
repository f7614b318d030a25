/* Events, the store, OSC and TUIO. */
#include <fnmatch.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "server/api/commands.h"
#include "server/api/scene_io.h"
#include "server/script/lua_json.h"
#include "server/script/lua_screens.h"
#include "server/script/state.h"
#include "shared/clock.h"
#include "shared/limits.h"

/* Tables in the registry. */
#define CHECKS "store checks"             /* by key */
#define FIRING "store watchers under way" /* by key */
#define PATTERNS "OSC patterns"           /* in order, and as a set */
#define STORE "store"

/* The start of the name of a list of listeners. */
#define EVENT_LIST "event "
#define WATCH_LIST "store "
#define OSC_LIST "osc "

enum { MAX_PATTERNS = 10000 };

static sc_scene_io *outside_of(lua_State *L) {
    sc_scene_io *io = sc_lua_desc(L)->io;
    if (!io) luaL_error(L, "this script runs without the outside");
    return io;
}

static const char *check_label(lua_State *L, int index, const char *what) {
    const char *text = sc_lua_check_text(L, index, NULL, SC_MAX_NAME_BYTES);
    sc_error err;
    if (!sc_check_label(what, text, &err)) luaL_argerror(L, index, err.message);
    return text;
}

/* Raises the error unless `done`, once the bytes are released. */
static int finish(lua_State *L, sc_buffer *bytes, bool done, const sc_error *err) {
    sc_buffer_release(bytes);
    return done ? 0 : sc_lua_raise(L, err);
}

static int listen_to(lua_State *L, const char *prefix, const char *name) {
    sc_lua_listen(L, lua_pushfstring(L, "%s%s", prefix, name), 2);
    return 1;
}

/* What a hook passes through sc_script_call, and gets back. */
typedef struct {
    const char *name;
    json_t *value;
    const sc_osc_message *message;
    sc_error *reason;
    int listeners;
    bool refused;
} delivery;

/* ---- Events. */

static int on_event(lua_State *L) {
    luaL_checktype(L, 2, LUA_TFUNCTION);
    return listen_to(L, EVENT_LIST, check_label(L, 1, "an event's name"));
}

static int emit(lua_State *L) {
    sc_scene_io *io = outside_of(L);
    const char *name = check_label(L, 1, "an event's name");
    lua_settop(L, 2);
    sc_error err;
    sc_buffer *payload = sc_lua_print_json(L, 2, &err);
    return finish(L, payload, payload && sc_scene_io_emit(io, name, payload, &err), &err);
}

static int fire_event(lua_State *L) {
    delivery *d = lua_touserdata(L, 1);
    const char *list = lua_pushfstring(L, EVENT_LIST "%s", d->name);
    if (!sc_lua_has_listeners(L, list)) return 0;
    sc_lua_push_json(L, d->value);
    d->listeners = sc_lua_fire(L, list, 1);
    return 0;
}

static int hear_event(void *script, const char *name, json_t *payload) {
    delivery d = {name, .value = payload};
    sc_script_call(script, fire_event, &d);
    return d.listeners;
}

/* ---- The store. */

static const char *check_key(lua_State *L) {
    if (lua_isuserdata(L, 1)) luaL_error(L, "call it with a dot, as in sc.store.get(key)");
    return check_label(L, 1, "a key");
}

static bool push_stored(lua_State *L, const char *key) {
    const sc_buffer *text = sc_scene_io_get(outside_of(L), key).text;
    if (text)
        sc_lua_push_json_text(L, sc_buffer_bytes(text));
    else
        lua_pushnil(L);
    return text != NULL;
}

static void mark(lua_State *L, const char *table, const char *key, int value) {
    value = lua_absindex(L, value);
    lua_getfield(L, LUA_REGISTRYINDEX, table);
    lua_pushvalue(L, value);
    lua_setfield(L, -2, key);
    lua_pop(L, 1);
}

static int push_mark(lua_State *L, const char *table, const char *key) {
    lua_getfield(L, LUA_REGISTRYINDEX, table);
    int type = lua_getfield(L, -1, key);
    lua_remove(L, -2);
    return type;
}

static int fire_watchers_unguarded(lua_State *L) {
    const delivery *d = lua_touserdata(L, 1);
    const char *list = lua_pushfstring(L, WATCH_LIST "%s", d->name);
    if (d->value)
        sc_lua_push_json(L, d->value);
    else
        push_stored(L, d->name);
    sc_lua_fire(L, list, 1);
    return 0;
}

/* A watcher that sets its own key does not start itself again. */
static int fire_watchers(lua_State *L) {
    delivery *d = lua_touserdata(L, 1);
    if (!sc_lua_has_listeners(L, lua_pushfstring(L, WATCH_LIST "%s", d->name))) return 0;
    if (push_mark(L, FIRING, d->name) != LUA_TNIL) return 0;
    lua_pushboolean(L, true);
    mark(L, FIRING, d->name, -1);
    sc_script_call(sc_lua_script(L), fire_watchers_unguarded, d);
    mark(L, FIRING, d->name, -2);
    return 0;
}

static void hear_stored(void *script, const char *key, json_t *value) {
    sc_script_call(script, fire_watchers, &(delivery){key, .value = value});
}

static int store_get(lua_State *L) {
    push_stored(L, check_key(L));
    return 1;
}

static int store_set(lua_State *L) {
    sc_scene_io *io = outside_of(L);
    const char *key = check_key(L);
    luaL_checkany(L, 2);
    sc_error err;
    sc_buffer *text = lua_isnil(L, 2) ? NULL : sc_lua_print_json(L, 2, &err);
    finish(L, text, (text || lua_isnil(L, 2)) && sc_scene_io_set(io, key, text, &err), &err);
    hear_stored(sc_lua_script(L), key, NULL);
    return 0;
}

static int store_age(lua_State *L) {
    sc_kv_value value = sc_scene_io_get(outside_of(L), check_key(L));
    if (value.text)
        lua_pushnumber(L, fmax((double)(sc_clock_unix_us() - value.written_us) / 1e6, 0));
    else
        lua_pushnil(L);
    return 1;
}

static int call_with_stored(lua_State *L) {
    lua_pushvalue(L, 2);
    if (push_stored(L, lua_tostring(L, 1))) lua_call(L, 1, 0);
    return 0;
}

static int store_watch(lua_State *L) {
    const char *key = check_key(L);
    luaL_checktype(L, 2, LUA_TFUNCTION);
    listen_to(L, WATCH_LIST, key);
    int handle = lua_gettop(L);
    push_mark(L, FIRING, key);
    lua_pushboolean(L, true);
    mark(L, FIRING, key, -1);
    /* A stored value that upsets the watcher is reported like any callback's error: otherwise it would keep the scene
     * from loading, and so keep the feed from ever replacing it. */
    lua_pushcfunction(L, call_with_stored);
    lua_pushvalue(L, 1);
    lua_pushvalue(L, 2);
    sc_lua_call_reported(L, 2);
    mark(L, FIRING, key, handle + 1);
    lua_settop(L, handle);
    return 1;
}

static int store_check(lua_State *L) {
    const char *key = check_key(L);
    if (!lua_isnil(L, 2)) luaL_checktype(L, 2, LUA_TFUNCTION);
    mark(L, CHECKS, key, 2);
    return 0;
}

static int run_check(lua_State *L) {
    delivery *d = lua_touserdata(L, 1);
    if (push_mark(L, CHECKS, d->name) == LUA_TNIL) return 0;
    sc_lua_push_json(L, d->value);
    lua_call(L, 1, 2);
    /* `return nil, "why"` is how Lua usually says no. */
    d->refused = !lua_toboolean(L, -2) && (!lua_isnil(L, -2) || !lua_isnil(L, -1));
    sc_error_set(d->reason, "%s", lua_isstring(L, -1) ? lua_tostring(L, -1) : "the scene refuses this value");
    return 0;
}

static bool hear_check(void *script, const char *key, json_t *value, sc_error *reason) {
    delivery d = {key, value, .reason = reason};
    if (sc_script_call(script, run_check, &d)) return !d.refused;
    return sc_fail(reason, "the scene's check raised an error on this value; the server's log has it");
}

/* ---- OSC. */

static int on_osc(lua_State *L) {
    const char *pattern = check_label(L, 1, "a pattern");
    luaL_argcheck(L, pattern[0] == '/', 1, "an OSC pattern begins with a slash");
    luaL_checktype(L, 2, LUA_TFUNCTION);
    if (push_mark(L, PATTERNS, pattern) == LUA_TNIL) {
        lua_getfield(L, LUA_REGISTRYINDEX, PATTERNS);
        lua_Integer count = luaL_len(L, -1);
        if (count >= MAX_PATTERNS) return luaL_error(L, "a scene has at most %d OSC patterns", MAX_PATTERNS);
        if (count == 0) sc_scene_io_expect_osc(outside_of(L));
        lua_pushfstring(L, OSC_LIST "%s", pattern);
        mark(L, PATTERNS, pattern, -1);
        lua_rawseti(L, -2, count + 1);
    }
    return listen_to(L, OSC_LIST, pattern);
}

static int fire_osc(lua_State *L) {
    delivery *d = lua_touserdata(L, 1);
    const sc_osc_message *message = d->message;
    luaL_checkstack(L, (int)message->count + 4, NULL);
    lua_getfield(L, LUA_REGISTRYINDEX, PATTERNS);
    for (lua_Integer i = 1, count = luaL_len(L, 2); i <= count; i++, lua_settop(L, 2)) {
        lua_rawgeti(L, 2, i);
        const char *list = lua_tostring(L, -1);
        if (fnmatch(list + strlen(OSC_LIST), message->address, FNM_PATHNAME) != 0) continue;
        lua_pushstring(L, message->address);
        for (size_t argument = 0; argument < message->count; argument++)
            sc_lua_push_value(L, &message->arguments[argument]);
        d->listeners += sc_lua_fire(L, list, (int)message->count + 1);
    }
    return 0;
}

static int hear_osc(void *script, const sc_osc_message *message) {
    delivery d = {.message = message};
    sc_script_call(script, fire_osc, &d);
    return d.listeners;
}

static sc_osc_argument check_osc_argument(lua_State *L, int index) {
    sc_value value = sc_lua_to_scalar(L, index);
    if (value.type == SC_VALUE_NUMBER)
        sc_lua_check_number(L, index, NULL);
    else if (value.type == SC_VALUE_STRING)
        luaL_argcheck(L, strlen(value.text) == value.size, index, "an OSC string cannot hold a NUL");
    else if (value.type != SC_VALUE_BOOL && value.type != SC_VALUE_NIL)
        luaL_typeerror(L, index, "a number, a string, a boolean or nil");
    bool is_integer = lua_isinteger(L, index);
    return (sc_osc_argument){value, is_integer, is_integer ? lua_tointeger(L, index) : 0};
}

static int osc_send(lua_State *L) {
    sc_scene_io *io = outside_of(L);
    sc_endpoint to;
    sc_error err;
    if (!sc_endpoint_parse(sc_lua_check_text(L, 1, NULL, sizeof to), NULL, &to, &err)) luaL_argerror(L, 1, err.message);
    const char *address = sc_lua_check_text(L, 2, NULL, SC_MAX_OSC_BYTES);
    int count = lua_gettop(L) - 2;
    if (count > SC_MAX_OSC_ARGUMENTS)
        return luaL_error(L, "an OSC message has at most %d arguments", SC_MAX_OSC_ARGUMENTS);
    sc_osc_argument arguments[SC_MAX_OSC_ARGUMENTS];
    for (int i = 0; i < count; i++) arguments[i] = check_osc_argument(L, i + 3);
    sc_buffer *packet = sc_osc_write(address, arguments, (size_t)count, &err);
    return finish(L, packet, packet && sc_scene_io_send(io, &to, packet, &err), &err);
}

/* ---- TUIO. */

static sc_local_desc check_place(lua_State *L) {
    const sc_stage *stage =
        lua_getfield(L, 1, "stage") == LUA_TNIL ? sc_lua_engine(L)->main : sc_lua_check_stage(L, lua_gettop(L));
    return (sc_local_desc){
        .stage = stage->root, .rect = sc_lua_rect_option(L, 1, stage), .rotate = sc_lua_rotate_option(L, 1, 0)};
}

static int tuio(lua_State *L) {
    static const char *const options[] = {"port",  "listen", "stage",  "x",           "y",
                                          "width", "height", "rotate", "stuck_after", NULL};
    sc_scene_io *io = outside_of(L);
    if (lua_isnone(L, 1)) lua_newtable(L);
    sc_lua_check_options(L, 1, options);
    double port = sc_lua_number_option(L, 1, "port", 3333, 0, 65535);
    if (port != trunc(port)) return luaL_error(L, "port: expected a whole number");
    sc_surface_desc desc = {
        {"127.0.0.1", (int)port}, check_place(L), sc_lua_number_option(L, 1, "stuck_after", 3, 0.01, 3600)};
    if (lua_getfield(L, 1, "listen") != LUA_TNIL)
        snprintf(desc.listen.host, sizeof desc.listen.host, "%s",
                 sc_lua_check_text(L, -1, "listen", SC_MAX_NAME_BYTES));
    sc_error err;
    return finish(L, NULL, sc_scene_io_add_surface(io, &desc, &err), &err);
}

void sc_lua_open_scene_io(lua_State *L) {
    static const luaL_Reg functions[] = {{"on_event", on_event}, {"emit", emit}, {"on_osc", on_osc},
                                         {"osc_send", osc_send}, {"tuio", tuio}, {0}};
    static const luaL_Reg store[] = {{"get", store_get},     {"set", store_set},     {"age", store_age},
                                     {"watch", store_watch}, {"check", store_check}, {0}};
    static const char *const tables[] = {CHECKS, FIRING, PATTERNS};
    for (size_t i = 0; i < SC_COUNT(tables); i++) {
        lua_newtable(L);
        lua_setfield(L, LUA_REGISTRYINDEX, tables[i]);
    }
    luaL_setfuncs(L, functions, 0);
    sc_lua_class(L, STORE, store, NULL);
    lua_newuserdatauv(L, 0, 0);
    luaL_setmetatable(L, STORE);
    lua_setfield(L, -2, "store");

    sc_scene_io *io = sc_lua_desc(L)->io;
    if (io)
        sc_scene_io_set_hooks(io, (sc_scene_io_hooks){sc_lua_script(L), hear_event, hear_osc, hear_check, hear_stored});
}
