/* Carries sc.keep from the old Lua state to the new one at a reload. */
#include "server/script/state.h"

typedef struct {
    lua_State *old, *L;
    int copies; /* This table in L maps each old table and string to its copy, so that shared values stay shared. */
    /* This list in `old` holds the tables whose copies are still empty. Recursion would limit the depth. */
    int unfilled;
    lua_Integer count; /* This is the length of that list. */
} keep_copier;

static bool is_plain(lua_State *L, int index) {
    int type = lua_type(L, index);
    return type == LUA_TBOOLEAN || type == LUA_TNUMBER || type == LUA_TSTRING || type == LUA_TTABLE;
}

static void push_new_object(keep_copier *c, int index) {
    if (lua_istable(c->old, index)) {
        lua_pushvalue(c->old, index);
        lua_rawseti(c->old, c->unfilled, ++c->count);
        lua_newtable(c->L);
    } else {
        size_t size = 0;
        const char *text = lua_tolstring(c->old, index, &size);
        lua_pushlstring(c->L, text, size);
    }
    lua_pushvalue(c->L, -1);
    lua_rawsetp(c->L, c->copies, lua_topointer(c->old, index));
}

/* Pushes a copy of the old state's plain value at `index`. */
static void push_copy(keep_copier *c, int index) {
    if (lua_isboolean(c->old, index)) {
        lua_pushboolean(c->L, lua_toboolean(c->old, index));
    } else if (lua_isinteger(c->old, index)) {
        lua_pushinteger(c->L, lua_tointeger(c->old, index));
    } else if (lua_type(c->old, index) == LUA_TNUMBER) {
        lua_pushnumber(c->L, lua_tonumber(c->old, index));
    } else if (lua_rawgetp(c->L, c->copies, lua_topointer(c->old, index)) == LUA_TNIL) {
        lua_pop(c->L, 1);
        push_new_object(c, index);
    }
}

static void fill_next(keep_copier *c) {
    lua_rawgeti(c->old, c->unfilled, c->count--);
    push_copy(c, -1);
    for (lua_pushnil(c->old); lua_next(c->old, -2); lua_pop(c->old, 1)) {
        if (!is_plain(c->old, -2) || !is_plain(c->old, -1)) continue;
        push_copy(c, -2);
        push_copy(c, -1);
        lua_rawset(c->L, -3);
    }
    lua_pop(c->L, 1);
    lua_pop(c->old, 1);
}

/* Copies sc.keep into the state that is its argument. It runs in the old state, because even a lookup may allocate
 * there. */
static int copy_keep(lua_State *old) {
    lua_State *L = lua_touserdata(old, 1);
    lua_newtable(old);
    keep_copier c = {old, L, lua_gettop(L), lua_gettop(old), 0};
    lua_getfield(old, LUA_REGISTRYINDEX, SC_LUA_MODULE_KEY);
    lua_pushliteral(old, "keep");
    if (lua_rawget(old, -2) == LUA_TTABLE) push_copy(&c, -1);
    while (c.count) fill_next(&c);
    return 0;
}

void sc_lua_carry_keep(lua_State *L, sc_script *previous) {
    lua_newtable(L); /* This table holds the copies, and is the result if there is nothing to carry. */
    if (!previous) return;
    int copies = lua_gettop(L);
    lua_pushcfunction(previous->L, copy_keep);
    lua_pushlightuserdata(previous->L, L);
    if (lua_pcall(previous->L, 1, 0, 0) != LUA_OK) lua_pop(previous->L, 1);
    if (lua_gettop(L) > copies) lua_copy(L, copies + 1, copies);
    lua_settop(L, copies);
}
