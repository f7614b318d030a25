/* This binding is sc.new_stage. */
#include "server/script/binding.h"

/* Its arguments are the table of properties, or nil, and the id of the new stage. */
static int push_and_set(lua_State *L) {
    sc_lua_push_node(L, *(const sc_node_id *)lua_touserdata(L, 2));
    if (lua_isnil(L, 1)) return 1;
    lua_getfield(L, -1, "set");
    lua_pushvalue(L, -2);
    lua_pushvalue(L, 1);
    lua_call(L, 2, 0);
    return 1;
}

static int new_stage(lua_State *L) {
    if (!lua_isnoneornil(L, 1)) luaL_checktype(L, 1, LUA_TTABLE);
    lua_settop(L, 1);
    sc_error err;
    const sc_stage *stage = sc_stage_create(sc_lua_engine(L), 1920, 1080, &err);
    if (!stage) return sc_lua_raise(L, &err);
    /* The call is protected, so that a wrong property does not leave a stage that nobody holds. */
    sc_node_id root = stage->root;
    lua_pushcfunction(L, push_and_set);
    lua_insert(L, 1);
    lua_pushlightuserdata(L, &root);
    if (lua_pcall(L, 2, 1, 0) == LUA_OK) return 1;
    sc_node_remove(sc_lua_engine(L), root);
    return lua_isstring(L, -1) ? luaL_error(L, "%s", lua_tostring(L, -1)) : lua_error(L);
}

void sc_lua_open_stages(lua_State *L) {
    sc_lua_class(L, SC_LUA_MODULE, (const luaL_Reg[]){{"new_stage", new_stage}, {0}}, NULL);
}
