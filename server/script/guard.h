/* Stops a script that loops or allocates without end.
 *
 * A standing count hook would slow all Lua by more than half. So a timer on the thread's CPU clock sets a hook from its
 * signal, as the Lua manual allows, and the hook counts how long one call has run. One long call into C, such as
 * loading a font, counts as a single period. */
#pragma once

#include <lua.h>
#include <stdbool.h>
#include <stdint.h>
#include <time.h>

enum {
    SC_CALLBACK_BUDGET_MS = 1000,
    SC_LOADING_BUDGET_MS = 10000,
    SC_SCRIPT_MEMORY_MB = 512, /* a callback that goes past this is stopped; twice as much is never given */
    SC_MAX_OFFENDERS = 32,
};

/* A function that ran away. If it does so again it is rested, or a bad tick callback would take every tick's time. */
typedef struct {
    char source[LUA_IDSIZE];
    int line, strikes;
    uint64_t rested_until; /* a tick */
} sc_offender;

typedef struct {
    lua_State *volatile running; /* the thread that is executing; NULL outside Lua */
    timer_t timer;
    bool has_timer;
    int budget_ms, spent_ms;
    const char *verdict; /* why the call under way is being stopped, or NULL */
    size_t bytes, alarm_bytes;
    sc_offender offenders[SC_MAX_OFFENDERS];
    size_t offender_count;
} sc_guard;

void sc_guard_init(sc_guard *guard);
void sc_guard_finish(sc_guard *guard);
/* A lua_Alloc whose context is the guard. */
void *sc_guard_allocate(void *context, void *block, size_t old_size, size_t size);

/* Gives a new budget to what `L` is about to call, unless it is part of a script's call that has one. */
void sc_guard_enter(sc_guard *guard, lua_State *L, int budget_ms);
/* Says which thread executes from now on, and returns the one that did. */
lua_State *sc_guard_switch(sc_guard *guard, lua_State *thread);
