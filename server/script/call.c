/* Calls from C into Lua, and the reporting of their errors. */
#include <string.h>

#include "server/script/state.h"
#include "shared/log.h"

enum { MAX_CALL_DEPTH = 50, HASHED_FRAMES = 8 };

static uint64_t mix(uint64_t hash, const char *text, int number) {
    const uint64_t prime = UINT64_C(0x100000001b3); /* The hash is FNV-1a. */
    for (; *text; text++) hash = (hash ^ (unsigned char)*text) * prime;
    return (hash ^ (uint64_t)number) * prime;
}

/* Errors are told apart by where they were raised, since their messages often hold a value that changes. */
static uint64_t place_of(lua_State *thread) {
    uint64_t hash = 1;
    lua_Debug frame;
    for (int level = 0; level < HASHED_FRAMES && lua_getstack(thread, level, &frame); level++)
        if (lua_getinfo(thread, "Sl", &frame) && frame.currentline > 0)
            hash = mix(hash, frame.short_src, frame.currentline);
    return hash == 1 ? 0 : hash;
}

static bool ends_with(const char *text, size_t size, const char *end) {
    return size >= strlen(end) && !memcmp(text + size - strlen(end), end, strlen(end));
}

/* Replaces the error at the top of L's stack with its message and the thread's traceback. */
static void trace(lua_State *L, lua_State *thread, int level) {
    sc_script *script = sc_lua_script(L);
    /* A runaway is stopped at a different line each time. */
    script->error_place =
        script->guard.stop_reason ? mix(script->guard.runaway_count, script->guard.stop_reason, 0) : place_of(thread);
    bool has_message = lua_isstring(L, -1) ||
                       (!script->guard.stop_reason && luaL_callmeta(L, -1, "__tostring") && lua_isstring(L, -1));
    if (!has_message) lua_pushfstring(L, "(the error is a %s value)", luaL_typename(L, -1));
    if (!script->guard.stop_reason) sc_lua_explain_error(L, thread, level);
    luaL_traceback(L, thread, lua_tostring(L, -1), level);
    size_t size = 0;
    const char *text = lua_tolstring(L, -1, &size);
    /* The host's own frames tell the scene's author nothing, so they are cut off. */
    static const char entry[] = "\n\t[C]: in ?", heading[] = "\nstack traceback:";
    while (ends_with(text, size, entry)) size -= strlen(entry);
    if (ends_with(text, size, heading)) size -= strlen(heading);
    lua_pushlstring(L, text, size);
}

static int add_traceback(lua_State *L) {
    trace(L, L, 1);
    return 1;
}

static bool first_time(sc_script *script, uint64_t place) {
    for (size_t i = 0; i < SC_MIN(script->logged_count, (size_t)SC_REMEMBERED_ERRORS); i++)
        if (script->logged_places[i] == place) return false;
    script->logged_places[script->logged_count++ % SC_REMEMBERED_ERRORS] = place;
    return true;
}

static void report(sc_script *script, const char *traceback) {
    bool first = first_time(script, script->error_place ? script->error_place : mix(1, traceback, 0));
    script->error_place = 0;
    script->error_count++;
    if (first) sc_log_error("%s", traceback);
    if (script->desc.on_error) script->desc.on_error(script->desc.context, traceback, !first);
}

static void report_top(lua_State *L) {
    report(sc_lua_script(L), lua_type(L, -1) == LUA_TSTRING ? lua_tostring(L, -1) : "an error without words");
    lua_pop(L, 1);
}

bool sc_lua_call_traced(lua_State *L, int argument_count, int budget_ms) {
    sc_script *script = sc_lua_script(L);
    int base = lua_gettop(L) - argument_count;
    lua_pushcfunction(L, add_traceback);
    lua_insert(L, base);
    sc_script_guard_enter(&script->guard, L, budget_ms);
    lua_State *before = sc_script_guard_switch(&script->guard, L);
    int status = lua_pcall(L, argument_count, 0, base);
    sc_script_guard_switch(&script->guard, before);
    lua_remove(L, base);
    return status == LUA_OK;
}

bool sc_lua_call_reported(lua_State *L, int argument_count) {
    if (sc_lua_call_traced(L, argument_count, SC_CALLBACK_BUDGET_MS)) return true;
    report_top(L);
    return false;
}

bool sc_script_call(sc_script *script, lua_CFunction body, void *argument) {
    if (script->closing) return false;
    /* The call is made on the running thread, so that a traceback is whole and Lua's limit on C recursion holds. */
    lua_State *L = script->guard.running ? script->guard.running : script->L;
    if (script->call_depth >= MAX_CALL_DEPTH || !lua_checkstack(L, 3)) {
        report(script, "a callback was not called: callbacks may start one another at most 50 deep");
        return false;
    }
    lua_pushcfunction(L, body);
    lua_pushlightuserdata(L, argument);
    script->call_depth++;
    bool ok = sc_lua_call_reported(L, 1);
    script->call_depth--;
    return ok;
}

int sc_lua_resume(lua_State *L, lua_State *coroutine, int argument_count, int *result_count) {
    sc_script_guard *guard = &sc_lua_script(L)->guard;
    sc_script_guard_enter(guard, L, SC_CALLBACK_BUDGET_MS);
    lua_State *before = sc_script_guard_switch(guard, coroutine);
    int status = lua_resume(coroutine, L, argument_count, result_count);
    sc_script_guard_switch(guard, before);
    if (status == LUA_OK || status == LUA_YIELD) return status;
    int top = lua_gettop(L);
    luaL_checkstack(L, LUA_MINSTACK, NULL);
    lua_xmove(coroutine, L, 1);
    lua_pushvalue(L, -1);
    lua_xmove(L, coroutine, 1); /* Closing the coroutine expects its error on its own stack. */
    trace(L, coroutine, 0);
    report_top(L);
    lua_settop(L, top);
    return status;
}
