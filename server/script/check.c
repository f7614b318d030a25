/* These functions check the arguments and options of bindings. */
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

void sc_lua_nil_to_table(lua_State *L, int index) {
    if (!lua_isnil(L, index)) return;
    lua_newtable(L);
    lua_replace(L, index);
}

void sc_lua_default_to_table(lua_State *L, int index) {
    lua_settop(L, index);
    sc_lua_nil_to_table(L, index);
}

bool sc_lua_has_option(lua_State *L, int table, const char *name) {
    bool given = lua_getfield(L, table, name) != LUA_TNIL;
    lua_pop(L, 1);
    return given;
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

double sc_lua_whole_option(lua_State *L, int table, const char *name, double fallback, double min, double max) {
    sc_value number = sc_value_number(sc_lua_number_option(L, table, name, fallback, min, max));
    sc_error err;
    if (!sc_check_whole(&number, -INFINITY, INFINITY, &err)) refuse(L, table, name, &err);
    return number.number;
}

const char *sc_lua_text_option(lua_State *L, int table, const char *name, size_t max_size) {
    luaL_checkstack(L, LUA_MINSTACK, NULL);
    return lua_getfield(L, table, name) == LUA_TNIL ? NULL : sc_lua_check_text(L, -1, name, max_size);
}

sc_stage *sc_lua_stage_option(lua_State *L, int table) {
    sc_node_id id = sc_lua_engine(L)->main->root;
    if (lua_getfield(L, table, "stage") != LUA_TNIL && !sc_lua_to_node(L, -1, &id)) expected(L, -1, "stage", "a stage");
    lua_pop(L, 1);
    const sc_node *node = sc_engine_node(sc_lua_engine(L), id);
    if (node && sc_node_kind(node) == SC_KIND_STAGE) return node->stage;
    sc_error err;
    sc_error_set(&err, "expected a stage, got a %s",
                 node ? sc_kind_names[sc_node_kind(node)] : "node that has been removed");
    refuse(L, table, "stage", &err);
    return NULL;
}
