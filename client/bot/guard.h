/* The guard limits a bot script's memory and the time that it runs without waiting. */
#pragma once

#include <lua.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
    const char *name; /* This is the script's name, for messages. */
    size_t bytes;
    uint32_t steps; /* This counts the steps since the script last waited. */
    bool tripped;

    atomic_uint_fast64_t transitions; /* This counts entries and exits, so it is odd while the script runs. */
    pthread_t watchdog;
    pthread_mutex_t lock;
    pthread_cond_t stop;
    bool watching, stopping;
} sc_bot_guard;

/* Returns a guarded Lua state, or NULL if there is no memory for one. The guard must not move afterwards. */
lua_State *sc_bot_guard_start(sc_bot_guard *guard, const char *name);
/* Closes the Lua state and stops the watchdog. */
void sc_bot_guard_finish(sc_bot_guard *guard, lua_State *L);

/* Call these around each entry into the script. */
void sc_bot_guard_enter(sc_bot_guard *guard);
void sc_bot_guard_leave(sc_bot_guard *guard);
