/* These bindings are sc.on_event and sc.emit. */
#include "server/script/lua_json.h"
#include "server/script/lua_scene_io.h"

/* The name of an event's list of listeners begins with this. */
#define EVENT_LIST "event "

typedef struct {
    const char *name;
    json_t *value;
    int listeners;
} event_delivery;

static int on_event(lua_State *L) {
    luaL_checktype(L, 2, LUA_TFUNCTION);
    return sc_lua_listen_to(L, EVENT_LIST, sc_lua_check_label(L, 1, "an event's name"));
}

static int emit(lua_State *L) {
    sc_scene_io *io = sc_lua_scene_io(L);
    const char *name = sc_lua_check_label(L, 1, "an event's name");
    lua_settop(L, 2);
    sc_error err;
    sc_buffer *payload = sc_lua_print_json(L, 2, &err);
    return sc_lua_release_or_raise(L, payload, payload && sc_scene_io_emit(io, name, payload, &err), &err);
}

static int fire_event(lua_State *L) {
    event_delivery *d = lua_touserdata(L, 1);
    const char *list = lua_pushfstring(L, EVENT_LIST "%s", d->name);
    if (!sc_lua_has_listeners(L, list)) return 0;
    sc_lua_push_json(L, d->value);
    d->listeners = sc_lua_fire(L, list, 1);
    return 0;
}

static int deliver_event(void *script, const char *name, json_t *payload) {
    event_delivery d = {name, .value = payload};
    sc_script_call(script, fire_event, &d);
    return d.listeners;
}

void sc_lua_open_events(lua_State *L) {
    static const luaL_Reg functions[] = {{"on_event", on_event}, {"emit", emit}, {0}};
    luaL_setfuncs(L, functions, 0);
    sc_scene_io_hooks *hooks = sc_lua_scene_io_hooks(L);
    if (hooks) hooks->event = deliver_event;
}
