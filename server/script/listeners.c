/* Named lists of listeners, and sc.on. A list is an array of handles that only grows, until it is replaced by one
 * without the cancelled ones. So a listener may add and cancel others while the list is being called. */
#include <assert.h>

#include "server/script/state.h"

#define LISTS "listener lists"
#define EVENTS "events of sc.on" /* This table lists the names, and maps each to the function that subscribes. */
#define HANDLE "listener"
enum { HANDLE_FUNCTION = 1, HANDLE_LIST }; /* A handle has these user values. */
enum { LIVE_COUNT = 0 };                   /* A list keeps the number of its live handles under this key. */
enum { MAX_LISTENERS = 10000, MAX_EVENTS = 32 };

static bool is_live(lua_State *L, int handle) {
    bool live = lua_getiuservalue(L, handle, HANDLE_FUNCTION) != LUA_TNIL;
    lua_pop(L, 1);
    return live;
}

/* Pushes the table of lists and then the list, which is made if need be. Returns the number of live handles. */
static lua_Integer push_list(lua_State *L, const char *list) {
    lua_getfield(L, LUA_REGISTRYINDEX, LISTS);
    luaL_getsubtable(L, -1, list);
    lua_rawgeti(L, -1, LIVE_COUNT);
    lua_Integer live = lua_tointeger(L, -1);
    lua_pop(L, 1);
    return live;
}

static void set_live_count(lua_State *L, lua_Integer live) {
    lua_pushinteger(L, live);
    lua_rawseti(L, -2, LIVE_COUNT);
}

/* Pushes a list of the live handles in the one at the top of the stack, or nil if there are none. */
static void push_live_handles(lua_State *L) {
    int old = lua_gettop(L);
    lua_Integer live = 0;
    lua_newtable(L);
    for (lua_Integer i = 1, count = luaL_len(L, old); i <= count; i++, lua_settop(L, old + 1)) {
        lua_rawgeti(L, old, i);
        if (is_live(L, -1)) lua_rawseti(L, old + 1, ++live);
    }
    set_live_count(L, live);
    if (!live) lua_pushnil(L);
}

void sc_lua_listen(lua_State *L, const char *list, int index) {
    luaL_checktype(L, index, LUA_TFUNCTION);
    index = lua_absindex(L, index);
    lua_newuserdatauv(L, 0, HANDLE_LIST);
    int handle = lua_gettop(L);
    luaL_setmetatable(L, HANDLE);
    lua_pushvalue(L, index);
    lua_setiuservalue(L, handle, HANDLE_FUNCTION);
    lua_pushstring(L, list);
    lua_setiuservalue(L, handle, HANDLE_LIST);
    lua_Integer live = push_list(L, list);
    if (live >= MAX_LISTENERS) luaL_error(L, "an event has at most %d listeners", MAX_LISTENERS);
    lua_pushvalue(L, handle);
    lua_rawseti(L, -2, luaL_len(L, -2) + 1);
    set_live_count(L, live + 1);
    lua_settop(L, handle);
}

static int cancel(lua_State *L) {
    luaL_checkudata(L, 1, HANDLE);
    if (!is_live(L, 1)) return 0;
    lua_pushnil(L);
    lua_setiuservalue(L, 1, HANDLE_FUNCTION);
    lua_getiuservalue(L, 1, HANDLE_LIST);
    const char *list = lua_tostring(L, -1);
    lua_Integer live = push_list(L, list) - 1;
    set_live_count(L, live);
    if (2 * live >= luaL_len(L, -1)) return 0;
    int lists = lua_gettop(L) - 1;
    push_live_handles(L);
    lua_setfield(L, lists, list);
    return 0;
}

static int get_done(lua_State *L) {
    lua_pushboolean(L, !is_live(L, 1));
    return 1;
}

bool sc_lua_has_listeners(lua_State *L, const char *list) {
    lua_getfield(L, LUA_REGISTRYINDEX, LISTS);
    bool found = lua_getfield(L, -1, list) == LUA_TTABLE;
    lua_pop(L, 2);
    return found;
}

int sc_lua_fire(lua_State *L, const char *list, int argument_count) {
    int base = lua_gettop(L) - argument_count, called = 0;
    luaL_checkstack(L, argument_count + 5, "too many arguments");
    lua_getfield(L, LUA_REGISTRYINDEX, LISTS);
    lua_Integer count = lua_getfield(L, -1, list) == LUA_TTABLE ? luaL_len(L, -1) : 0;
    int handles = lua_gettop(L);
    for (lua_Integer i = 1; i <= count; i++, lua_settop(L, handles)) {
        lua_rawgeti(L, handles, i);
        if (lua_getiuservalue(L, -1, HANDLE_FUNCTION) == LUA_TNIL) continue;
        for (int argument = 1; argument <= argument_count; argument++) lua_pushvalue(L, base + argument);
        sc_lua_call_reported(L, argument_count);
        called++;
    }
    lua_settop(L, base);
    return called;
}

void sc_lua_declare_custom_event(lua_State *L, const char *name, lua_CFunction subscribe) {
    lua_getfield(L, LUA_REGISTRYINDEX, EVENTS);
    assert(luaL_len(L, -1) < MAX_EVENTS);
    lua_pushstring(L, name);
    lua_rawseti(L, -2, luaL_len(L, -2) + 1);
    lua_pushcfunction(L, subscribe);
    lua_setfield(L, -2, name);
    lua_pop(L, 1);
}

static int subscribe_to_list(lua_State *L) {
    sc_lua_listen(L, lua_tostring(L, 1), 2);
    return 1;
}

void sc_lua_declare_event(lua_State *L, const char *name) { sc_lua_declare_custom_event(L, name, subscribe_to_list); }

static int on(lua_State *L) {
    const char *names[MAX_EVENTS + 1] = {0};
    luaL_checktype(L, 1, LUA_TSTRING);
    lua_getfield(L, LUA_REGISTRYINDEX, EVENTS);
    for (int i = 0; i < MAX_EVENTS; i++, lua_pop(L, 1))
        if (lua_rawgeti(L, -1, i + 1) == LUA_TSTRING) names[i] = lua_tostring(L, -1);
    sc_lua_check_choice(L, 1, NULL, names);
    lua_getfield(L, -1, lua_tostring(L, 1));
    lua_CFunction subscribe = lua_tocfunction(L, -1);
    lua_pop(L, 2);
    return subscribe(L);
}

void sc_lua_open_listeners(lua_State *L) {
    lua_newtable(L);
    lua_setfield(L, LUA_REGISTRYINDEX, LISTS);
    lua_newtable(L);
    lua_setfield(L, LUA_REGISTRYINDEX, EVENTS);
    sc_lua_class(L, HANDLE, (const luaL_Reg[]){{"cancel", cancel}, {0}},
                 (const sc_lua_field[]){{"done", get_done, NULL}, {0}});
    sc_lua_class(L, SC_LUA_MODULE, (const luaL_Reg[]){{"on", on}, {0}}, NULL);
}
