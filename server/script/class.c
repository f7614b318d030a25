/* Classes. Every member is looked up in one table, so that a misspelt name is an error and not a nil. */
#include <string.h>

#include "server/script/state.h"
#include "shared/text.h"

enum { MAX_CHOICES = 256 };

static int by_name(const void *a, const void *b) { return strcmp(*(const char *const *)a, *(const char *const *)b); }

static bool is_assignment(lua_State *L) {
    lua_Debug frame;
    return lua_getstack(L, 0, &frame) && lua_getinfo(L, "n", &frame) && frame.name && !strcmp(frame.name, "newindex");
}

int sc_lua_no_member(lua_State *L, const char *class_name, int tables) {
    const char *names[MAX_CHOICES];
    size_t count = 0;
    int top = lua_gettop(L);
    for (int table = top - tables + 1; table <= top; table++)
        for (lua_pushnil(L); lua_next(L, table); lua_pop(L, 1))
            if (lua_type(L, -2) == LUA_TSTRING && count < MAX_CHOICES) names[count++] = lua_tostring(L, -2);
    qsort(names, count, sizeof *names, by_name);
    sc_error err;
    const char *name = luaL_tolstring(L, 2, NULL);
    if (!strcmp(class_name, "sc") && !strcmp(name, "ui"))
        return luaL_error(L, "sc: the widgets are a module of their own: local ui = require \"scenecast.ui\"");
    sc_error_unknown(&err, "property or method", name, names, count);
    if (is_assignment(L) && sc_text_index("data", names, count) >= 0 && !sc_text_nearest(name, names, count))
        return luaL_error(L, "%s: %s. A value of your own goes in its data, as in %s.data.%s", class_name, err.message,
                          class_name, name);
    return luaL_error(L, "%s: %s", class_name, err.message);
}

int sc_lua_get_member(lua_State *L) {
    if (lua_isfunction(L, -1)) return 1;
    if (lua_istable(L, -1)) {
        lua_getfield(L, -1, "get");
        lua_pushvalue(L, 1);
        lua_call(L, 1, 1);
        return 1;
    }
    const sc_lua_field *field = lua_touserdata(L, -1);
    lua_settop(L, 2);
    return field->get(L);
}

int sc_lua_set_member(lua_State *L, const char *class_name) {
    if (lua_istable(L, -1) && lua_getfield(L, -1, "set") == LUA_TFUNCTION) {
        lua_pushvalue(L, 1);
        lua_pushvalue(L, 3);
        lua_call(L, 2, 0);
        return 0;
    }
    const sc_lua_field *field = lua_touserdata(L, -1);
    if (!field || !field->set) return luaL_error(L, "%s.%s cannot be written", class_name, lua_tostring(L, 2));
    lua_settop(L, 3);
    field->set(L);
    return 0;
}

/* Pushes the member that the key names. The upvalues are the table of members and the class's name. */
static const char *push_member(lua_State *L) {
    const char *class_name = lua_tostring(L, lua_upvalueindex(2));
    lua_pushvalue(L, 2);
    if (lua_rawget(L, lua_upvalueindex(1)) != LUA_TNIL) return class_name;
    lua_pushvalue(L, lua_upvalueindex(1));
    if (lua_istable(L, 1)) lua_pushvalue(L, 1);
    sc_lua_no_member(L, class_name, lua_istable(L, 1) ? 2 : 1);
    return class_name;
}

static int index_object(lua_State *L) {
    push_member(L);
    return sc_lua_get_member(L);
}

static int assign_object(lua_State *L) { return sc_lua_set_member(L, push_member(L)); }

static void add_accessor(lua_State *L, const char *class_name, const char *event, lua_CFunction accessor) {
    lua_getfield(L, -1, "members");
    lua_pushstring(L, strcmp(class_name, SC_LUA_MODULE) != 0 ? class_name : "sc");
    lua_pushcclosure(L, accessor, 2);
    lua_setfield(L, -2, event);
}

void sc_lua_push_members(lua_State *L, const char *class_name) {
    if (luaL_newmetatable(L, class_name)) {
        lua_newtable(L);
        lua_setfield(L, -2, "members");
        add_accessor(L, class_name, "__index", index_object);
        add_accessor(L, class_name, "__newindex", assign_object);
        lua_pushstring(L, class_name);
        lua_setfield(L, -2, "__metatable"); /* Hiding the metatable keeps other objects from the accessors. */
    }
    lua_getfield(L, -1, "members");
    lua_remove(L, -2);
}

void sc_lua_class(lua_State *L, const char *name, const luaL_Reg *methods, const sc_lua_field *fields) {
    sc_lua_push_members(L, name);
    luaL_getmetatable(L, name);
    for (; methods && methods->name; methods++) {
        lua_pushcfunction(L, methods->func);
        lua_setfield(L, strncmp(methods->name, "__", 2) != 0 ? -3 : -2, methods->name);
    }
    for (; fields && fields->name; fields++) {
        *(sc_lua_field *)lua_newuserdatauv(L, sizeof *fields, 0) = *fields;
        lua_setfield(L, -3, fields->name);
    }
    lua_pop(L, 2);
}
