/* The functions of Lua's library through which a script could get out of the guard's reach. The guard's hook is set on
 * one thread, and Lua runs none in a finalizer, in the handler of an error that a hook raised, or in a loop of its own.
 *
 * Each replacement has the original as its upvalue. */
#include "server/script/state.h"

enum { MAX_MOVED_VALUES = 1 << 25 };

/* Calls the original in the replacement's own frame, so that its errors name the script's line and it may yield. */
static int call_original(lua_State *L) { return lua_tocfunction(L, lua_upvalueindex(1))(L); }

/* Calls the original, and tells the guard that the coroutine runs meanwhile. */
static int call_original_for(lua_State *L, lua_State *coroutine) {
    sc_script_guard *guard = &sc_lua_script(L)->guard;
    lua_pushvalue(L, lua_upvalueindex(1));
    lua_insert(L, 1);
    sc_script_guard_switch(guard, coroutine);
    int status = lua_pcall(L, lua_gettop(L) - 1, LUA_MULTRET, 0);
    sc_script_guard_switch(guard, L);
    return status == LUA_OK ? lua_gettop(L) : lua_error(L);
}

/* This function replaces coroutine.resume and coroutine.close. */
static int in_coroutine(lua_State *L) {
    luaL_checktype(L, 1, LUA_TTHREAD);
    return call_original_for(L, lua_tothread(L, 1));
}

/* coroutine.wrap returns this function. Its second upvalue is the coroutine. */
static int resume_wrapped(lua_State *L) { return call_original_for(L, lua_tothread(L, lua_upvalueindex(2))); }

static int wrap(lua_State *L) {
    call_original(L);
    lua_getupvalue(L, -1, 1); /* Lua's own closure keeps its coroutine in this upvalue. */
    lua_pushcclosure(L, resume_wrapped, 2);
    return 1;
}

/* Calls the script's error handler, which is the upvalue, unless the guard is stopping the call. */
static int handle_unless_stopping(lua_State *L) {
    if (sc_lua_script(L)->guard.stop_reason) return 1;
    lua_pushvalue(L, lua_upvalueindex(1));
    lua_insert(L, 1);
    lua_call(L, 1, 1);
    return 1;
}

static int xpcall(lua_State *L) {
    luaL_checktype(L, 2, LUA_TFUNCTION);
    lua_pushvalue(L, 2);
    lua_pushcclosure(L, handle_unless_stopping, 1);
    lua_replace(L, 2);
    return call_original(L);
}

static int set_metatable(lua_State *L) {
    if (lua_istable(L, 2)) {
        lua_pushliteral(L, "__gc");
        luaL_argcheck(L, lua_rawget(L, 2) == LUA_TNIL, 2,
                      "a scene cannot have a __gc metamethod, because one that hung could not be stopped");
        lua_pop(L, 1);
    }
    return call_original(L);
}

static int repeat_string(lua_State *L) {
    size_t size = 0, separator_size = 0;
    luaL_checklstring(L, 1, &size);
    luaL_checkinteger(L, 2);
    luaL_optlstring(L, 3, "", &separator_size);
    if (size || separator_size) return call_original(L);
    lua_pushliteral(L, "");
    return 1;
}

static int move_values(lua_State *L) {
    lua_Integer first = luaL_checkinteger(L, 2), last = luaL_checkinteger(L, 3);
    if (last > first && (lua_Unsigned)last - (lua_Unsigned)first >= MAX_MOVED_VALUES)
        return luaL_error(L, "table.move moves at most %d values", MAX_MOVED_VALUES);
    return call_original(L);
}

void sc_lua_open_guarded_library(lua_State *L) {
    static const struct {
        const char *library, *name;
        lua_CFunction replacement;
    } functions[] = {
        {"coroutine", "resume", in_coroutine},
        {"coroutine", "close", in_coroutine},
        {"coroutine", "wrap", wrap},
        {LUA_GNAME, "xpcall", xpcall},
        {LUA_GNAME, "setmetatable", set_metatable},
        {"string", "rep", repeat_string},
        {"table", "move", move_values},
    };
    for (size_t i = 0; i < SC_COUNT(functions); i++) {
        lua_getglobal(L, functions[i].library);
        lua_getfield(L, -1, functions[i].name);
        lua_pushcclosure(L, functions[i].replacement, 1);
        lua_setfield(L, -2, functions[i].name);
        lua_pop(L, 1);
    }
}
