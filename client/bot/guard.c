#include "client/bot/guard.h"

#include <assert.h>
#include <lauxlib.h>
#include <stdlib.h>
#include <unistd.h>

#include "shared/clock.h"
#include "shared/log.h"
#include "shared/options.h"

enum {
    MAX_BYTES = 1024 * 1024 * 1024,
    INSTRUCTIONS_A_STEP = 10000,
    MAX_STEPS = 10000,
    WATCHDOG_S = 10,
};

static void *allocate(void *context, void *block, size_t old_size, size_t size) {
    sc_bot_guard *guard = context;
    if (!block) old_size = 0; /* For a new block, Lua passes the object's type in `old_size`. */
    if (size > old_size && size - old_size > MAX_BYTES - guard->bytes) return NULL;
    if (!size) free(block);
    void *moved = size ? realloc(block, size) : NULL;
    if (moved || !size) guard->bytes += size - old_size;
    return moved;
}

/* Once the guard has tripped, this hook raises at every instruction, so that pcall cannot keep a loop alive. */
static void count_step(lua_State *L, lua_Debug *where) {
    void *context;
    lua_getallocf(L, &context);
    sc_bot_guard *guard = context;
    if (!guard->tripped && ++guard->steps < MAX_STEPS) return;
    guard->tripped = true;
    lua_sethook(L, count_step, LUA_MASKCOUNT, 1);
    lua_getinfo(L, "Sl", where);
    lua_pushfstring(L, "%s:%d: stopped after %d million instructions without a wait; a loop needs bot:wait",
                    where->short_src, where->currentline, INSTRUCTIONS_A_STEP * MAX_STEPS / 1000000);
    lua_error(L);
}

/* The watchdog catches what the hook cannot see: a pattern that backtracks, or an error handler or finaliser that
 * loops. It counts its own seconds and does not read the clock, so that a suspended process is not called stuck. */
static void *watch(void *context) {
    sc_bot_guard *guard = context;
    uint_fast64_t last_transitions = 0;
    pthread_mutex_lock(&guard->lock);
    for (int seconds = 0; !guard->stopping;) {
        int64_t until_us = sc_clock_unix_us() + 1000000;
        pthread_cond_timedwait(&guard->stop, &guard->lock,
                               &(struct timespec){until_us / 1000000, until_us % 1000000 * 1000});
        uint_fast64_t transitions = guard->transitions;
        seconds = transitions % 2 && transitions == last_transitions ? seconds + 1 : 0;
        last_transitions = transitions;
        if (seconds < WATCHDOG_S) continue;
        sc_log_error("%s: stuck for %d s in one call; only bot:wait and its kin may take time", guard->name, seconds);
        _exit(SC_EXIT_FAILURE);
    }
    pthread_mutex_unlock(&guard->lock);
    return NULL;
}

lua_State *sc_bot_guard_start(sc_bot_guard *guard, const char *name) {
    *guard = (sc_bot_guard){.name = name};
    pthread_mutex_init(&guard->lock, NULL);
    pthread_cond_init(&guard->stop, NULL);
    guard->watching = pthread_create(&guard->watchdog, NULL, watch, guard) == 0;
    lua_State *L = lua_newstate(allocate, guard);
    if (L) lua_sethook(L, count_step, LUA_MASKCOUNT, INSTRUCTIONS_A_STEP); /* Coroutines inherit the hook. */
    return L;
}

void sc_bot_guard_finish(sc_bot_guard *guard, lua_State *L) {
    sc_bot_guard_enter(guard);
    if (L) lua_close(L);
    sc_bot_guard_leave(guard);
    pthread_mutex_lock(&guard->lock);
    guard->stopping = true;
    pthread_cond_signal(&guard->stop);
    pthread_mutex_unlock(&guard->lock);
    if (guard->watching) pthread_join(guard->watchdog, NULL);
    pthread_cond_destroy(&guard->stop);
    pthread_mutex_destroy(&guard->lock);
}

void sc_bot_guard_enter(sc_bot_guard *guard) {
    assert(guard->transitions % 2 == 0); /* Entries into the script do not nest. */
    guard->steps = 0;
    guard->transitions++;
}

void sc_bot_guard_leave(sc_bot_guard *guard) { guard->transitions++; }
