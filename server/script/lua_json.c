#include "server/script/lua_json.h"

#include <math.h>

#include "shared/text.h"

#define HOLDER "JSON holder"
enum { MAX_DEPTH = 500, SPARSE_SLACK = 16 };

void sc_lua_push_json(lua_State *L, json_t *value) {
    luaL_checkstack(L, 3, "the JSON is nested too deeply");
    if (json_is_object(value)) {
        lua_createtable(L, 0, (int)json_object_size(value));
        const char *key;
        json_t *member;
        json_object_foreach(value, key, member) {
            sc_lua_push_json(L, member);
            lua_setfield(L, -2, key);
        }
    } else if (json_is_array(value)) {
        lua_createtable(L, (int)json_array_size(value), 0);
        for (size_t i = 0; i < json_array_size(value); i++) {
            sc_lua_push_json(L, json_array_get(value, i));
            lua_rawseti(L, -2, (lua_Integer)i + 1);
        }
    } else if (json_is_string(value)) {
        lua_pushlstring(L, json_string_value(value), json_string_length(value));
    } else if (json_is_integer(value)) {
        lua_pushinteger(L, json_integer_value(value));
    } else if (json_is_real(value)) {
        double number = json_real_value(value);
        if (number == trunc(number) && fabs(number) < 0x1p53)
            lua_pushinteger(L, (lua_Integer)number);
        else
            lua_pushnumber(L, number);
    } else if (json_is_boolean(value)) {
        lua_pushboolean(L, json_is_true(value));
    } else {
        lua_pushnil(L);
    }
}

static int release_holder(lua_State *L) {
    json_decref(*(json_t **)lua_touserdata(L, 1));
    return 0;
}

void sc_lua_push_json_text(lua_State *L, sc_bytes text) {
    /* A Lua memory error skips this function's cleanup, but the holder's finalizer still runs. */
    json_t **holder = lua_newuserdatauv(L, sizeof *holder, 0);
    *holder = NULL;
    if (luaL_newmetatable(L, HOLDER)) {
        lua_pushcfunction(L, release_holder);
        lua_setfield(L, -2, "__gc");
    }
    lua_setmetatable(L, -2);
    sc_error err;
    if (!(*holder = sc_json_parse(text, &err))) sc_lua_raise(L, &err);
    sc_lua_push_json(L, *holder);
    json_decref(*holder);
    *holder = NULL;
    lua_remove(L, -2);
}

typedef struct {
    lua_State *L;
    size_t bytes; /* This lower bound on the text's size stops a table that is used many times over. */
    sc_error *err;
} printer;

static json_t *to_json(printer *p, int depth);

static json_t *refuse(const printer *p, const char *what) {
    sc_error_set(p->err, "JSON cannot hold %s", what);
    return NULL;
}

/* Returns the length of the table at the top if it is a list, -1 if its keys are all strings, and otherwise -2. */
static lua_Integer list_length(lua_State *L) {
    lua_Integer strings = 0, indexes = 0, others = 0, last = 0;
    for (lua_pushnil(L); lua_next(L, -2); lua_pop(L, 1)) {
        if (lua_type(L, -2) == LUA_TSTRING) {
            strings++;
        } else if (lua_isinteger(L, -2) && lua_tointeger(L, -2) > 0) {
            indexes++;
            last = SC_MAX(last, lua_tointeger(L, -2));
        } else {
            others++;
        }
    }
    if (others || (strings && indexes) || last > 2 * indexes + SPARSE_SLACK) return -2;
    return strings ? -1 : last;
}

static json_t *to_list(printer *p, lua_Integer length, int depth) {
    json_t *list = json_array();
    for (lua_Integer i = 1; i <= length; i++) {
        lua_rawgeti(p->L, -1, i);
        if (json_array_append_new(list, to_json(p, depth + 1)) != 0) {
            json_decref(list);
            return NULL;
        }
        lua_pop(p->L, 1);
    }
    return list;
}

static json_t *to_object(printer *p, int depth) {
    json_t *object = json_object();
    for (lua_pushnil(p->L); lua_next(p->L, -2); lua_pop(p->L, 1)) {
        size_t size;
        const char *key = lua_tolstring(p->L, -2, &size);
        p->bytes += size;
        json_t *member = sc_text_valid(key, size) ? to_json(p, depth + 1) : refuse(p, "a key that is not UTF-8 text");
        if (json_object_set_new(object, key, member) != 0) {
            json_decref(object);
            return NULL;
        }
    }
    return object;
}

static json_t *table_to_json(printer *p, int depth) {
    if (depth == MAX_DEPTH || !lua_checkstack(p->L, 4)) return refuse(p, "a table that holds itself, or one 500 deep");
    lua_Integer length = list_length(p->L);
    if (length < -1) return refuse(p, "a table that is neither a list nor keyed by strings; use tostring on its keys");
    return length < 0 ? to_object(p, depth) : to_list(p, length, depth);
}

/* Converts the value at the top of the stack. A failure leaves the stack unbalanced. */
static json_t *to_json(printer *p, int depth) {
    lua_State *L = p->L;
    size_t size = 0;
    const char *text = lua_type(L, -1) == LUA_TSTRING ? lua_tolstring(L, -1, &size) : NULL;
    if ((p->bytes += size + 2) > SC_MAX_JSON_BYTES + 2) return NULL;
    switch (lua_type(L, -1)) {
    case LUA_TNIL: return json_null();
    case LUA_TBOOLEAN: return json_boolean(lua_toboolean(L, -1));
    case LUA_TNUMBER:
        if (lua_isinteger(L, -1)) return json_integer(lua_tointeger(L, -1));
        return isfinite(lua_tonumber(L, -1)) ? json_real(lua_tonumber(L, -1))
                                             : refuse(p, "a number that is not finite");
    case LUA_TSTRING:
        return sc_text_valid(text, size) ? json_stringn(text, size) : refuse(p, "a string that is not UTF-8 text");
    case LUA_TTABLE: return table_to_json(p, depth);
    case LUA_TFUNCTION: return refuse(p, "a function");
    default: return refuse(p, "a node, a client or another such object");
    }
}

sc_buffer *sc_lua_print_json(lua_State *L, int index, sc_error *err) {
    int top = lua_gettop(L);
    /* Any other failure replaces this error. */
    sc_error_set(err, "a value has at most %d bytes as JSON", SC_MAX_JSON_BYTES);
    lua_pushvalue(L, index);
    json_t *value = to_json(&(printer){L, 0, err}, 0);
    lua_settop(L, top);
    sc_buffer *text = value ? sc_json_print(value) : NULL;
    json_decref(value);
    if (!text || text->size <= SC_MAX_JSON_BYTES) return text;
    sc_buffer_release(text);
    return NULL;
}
