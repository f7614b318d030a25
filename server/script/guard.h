/* Stops a script that loops or allocates without end.
 *
 * A standing count hook would slow all Lua by more than half. So a timer on the thread's CPU clock sets a hook from its
 * signal, as the Lua manual allows, and the hook counts how long one call has run. One long call into C, such as
 * loading a font, counts as a single period, except for the matching of a pattern. */
#pragma once

#include <lua.h>
#include <stdbool.h>
#include <stdint.h>
#include <time.h>

enum {
    SC_CALLBACK_BUDGET_MS = 1000,
    SC_LOADING_BUDGET_MS = 10000,
    /* A callback that passes this is stopped, and the allocator refuses twice as much. */
    SC_SCRIPT_MEMORY_MB = 512,
    SC_MAX_RUNAWAYS = 32,
};

/* A record of a function that ran away. After a second time the function is suspended, because a bad tick callback
 * would otherwise take every tick's time. */
typedef struct {
    char source[LUA_IDSIZE];
    int line, times;
    uint64_t suspended_until; /* The function is not called before this tick. */
} sc_runaway;

/* This is the pattern that Lua's matcher is working on; see guarded_patterns.c. */
typedef struct {
    char *text;
    size_t size;
    volatile bool spoiled;
} sc_watched_pattern;

typedef struct {
    lua_State *volatile running; /* This is the thread that is executing, or NULL outside Lua. */
    timer_t timer;
    bool has_timer;
    int budget_ms;
    volatile int spent_ms;
    sc_watched_pattern *volatile pattern; /* This is NULL unless a match that may be slow is under way. */
    const char *stop_reason;              /* This says why the call under way is being stopped, or is NULL. */
    size_t bytes, alarm_bytes;
    sc_runaway runaways[SC_MAX_RUNAWAYS];
    size_t runaway_count;
} sc_script_guard;

void sc_script_guard_init(sc_script_guard *guard);
void sc_script_guard_finish(sc_script_guard *guard);
/* This is a lua_Alloc whose context is the guard. */
void *sc_script_guard_allocate(void *context, void *block, size_t old_size, size_t size);

/* Starts a new time budget for the call that `L` is about to make, unless that is nested in a call of the script. */
void sc_script_guard_enter(sc_script_guard *guard, lua_State *L, int budget_ms);
/* Stops the call whose pattern has been spoiled, by raising an error at the line of the script that made the match. */
int sc_script_guard_stop_pattern(lua_State *L);
/* Tells the guard which thread executes from now on, and returns the previous thread. */
lua_State *sc_script_guard_switch(sc_script_guard *guard, lua_State *thread);
