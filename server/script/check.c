/* Checking the arguments of bindings, and converting plain values. */
#include <math.h>
#include <string.h>

#include "server/script/binding.h"
#include "shared/text.h"

int sc_lua_raise(lua_State *L, const sc_error *err) { return luaL_error(L, "%s", err->message); }

int sc_lua_raise_in_call(lua_State *L, const sc_error *err) {
    lua_Debug frame;
    bool named = lua_getstack(L, 0, &frame) && lua_getinfo(L, "n", &frame) && frame.name &&
                 strcmp(frame.namewhat, "metamethod") != 0 && strcmp(frame.name, "?") != 0;
    return named ? luaL_error(L, "%s: %s", frame.name, err->message) : sc_lua_raise(L, err);
}

static int refuse(lua_State *L, int index, const char *what, sc_error *err) {
    if (!what) return luaL_argerror(L, index, err->message);
    sc_error_prefix(err, "%s", what);
    return sc_lua_raise_in_call(L, err);
}

static int expected(lua_State *L, int index, const char *what, const char *wanted) {
    sc_value value = sc_lua_to_scalar(L, index);
    sc_error err;
    sc_error_set(&err, "expected %s, got %s", wanted, sc_value_describe(&value));
    return refuse(L, index, what, &err);
}

double sc_lua_check_number(lua_State *L, int index, const char *what) {
    double number = lua_type(L, index) == LUA_TNUMBER ? lua_tonumber(L, index) : NAN;
    if (!isfinite(number)) expected(L, index, what, "a finite number");
    return number;
}

double sc_lua_check_range(lua_State *L, int index, const char *what, double min, double max) {
    double number = sc_lua_check_number(L, index, what);
    if (number >= min && number <= max) return number;
    sc_error err;
    if (max >= 1e300)
        sc_error_set(&err, "expected %.15g or more, got %.15g", min, number);
    else
        sc_error_set(&err, "expected a number from %.15g to %.15g, got %.15g", min, max, number);
    return refuse(L, index, what, &err);
}

bool sc_lua_check_bool(lua_State *L, int index, const char *what) {
    if (!lua_isboolean(L, index)) expected(L, index, what, "true or false");
    return lua_toboolean(L, index);
}

const char *sc_lua_check_text(lua_State *L, int index, const char *what, size_t max_size) {
    if (lua_type(L, index) != LUA_TSTRING) expected(L, index, what, "a string");
    size_t size = 0;
    const char *text = lua_tolstring(L, index, &size);
    sc_error err;
    if (size > max_size)
        sc_error_set(&err, "expected at most %zu bytes, got %zu", max_size, size);
    else if (!sc_text_valid(text, size))
        sc_error_set(&err, "expected UTF-8 text");
    else
        return text;
    refuse(L, index, what, &err);
    return "";
}

/* Returns the word's index among the names, which end with NULL, or -1 with an error. */
static int choose(const char *word, const char *what, const char *const *names, sc_error *err) {
    size_t count = 0;
    while (names[count]) count++;
    int index = sc_text_index(word, names, count);
    if (index < 0) sc_error_unknown(err, what, word, names, count);
    return index;
}

int sc_lua_check_choice(lua_State *L, int index, const char *what, const char *const *choices) {
    sc_error err;
    int choice = choose(sc_lua_check_text(L, index, what, SIZE_MAX), "choice", choices, &err);
    return choice < 0 ? refuse(L, index, what, &err) : choice;
}

void sc_lua_check_keys(lua_State *L, int index, const char *what, const char *const *names) {
    index = lua_absindex(L, index);
    luaL_checktype(L, index, LUA_TTABLE);
    for (lua_pushnil(L); lua_next(L, index); lua_pop(L, 2)) {
        sc_error err;
        if (choose(luaL_tolstring(L, -2, NULL), "option", names, &err) < 0) refuse(L, index, what, &err);
    }
}

void sc_lua_default_to_table(lua_State *L, int index) {
    lua_settop(L, index);
    if (!lua_isnil(L, index)) return;
    lua_newtable(L);
    lua_replace(L, index);
}

double sc_lua_number_option(lua_State *L, int table, const char *name, double fallback, double min, double max) {
    if (lua_getfield(L, table, name) != LUA_TNIL) fallback = sc_lua_check_range(L, -1, name, min, max);
    lua_pop(L, 1);
    return fallback;
}

bool sc_lua_bool_option(lua_State *L, int table, const char *name, bool fallback) {
    if (lua_getfield(L, table, name) != LUA_TNIL) fallback = sc_lua_check_bool(L, -1, name);
    lua_pop(L, 1);
    return fallback;
}

sc_value sc_lua_to_scalar(lua_State *L, int index) {
    sc_value value = {SC_VALUE_OTHER, .text = "another kind of object"};
    switch (lua_type(L, index)) {
    case LUA_TNONE:
    case LUA_TNIL: return (sc_value){.type = SC_VALUE_NIL};
    case LUA_TBOOLEAN: return sc_value_bool(lua_toboolean(L, index));
    case LUA_TNUMBER: return sc_value_number(lua_tonumber(L, index));
    case LUA_TSTRING:
        value.type = SC_VALUE_STRING;
        value.text = lua_tolstring(L, index, &value.size);
        break;
    case LUA_TTABLE: value.text = "a table"; break;
    case LUA_TFUNCTION: value.text = "a function"; break;
    default:
        if (sc_lua_to_node(L, index, &value.node)) value.type = SC_VALUE_NODE;
    }
    return value;
}

static void push_map(lua_State *L, const sc_value *map) {
    bool has_list = map->count && !strcmp(map->items[0].text, SC_LIST_PART);
    sc_value list = has_list ? map->items[1] : sc_value_list(NULL, 0);
    sc_lua_push_value(L, &list);
    for (size_t i = has_list ? 2 : 0; i < map->count; i += 2) {
        sc_lua_push_value(L, &map->items[i + 1]);
        lua_setfield(L, -2, map->items[i].text);
    }
}

void sc_lua_push_value(lua_State *L, const sc_value *value) {
    lua_Integer whole = 0;
    switch (value->type) {
    case SC_VALUE_BOOL: lua_pushboolean(L, value->boolean); break;
    case SC_VALUE_NUMBER:
        /* A whole number becomes an integer, so that it prints as 440 and not 440.0. A large one stays a float, because
         * integer arithmetic wraps. */
        if (fabs(value->number) <= INT32_MAX && (double)(whole = (lua_Integer)value->number) == value->number)
            lua_pushinteger(L, whole);
        else
            lua_pushnumber(L, value->number);
        break;
    case SC_VALUE_STRING: lua_pushlstring(L, value->text, value->size); break;
    case SC_VALUE_NODE: sc_lua_push_node(L, value->node); break;
    case SC_VALUE_LIST:
        luaL_checkstack(L, 2, NULL);
        lua_createtable(L, (int)value->count, 0);
        for (size_t i = 0; i < value->count; i++) {
            sc_lua_push_value(L, &value->items[i]);
            lua_rawseti(L, -2, (lua_Integer)i + 1);
        }
        break;
    case SC_VALUE_MAP: push_map(L, value); break;
    default: lua_pushnil(L);
    }
}
