/* Puts Lua's pattern matching within the guard's reach. The matcher backtracks in C, where no hook runs, and offers no
 * way to stop it. But it reads the pattern anew at every step, so the guard stops it by overwriting the pattern with a
 * malformed one, which is put back here. */
#include <string.h>

#include "server/script/state.h"

/* A match that cannot take more steps than this runs as it is. */
#define HARMLESS_STEPS 1e7

/* Each quantifier may be tried at each position of the subject, and so may the whole pattern. */
static bool is_harmless(lua_State *L) {
    if (lua_type(L, 1) != LUA_TSTRING && !lua_isnumber(L, 1)) return true; /* The original raises the error. */
    size_t subject_size = 0, size = 0;
    lua_tolstring(L, 1, &subject_size);
    const char *pattern = lua_tolstring(L, 2, &size);
    double positions = (double)subject_size + 1, steps = (double)size * positions;
    for (size_t i = 0; i < size && steps <= HARMLESS_STEPS; i++) {
        bool scans = pattern[i] == '%' && (pattern[i + 1] == 'b' || (pattern[i + 1] >= '1' && pattern[i + 1] <= '9'));
        if (scans || pattern[i] == '*' || pattern[i] == '+' || pattern[i] == '-') steps *= positions;
        if (pattern[i] == '?') steps *= 2;
    }
    return steps <= HARMLESS_STEPS;
}

/* Calls the function at upvalue 1 with the arguments on the stack. The pattern at `index` must outlast the call. */
static int call_watched(lua_State *L, int index, bool calls_script) {
    sc_script_guard *guard = &sc_lua_script(L)->guard;
    sc_watched_pattern pattern = {0}, *outer = guard->pattern;
    pattern.text = (char *)lua_tolstring(L, index, &pattern.size);
    lua_pushvalue(L, index);
    lua_pushvalue(L, lua_upvalueindex(1));
    lua_rotate(L, 1, 2);
    char *original = sc_copy(pattern.text, pattern.size);
    guard->pattern = &pattern;
    int status = lua_pcall(L, lua_gettop(L) - 2, LUA_MULTRET, 0);
    guard->pattern = outer;
    if (pattern.spoiled) memcpy(pattern.text, original, pattern.size);
    free(original);
    if (pattern.spoiled) return sc_script_guard_stop_pattern(L);
    if (status == LUA_OK) return lua_gettop(L) - 1;
    /* The matcher's own errors lack the script's line, because its caller was this function. */
    if (status == LUA_ERRRUN && !calls_script && lua_type(L, -1) == LUA_TSTRING) {
        luaL_where(L, 1);
        lua_insert(L, -2);
        lua_concat(L, 2);
    }
    return lua_error(L);
}

static int call_original(lua_State *L) { return lua_tocfunction(L, lua_upvalueindex(1))(L); }

/* This function replaces string.find and string.match. */
static int search(lua_State *L) {
    if (is_harmless(L)) return call_original(L);
    luaL_optinteger(L, 3, 0);
    return call_watched(L, 2, false);
}

static int substitute(lua_State *L) {
    bool calls_script = lua_isfunction(L, 3) || lua_istable(L, 3);
    if (is_harmless(L) || !(calls_script || lua_isstring(L, 3))) return call_original(L);
    luaL_optinteger(L, 4, 0);
    return call_watched(L, 2, calls_script);
}

/* The upvalues are Lua's own iterator and the pattern. */
static int next_match(lua_State *L) { return call_watched(L, lua_upvalueindex(2), false); }

static int each_match(lua_State *L) {
    bool harmless = is_harmless(L);
    call_original(L);
    if (harmless) return 1;
    lua_getupvalue(L, -1, 2); /* Lua's iterator keeps its pattern in this upvalue. */
    lua_pushcclosure(L, next_match, 2);
    return 1;
}

void sc_lua_open_guarded_patterns(lua_State *L) {
    static const luaL_Reg functions[] = {
        {"find", search}, {"match", search}, {"gsub", substitute}, {"gmatch", each_match}};
    lua_getglobal(L, "string");
    for (size_t i = 0; i < SC_COUNT(functions); i++) {
        lua_getfield(L, -1, functions[i].name);
        lua_pushcclosure(L, functions[i].func, 1);
        lua_setfield(L, -2, functions[i].name);
    }
    lua_pop(L, 1);
}
