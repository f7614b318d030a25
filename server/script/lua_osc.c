/* These bindings are sc.on_osc and sc.osc_send. */
#include <math.h>
#include <string.h>

#include "server/osc/pattern.h"
#include "server/script/lua_scene_io.h"
#include "shared/limits.h"

/* This table in the registry holds the patterns twice: as a list in order, and as a set. */
#define PATTERNS "OSC patterns"
/* The name of a pattern's list of listeners begins with this. */
#define OSC_LIST "osc "

#define SENT_TYPES "ihfdsScmbrTFNI"

enum { MAX_PATTERNS = 10000 };

typedef struct {
    const sc_osc_message *message;
    int listeners;
} osc_delivery;

static int on_osc(lua_State *L) {
    const char *pattern = sc_lua_check_label(L, 1, "a pattern");
    luaL_argcheck(L, pattern[0] == '/', 1, "an OSC pattern begins with a slash");
    sc_error err;
    luaL_argcheck(L, sc_osc_pattern_check(pattern, &err), 1, err.message);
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
        const char *pattern = list + strlen(OSC_LIST);
        sc_osc_address met;
        if (sc_osc_pattern_matches(pattern, message->address))
            lua_pushstring(L, message->address);
        else if (message->is_pattern && sc_osc_patterns_meet(pattern, message->address, &met))
            lua_pushstring(L, met.text);
        else
            continue;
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

/* Chooses the OSC type of an argument whose type the scene has not stated. */
static char infer_type(lua_State *L, int index) {
    switch (lua_type(L, index)) {
    case LUA_TNUMBER:
        if (!lua_isinteger(L, index)) return 'f';
        return lua_tointeger(L, index) == (int32_t)lua_tointeger(L, index) ? 'i' : 'h';
    case LUA_TSTRING: return 's';
    case LUA_TBOOLEAN: return 'T';
    case LUA_TNIL: return 'N';
    default: return (char)luaL_typeerror(L, index, "a number, a string, a boolean or nil");
    }
}

static int64_t check_whole(lua_State *L, int index, char type) {
    sc_lua_check_number(L, index, NULL);
    int is_whole = 0;
    lua_Integer whole = lua_tointegerx(L, index, &is_whole);
    luaL_argcheck(L, is_whole && (type == 'h' || whole == (int32_t)whole), index,
                  lua_pushfstring(L, "the OSC type '%c' takes a whole number of %d bits", type, type == 'h' ? 64 : 32));
    return whole;
}

/* Returns {r, g, b} or {r, g, b, a} as 0xRRGGBBAA. */
static int64_t check_color(lua_State *L, int index) {
    luaL_argexpected(L, lua_istable(L, index), index, "{r, g, b} or {r, g, b, a} for the OSC type 'r'");
    int64_t color = 0;
    for (int i = 1; i <= 4; i++, lua_pop(L, 1)) {
        bool opaque = lua_rawgeti(L, index, i) == LUA_TNIL && i == 4;
        color = color << 8 | (opaque ? 255 : lround(sc_lua_check_range(L, -1, "an OSC colour", 0, 255)));
    }
    return color;
}

static sc_value check_bytes(lua_State *L, int index, char type) {
    luaL_checktype(L, index, LUA_TSTRING);
    sc_value value = sc_lua_to_scalar(L, index);
    if (type == 'c') luaL_argcheck(L, value.size == 1, index, "the OSC type 'c' takes one byte");
    if (type == 'm') luaL_argcheck(L, value.size == 4, index, "the OSC type 'm' takes four bytes");
    if (type == 'b')
        luaL_argcheck(L, value.size && value.size <= SC_MAX_OSC_BYTES, index, "an OSC blob takes 1 to 65,507 bytes");
    if (strchr("sS", type))
        luaL_argcheck(L, strlen(value.text) == value.size, index, "an OSC string cannot hold a NUL");
    return value;
}

static sc_osc_argument check_osc_argument(lua_State *L, int index, char type) {
    sc_osc_argument argument = {.type = type};
    if (strchr("ih", type)) {
        argument.integer = check_whole(L, index, type);
    } else if (strchr("fd", type)) {
        argument.value = sc_value_number(sc_lua_check_number(L, index, NULL));
    } else if (strchr("sScmb", type)) {
        argument.value = check_bytes(L, index, type);
    } else if (type == 'r') {
        argument.integer = check_color(L, index);
    } else if (strchr("TF", type) && !lua_isnoneornil(L, index)) {
        argument.type = sc_lua_check_bool(L, index, NULL) ? 'T' : 'F';
    }
    return argument;
}

/* Reads argument 2, which is an address or { address, types = }. Returns the types, or NULL if none are stated. */
static const char *check_address(lua_State *L, const char **address) {
    if (!lua_istable(L, 2)) {
        *address = sc_lua_check_text(L, 2, NULL, SC_MAX_OSC_BYTES);
        return NULL;
    }
    for (lua_pushnil(L); lua_next(L, 2); lua_pop(L, 1)) {
        bool known = lua_type(L, -2) == LUA_TSTRING ? !strcmp(lua_tostring(L, -2), "types") : lua_tointeger(L, -2) == 1;
        luaL_argcheck(L, known, 2, "expected { \"/address\", types = \"f\" }");
    }
    /* The table keeps both strings alive after they are popped. */
    lua_rawgeti(L, 2, 1);
    *address = sc_lua_check_text(L, -1, "the address", SC_MAX_OSC_BYTES);
    lua_pushliteral(L, "types");
    const char *types = lua_rawget(L, 2) == LUA_TNIL ? NULL : sc_lua_check_text(L, -1, "types", SC_MAX_OSC_ARGUMENTS);
    lua_pop(L, 2);
    if (types && *types == ',') types++;
    if (types && types[strspn(types, SENT_TYPES)])
        luaL_error(L, "types: '%s' has a letter that is not one of " SENT_TYPES, types);
    return types;
}

static int osc_send(lua_State *L) {
    sc_scene_io *io = sc_lua_scene_io(L);
    sc_endpoint to;
    sc_error err;
    if (!sc_endpoint_parse(sc_lua_check_text(L, 1, NULL, sizeof to), NULL, &to, &err)) luaL_argerror(L, 1, err.message);
    const char *address, *types = check_address(L, &address);
    int given = lua_gettop(L) - 2, count = types ? (int)strlen(types) : given;
    /* The types that carry no data need no argument at the end. */
    if (types && (given > count || types[given + strspn(types + given, "TFNI")]))
        return luaL_error(L, "types: '%s' is for %d argument(s), but the message has %d", types, count, given);
    if (count > SC_MAX_OSC_ARGUMENTS)
        return luaL_error(L, "an OSC message has at most %d arguments", SC_MAX_OSC_ARGUMENTS);
    sc_osc_argument arguments[SC_MAX_OSC_ARGUMENTS];
    luaL_checkstack(L, count + 2, NULL);
    lua_settop(L, count + 2);
    for (int i = 0; i < count; i++)
        arguments[i] = check_osc_argument(L, i + 3, types ? types[i] : infer_type(L, i + 3));
    sc_buffer *packet = sc_osc_write(address, arguments, (size_t)count, &err);
    return sc_lua_release_or_raise(L, packet, packet && sc_scene_io_send_osc(io, &to, packet, &err), &err);
}

void sc_lua_open_osc(lua_State *L) {
    static const luaL_Reg functions[] = {{"on_osc", on_osc}, {"osc_send", osc_send}, {0}};
    luaL_setfuncs(L, functions, 0);
    sc_scene_io_hooks *hooks = sc_lua_scene_io_hooks(L);
    if (hooks) hooks->osc = deliver_osc;
}
