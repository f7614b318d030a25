/* These functions convert plain values between Lua and C. */
#include <math.h>
#include <string.h>

#include "server/script/binding.h"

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

/* A large number stays a float, because integer arithmetic wraps. */
int sc_lua_push_number(lua_State *L, double number) {
    lua_Integer whole = 0;
    if (fabs(number) <= INT32_MAX && (double)(whole = (lua_Integer)number) == number)
        lua_pushinteger(L, whole);
    else
        lua_pushnumber(L, number);
    return 1;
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
    switch (value->type) {
    case SC_VALUE_BOOL: lua_pushboolean(L, value->boolean); break;
    case SC_VALUE_NUMBER: sc_lua_push_number(L, value->number); break;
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

void sc_lua_set_number(lua_State *L, const char *name, double number) {
    sc_lua_push_number(L, number);
    lua_setfield(L, -2, name);
}

void sc_lua_set_bool(lua_State *L, const char *name, bool value) {
    lua_pushboolean(L, value);
    lua_setfield(L, -2, name);
}

void sc_lua_set_text(lua_State *L, const char *name, const char *text) {
    lua_pushstring(L, text);
    lua_setfield(L, -2, name);
}
