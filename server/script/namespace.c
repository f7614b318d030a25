/* A namespace is an object of a class of its own, so that a misspelt function is an error and not a nil. */
#include "server/script/state.h"

enum { FUNCTION_UPVALUE = 1, NAMESPACE_UPVALUE, NAME_UPVALUE };

/* The function runs in this closure's frame, so that its errors name the script's line. */
static int call_without_self(lua_State *L) {
    if (lua_rawequal(L, 1, lua_upvalueindex(NAMESPACE_UPVALUE)))
        return luaL_error(L, "call it with a dot, as in %s(...)", lua_tostring(L, lua_upvalueindex(NAME_UPVALUE)));
    return lua_tocfunction(L, lua_upvalueindex(FUNCTION_UPVALUE))(L);
}

void sc_lua_add_namespace(lua_State *L, const char *name, const luaL_Reg *functions) {
    lua_newuserdatauv(L, 0, 0);
    sc_lua_push_members(L, name);
    for (; functions->name; functions++) {
        lua_pushcfunction(L, functions->func);
        lua_pushvalue(L, -3);
        lua_pushfstring(L, "sc.%s.%s", name, functions->name);
        lua_pushcclosure(L, call_without_self, NAME_UPVALUE);
        lua_setfield(L, -2, functions->name);
    }
    lua_pop(L, 1);
    luaL_setmetatable(L, name);
    lua_setfield(L, -2, name);
}
