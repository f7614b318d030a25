#include "server/script/lua_json.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "shared/text.h"

/* Integer keys that are too far apart for a list are written as {"$sparse_list": {"KEY": VALUE, ...}}. */
#define SPARSE_TAG "$sparse_list"
/* A list has at most one null for each value, and this many more. */
enum { MAX_DEPTH = 500, SPARSE_SLACK = 100 };

static bool is_sparse_list(json_t *value) {
    json_t *entries = json_object_size(value) == 1 ? json_object_get(value, SPARSE_TAG) : NULL, *member;
    const char *key;
    json_object_foreach(entries, key, member) {
        const char *digits = key + (*key == '-');
        if (!*digits || digits[strspn(digits, "0123456789")]) return false;
    }
    return json_object_size(entries) > 0;
}

void sc_lua_push_json(lua_State *L, json_t *value) {
    luaL_checkstack(L, 3, "the JSON is nested too deeply");
    if (json_is_object(value)) {
        bool sparse = is_sparse_list(value);
        if (sparse) value = json_object_get(value, SPARSE_TAG);
        lua_createtable(L, 0, (int)json_object_size(value));
        const char *key;
        json_t *member;
        json_object_foreach(value, key, member) {
            sc_lua_push_json(L, member);
            if (sparse)
                lua_rawseti(L, -2, strtoll(key, NULL, 10));
            else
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
    json_t **holder = sc_lua_new_owner(L, sizeof *holder, release_holder);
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

typedef enum { LIST_SHAPE, SPARSE_SHAPE, OBJECT_SHAPE, MIXED_SHAPE } table_shape;

/* Classifies the table at the top by its keys. For a list it also gives the length. */
static table_shape shape_of(lua_State *L, lua_Integer *length) {
    lua_Integer strings = 0, integers = 0, first = 1;
    *length = 0;
    for (lua_pushnil(L); lua_next(L, -2); lua_pop(L, 1)) {
        if (lua_type(L, -2) == LUA_TSTRING) {
            strings++;
        } else if (lua_isinteger(L, -2)) {
            integers++;
            first = SC_MIN(first, lua_tointeger(L, -2));
            *length = SC_MAX(*length, lua_tointeger(L, -2));
        } else {
            lua_pop(L, 2);
            return MIXED_SHAPE;
        }
    }
    if (strings) return integers ? MIXED_SHAPE : OBJECT_SHAPE;
    return first < 1 || *length > 2 * integers + SPARSE_SLACK ? SPARSE_SHAPE : LIST_SHAPE;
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
        char digits[24];
        size_t size;
        const char *key = lua_isinteger(p->L, -2) ? digits : lua_tolstring(p->L, -2, &size);
        if (key == digits) size = (size_t)snprintf(digits, sizeof digits, LUA_INTEGER_FMT, lua_tointeger(p->L, -2));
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
    lua_Integer length;
    switch (shape_of(p->L, &length)) {
    case LIST_SHAPE: return to_list(p, length, depth);
    case OBJECT_SHAPE: return to_object(p, depth);
    case SPARSE_SHAPE: return json_pack("{so}", SPARSE_TAG, to_object(p, depth));
    default: return refuse(p, "a table that is neither a list nor keyed by strings; use tostring on its keys");
    }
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

/* ---- sc.json. */

/* Replaces the arguments with the buffer's text, and releases the buffer. */
static void take_text(lua_State *L, sc_buffer *text) {
    lua_settop(L, 0);
    lua_pushlstring(L, (const char *)text->data, text->size);
    sc_buffer_release(text);
}

int sc_lua_decode_json(lua_State *L) {
    sc_bytes text;
    luaL_checktype(L, 1, LUA_TSTRING);
    text.data = (const uint8_t *)lua_tolstring(L, 1, &text.size);
    if (text.size > SC_MAX_JSON_BYTES) return luaL_error(L, "JSON text has at most %d bytes", SC_MAX_JSON_BYTES);
    take_text(L, sc_json_tidy(text));
    text.data = (const uint8_t *)lua_tolstring(L, 1, &text.size);
    if (!text.size) return luaL_error(L, "not valid JSON: the text is empty");
    sc_lua_push_json_text(L, text);
    return 1;
}

int sc_lua_encode_json(lua_State *L) {
    luaL_checkany(L, 1);
    sc_error err;
    sc_buffer *text = sc_lua_print_json(L, 1, &err);
    if (!text) return sc_lua_raise(L, &err);
    take_text(L, text);
    return 1;
}

void sc_lua_open_json(lua_State *L) {
    static const luaL_Reg functions[] = {{"decode", sc_lua_decode_json}, {"encode", sc_lua_encode_json}, {0}};
    sc_lua_add_namespace(L, "json", functions);
}
