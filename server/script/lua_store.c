/* These bindings are sc.store. */
#include <lualib.h>
#include <math.h>
#include <string.h>

#include "server/script/lua_json.h"
#include "server/script/lua_scene_io.h"
#include "server/script/state.h"
#include "shared/clock.h"

/* These two tables in the registry are indexed by the store's keys. */
#define CHECKS "store checks"
#define FIRING "store watchers under way"
/* The name of a key's list of watchers begins with this. */
#define WATCH_LIST "store "

typedef struct {
    const char *name;
    json_t *value;
    sc_error *reason;
    bool refused;
} store_delivery;

static const char *check_key(lua_State *L) { return sc_lua_check_label(L, 1, "a key"); }

static bool push_stored(lua_State *L, const char *key) {
    const sc_buffer *text = sc_scene_io_get(sc_lua_scene_io(L), key).text;
    if (text)
        sc_lua_push_json_text(L, sc_buffer_bytes(text));
    else
        lua_pushnil(L);
    return text != NULL;
}

static int fire_watchers_unguarded(lua_State *L) {
    const store_delivery *d = lua_touserdata(L, 1);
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
    store_delivery *d = lua_touserdata(L, 1);
    if (!sc_lua_has_listeners(L, lua_pushfstring(L, WATCH_LIST "%s", d->name))) return 0;
    if (sc_lua_registry_get(L, FIRING, d->name) != LUA_TNIL) return 0;
    lua_pushboolean(L, true);
    sc_lua_registry_set(L, FIRING, d->name, -1);
    sc_script_call(sc_lua_script(L), fire_watchers_unguarded, d);
    sc_lua_registry_set(L, FIRING, d->name, -2);
    return 0;
}

static void deliver_stored(void *script, const char *key, json_t *value) {
    sc_script_call(script, fire_watchers, &(store_delivery){key, .value = value});
}

static int store_get(lua_State *L) {
    push_stored(L, check_key(L));
    return 1;
}

static int store_set(lua_State *L) {
    sc_scene_io *io = sc_lua_scene_io(L);
    const char *key = check_key(L);
    luaL_checkany(L, 2);
    sc_error err;
    sc_buffer *text = lua_isnil(L, 2) ? NULL : sc_lua_print_json(L, 2, &err);
    sc_lua_release_or_raise(L, text, (text || lua_isnil(L, 2)) && sc_scene_io_set(io, key, text, &err), &err);
    deliver_stored(sc_lua_script(L), key, NULL);
    return 0;
}

static int store_age(lua_State *L) {
    sc_kv_value value = sc_scene_io_get(sc_lua_scene_io(L), check_key(L));
    if (value.text)
        lua_pushnumber(L, fmax((double)(sc_clock_unix_us() - value.written_us) / 1e6, 0));
    else
        lua_pushnil(L);
    return 1;
}

/* Appends the key to the list at 2, if it starts with the prefix at 1. */
static void add_key(void *context, const char *key) {
    lua_State *L = context;
    if (strncmp(key, lua_tostring(L, 1), lua_rawlen(L, 1)) != 0) return;
    lua_pushstring(L, key);
    lua_rawseti(L, 2, (lua_Integer)lua_rawlen(L, 2) + 1);
}

static int store_keys(lua_State *L) {
    lua_settop(L, 1);
    if (lua_isnil(L, 1)) {
        lua_pushliteral(L, "");
        lua_replace(L, 1);
    }
    sc_lua_check_text(L, 1, NULL, SIZE_MAX);
    lua_newtable(L);
    sc_scene_io_each_key(sc_lua_scene_io(L), add_key, L);
    luaL_requiref(L, LUA_TABLIBNAME, luaopen_table, false);
    lua_getfield(L, -1, "sort");
    lua_pushvalue(L, 2);
    lua_call(L, 1, 0);
    lua_settop(L, 2);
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
    sc_lua_listen_to(L, WATCH_LIST, key);
    int handle = lua_gettop(L);
    sc_lua_registry_get(L, FIRING, key);
    lua_pushboolean(L, true);
    sc_lua_registry_set(L, FIRING, key, -1);
    /* A stored value that makes the watcher fail is reported like any callback's error: otherwise it would keep the
     * scene from loading, and so keep the feed from ever replacing it. */
    lua_pushcfunction(L, call_with_stored);
    lua_pushvalue(L, 1);
    lua_pushvalue(L, 2);
    sc_lua_call_reported(L, 2);
    sc_lua_registry_set(L, FIRING, key, handle + 1);
    lua_settop(L, handle);
    return 1;
}

static int store_check(lua_State *L) {
    const char *key = check_key(L);
    if (!lua_isnil(L, 2)) luaL_checktype(L, 2, LUA_TFUNCTION);
    sc_lua_registry_set(L, CHECKS, key, 2);
    return 0;
}

static void run_check(lua_State *L, const char *checks, store_delivery *d) {
    if (sc_lua_registry_get(L, checks, d->name) == LUA_TNIL) return;
    sc_lua_push_json(L, d->value);
    lua_call(L, 1, 2);
    /* `return nil, "why"` is how Lua usually says no. */
    d->refused = !lua_toboolean(L, -2) && (!lua_isnil(L, -2) || !lua_isnil(L, -1));
    sc_error_set(d->reason, "%s", lua_isstring(L, -1) ? lua_tostring(L, -1) : "the scene refuses this value");
}

static int run_checks(lua_State *L) {
    store_delivery *d = lua_touserdata(L, 1);
    run_check(L, SC_LUA_CONTROL_CHECKS, d);
    if (!d->refused) run_check(L, CHECKS, d);
    return 0;
}

static bool check_value(void *script, const char *key, json_t *value, sc_error *reason) {
    store_delivery d = {key, value, .reason = reason};
    if (sc_script_call(script, run_checks, &d)) return !d.refused;
    return sc_fail(reason, "the scene's check raised an error on this value; the server's log has it");
}

void sc_lua_open_store(lua_State *L) {
    static const luaL_Reg functions[] = {{"get", store_get},
                                         {"set", store_set},
                                         {"age", store_age},
                                         {"watch", store_watch},
                                         {"check", store_check},
                                         {"keys", store_keys},
                                         {0}};
    sc_lua_add_namespace(L, "store", functions);

    sc_scene_io_hooks *hooks = sc_lua_scene_io_hooks(L);
    if (!hooks) return;
    hooks->check = check_value;
    hooks->stored = deliver_stored;
}
