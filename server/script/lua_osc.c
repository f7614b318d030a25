/* These bindings are sc.on_osc, sc.osc_send and sc.tuio. */
#include <fnmatch.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "server/script/areas.h"
#include "server/script/lua_scene_io.h"
#include "server/script/lua_screens.h"
#include "shared/limits.h"

/* This table in the registry holds the patterns twice: as a list in order, and as a set. */
#define PATTERNS "OSC patterns"
/* The name of a pattern's list of listeners begins with this. */
#define OSC_LIST "osc "

enum { MAX_PATTERNS = 10000 };

typedef struct {
    const sc_osc_message *message;
    int listeners;
} osc_delivery;

/* ---- OSC. */

static int on_osc(lua_State *L) {
    const char *pattern = sc_lua_check_label(L, 1, "a pattern");
    luaL_argcheck(L, pattern[0] == '/', 1, "an OSC pattern begins with a slash");
    luaL_checktype(L, 2, LUA_TFUNCTION);
    if (sc_lua_registry_get(L, PATTERNS, pattern) == LUA_TNIL) {
        luaL_getsubtable(L, LUA_REGISTRYINDEX, PATTERNS);
        lua_Integer count = luaL_len(L, -1);
        if (count >= MAX_PATTERNS) return luaL_error(L, "a scene has at most %d OSC patterns", MAX_PATTERNS);
        if (count == 0) sc_scene_io_expect_osc(sc_lua_scene_io(L));
        lua_pushfstring(L, OSC_LIST "%s", pattern);
        sc_lua_registry_set(L, PATTERNS, pattern, -1);
        lua_rawseti(L, -2, count + 1);
    }
    return sc_lua_listen_to(L, OSC_LIST, pattern);
}

static int fire_osc(lua_State *L) {
    osc_delivery *d = lua_touserdata(L, 1);
    const sc_osc_message *message = d->message;
    luaL_checkstack(L, (int)message->count + 4, NULL);
    luaL_getsubtable(L, LUA_REGISTRYINDEX, PATTERNS);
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

static int deliver_osc(void *script, const sc_osc_message *message) {
    osc_delivery d = {.message = message};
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
    sc_scene_io *io = sc_lua_scene_io(L);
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
    return sc_lua_release_or_raise(L, packet, packet && sc_scene_io_send_osc(io, &to, packet, &err), &err);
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
    sc_scene_io *io = sc_lua_scene_io(L);
    if (lua_isnone(L, 1)) lua_newtable(L);
    sc_lua_check_options(L, 1, options);
    double port = sc_lua_number_option(L, 1, "port", 3333, 0, 65535);
    if (port != trunc(port)) return luaL_error(L, "port: expected a whole number");
    sc_tuio_port_desc desc = {
        {"127.0.0.1", (int)port}, check_place(L), sc_lua_number_option(L, 1, "stuck_after", 3, 0.01, 3600)};
    if (lua_getfield(L, 1, "listen") != LUA_TNIL)
        snprintf(desc.listen.host, sizeof desc.listen.host, "%s",
                 sc_lua_check_text(L, -1, "listen", SC_MAX_NAME_BYTES));
    sc_error err;
    return sc_lua_release_or_raise(L, NULL, sc_scene_io_add_tuio_port(io, &desc, &err), &err);
}

void sc_lua_open_osc(lua_State *L) {
    static const luaL_Reg functions[] = {{"on_osc", on_osc}, {"osc_send", osc_send}, {"tuio", tuio}, {0}};
    luaL_setfuncs(L, functions, 0);
    sc_scene_io_hooks *hooks = sc_lua_scene_io_hooks(L);
    if (hooks) hooks->osc = deliver_osc;
}
