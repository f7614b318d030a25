/* Paces Lua's garbage collector. Left alone, it does a whole cycle within a tick or two of starting, which takes 100 ms
 * for a scene of 200,000 nodes. So a large heap is collected in the idle time between ticks, and allocation drives the
 * collector only gently, unless the heap outgrows that. */
#pragma once

#include <lua.h>
#include <stdbool.h>
#include <stdint.h>

#include "server/script/script.h"

typedef struct {
    uint64_t cycles;    /* This counts the cycles that have ended. */
    size_t cycle_bytes; /* The heap had this size when the last one did. */
    bool collecting;    /* Idle time is to be used until the current cycle ends. */
    bool gentle;
} sc_script_collector;

void sc_lua_open_collector(lua_State *L);
/* Chooses the pace for the next tick. */
void sc_script_pace_collector(sc_script *script);
