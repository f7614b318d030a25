/* Keeps a bot script from hanging the run or eating the machine. */
#pragma once

#include <lua.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
    const char *name; /* of the script */
    size_t bytes;
    uint32_t steps; /* since the script last waited */
    bool tripped;

    atomic_uint_fast64_t turn; /* odd while the script runs */
    pthread_t watchdog;
    pthread_mutex_t lock;
    pthread_cond_t stop;
    bool watching, stopping;
} sc_guard;

/* A state under the guard, which must stay where it is; NULL if there is no memory for one. */
lua_State *sc_guard_start(sc_guard *guard, const char *name);
/* Closes the state. */
void sc_guard_finish(sc_guard *guard, lua_State *L);

/* Around each entry into the script. */
void sc_guard_enter(sc_guard *guard);
void sc_guard_leave(sc_guard *guard);
