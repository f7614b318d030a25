#include "server/script/guard.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "server/script/state.h"
#include "shared/log.h"

enum { PERIOD_MS = 25, FIRST_SUSPENSION_S = 60, MAX_DOUBLINGS = 10 };
#define GUARD_SIGNAL (SIGRTMIN + 1)
#define MEGABYTE ((size_t)1024 * 1024)
#define ALARM_BYTES (SC_SCRIPT_MEMORY_MB * MEGABYTE)
#define HEADROOM_BYTES (32 * MEGABYTE)

/* Finds the script function that C called, which is the outermost one on the main thread's stack. */
static bool find_entry(lua_State *L, lua_Debug *frame) {
    int low = 0, high = 1; /* lua_getstack walks the stack, so the depth is found by bisection. */
    for (; lua_getstack(L, high, frame); high *= 2) low = high;
    while (high - low > 1) {
        int middle = (low + high) / 2;
        *(lua_getstack(L, middle, frame) ? &low : &high) = middle;
    }
    for (int level = low; level >= 0 && lua_getstack(L, level, frame); level--)
        if (lua_getinfo(L, "S", frame) && strcmp(frame->what, "C") != 0) return true;
    return false;
}

static sc_runaway *find_runaway(sc_script_guard *guard, const lua_Debug *frame) {
    for (size_t i = 0; i < SC_MIN(guard->runaway_count, (size_t)SC_MAX_RUNAWAYS); i++) {
        sc_runaway *runaway = &guard->runaways[i];
        if (runaway->line == frame->linedefined && !strcmp(runaway->source, frame->short_src)) return runaway;
    }
    return NULL;
}

static void record_runaway(sc_script *script) {
    sc_script_guard *guard = &script->guard;
    lua_Debug frame;
    if (!find_entry(script->L, &frame)) return;
    sc_runaway *runaway = find_runaway(guard, &frame);
    if (!runaway) {
        runaway = &guard->runaways[guard->runaway_count++ % SC_MAX_RUNAWAYS];
        *runaway = (sc_runaway){.line = frame.linedefined};
        memcpy(runaway->source, frame.short_src, sizeof runaway->source);
    }
    if (++runaway->times < 2) return;
    int suspension_s = FIRST_SUSPENSION_S << SC_MIN(runaway->times - 2, MAX_DOUBLINGS);
    runaway->suspended_until = script->desc.engine->tick + (uint64_t)suspension_s * (uint64_t)script->desc.engine->hz;
    sc_log_error("%s:%d: this function ran away again, so it will not be called for %d s", runaway->source,
                 runaway->line, suspension_s);
}

static int raise_at_line(lua_State *L, const char *message) {
    luaL_where(L, 0);
    lua_pushstring(L, message);
    lua_concat(L, 2);
    return lua_error(L);
}

static const char *check_limits(sc_script_guard *guard, lua_State *L) {
    if (guard->bytes > guard->alarm_bytes) {
        lua_gc(L, LUA_GCCOLLECT);
        bool over = guard->bytes > guard->alarm_bytes - HEADROOM_BYTES / 2;
        /* The script may never free what it holds, and its other callbacks still need memory. */
        if (over) guard->alarm_bytes = guard->bytes + HEADROOM_BYTES;
        if (over) return "stopped a runaway allocation: the script holds more than 512 MB of memory";
    }
    guard->spent_ms += PERIOD_MS;
    if (guard->spent_ms <= guard->budget_ms) return NULL;
    return guard->budget_ms == SC_LOADING_BUDGET_MS ? "stopped a runaway loop: loading may take 10 s"
                                                    : "stopped a runaway loop: a callback may run for 1 s";
}

/* Once a call is being stopped, this hook raises at every instruction, so that pcall cannot swallow the error. */
static void on_hook(lua_State *L, lua_Debug *unused) {
    (void)unused;
    sc_script *script = sc_lua_script(L);
    sc_script_guard *guard = &script->guard;
    if (!guard->stop_reason && (guard->stop_reason = check_limits(guard, L))) record_runaway(script);
    if (guard->stop_reason) raise_at_line(L, guard->stop_reason);
    lua_sethook(L, NULL, 0, 0);
}

static void arm_hook(lua_State *L) {
    if (L) lua_sethook(L, on_hook, LUA_MASKCOUNT, 1);
}

static void refuse_suspended(lua_State *L, lua_Debug *frame) {
    if (!lua_getinfo(L, "S", frame) || !strcmp(frame->what, "C")) return;
    lua_sethook(L, NULL, 0, 0);
    const sc_runaway *runaway = find_runaway(&sc_lua_script(L)->guard, frame);
    if (runaway && sc_lua_engine(L)->tick < runaway->suspended_until)
        raise_at_line(L, "not called, because it keeps running away");
}

int sc_script_guard_stop_pattern(lua_State *L) {
    sc_script *script = sc_lua_script(L);
    if (!script->guard.stop_reason) {
        script->guard.stop_reason = script->guard.budget_ms == SC_LOADING_BUDGET_MS
                                        ? "stopped a runaway pattern match: loading may take 10 s"
                                        : "stopped a runaway pattern match: a callback may run for 1 s";
        record_runaway(script);
    }
    arm_hook(L);
    return luaL_error(L, "%s", script->guard.stop_reason);
}

static bool start_period(sc_script_guard *guard) {
    return timer_settime(guard->timer, 0, &(struct itimerspec){.it_value.tv_nsec = PERIOD_MS * 1000000L}, NULL) == 0;
}

/* Setting a hook visits every frame of the stack, which in a deep recursion takes longer than a period. So the next
 * period starts only afterwards: with a repeating timer, the thread would never leave this handler. */
static void on_signal(int number, siginfo_t *info, void *unused) {
    (void)number, (void)unused;
    if (info->si_code != SI_TIMER) return;
    sc_script_guard *guard = info->si_value.sival_ptr;
    sc_watched_pattern *pattern = guard->pattern;
    /* If the last period's hook has not run yet, the matcher has had the whole of this one. */
    if (pattern && guard->running && lua_gethook(guard->running) == on_hook &&
        (guard->spent_ms += PERIOD_MS) > guard->budget_ms) {
        memset(pattern->text, '[', pattern->size);
        pattern->spoiled = true;
    }
    arm_hook(guard->running);
    int interrupted_errno = errno;
    start_period(guard);
    errno = interrupted_errno;
}

void sc_script_guard_init(sc_script_guard *guard) {
    *guard = (sc_script_guard){.alarm_bytes = ALARM_BYTES};
    struct sigaction action = {.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO | SA_RESTART};
    sigaction(GUARD_SIGNAL, &action, NULL);
    sigaddset(&action.sa_mask, GUARD_SIGNAL);
    pthread_sigmask(SIG_UNBLOCK, &action.sa_mask, NULL);

    struct sigevent event = {
        .sigev_notify = SIGEV_THREAD_ID, .sigev_signo = GUARD_SIGNAL, .sigev_value.sival_ptr = guard};
    event._sigev_un._tid = gettid();
    guard->has_timer = timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &guard->timer) == 0;
    if (!guard->has_timer || !start_period(guard))
        sc_log_warning("this system gives no CPU timer, so a script's runaway loop cannot be stopped");
}

void sc_script_guard_finish(sc_script_guard *guard) {
    if (guard->has_timer) timer_delete(guard->timer);
}

void *sc_script_guard_allocate(void *context, void *block, size_t old_size, size_t size) {
    sc_script_guard *guard = context;
    size_t others = guard->bytes - (block ? old_size : 0); /* Without a block, old_size is a type tag. */
    if (!size) {
        free(block);
        guard->bytes = others;
        if (others < ALARM_BYTES / 2) guard->alarm_bytes = ALARM_BYTES;
        return NULL;
    }
    if (size > 2 * ALARM_BYTES - others || !(block = realloc(block, size))) return NULL;
    guard->bytes = others + size;
    if (guard->bytes > guard->alarm_bytes) arm_hook(guard->running);
    return block;
}

void sc_script_guard_enter(sc_script_guard *guard, lua_State *L, int budget_ms) {
    lua_Debug frame;
    if (guard->running && (guard->running != sc_lua_script(L)->L || find_entry(guard->running, &frame))) return;
    guard->stop_reason = NULL;
    guard->budget_ms = budget_ms;
    guard->spent_ms = 0;
    lua_sethook(L, guard->runaway_count ? refuse_suspended : NULL, LUA_MASKCALL, 0);
}

lua_State *sc_script_guard_switch(sc_script_guard *guard, lua_State *thread) {
    lua_State *before = guard->running;
    guard->running = thread;
    if (guard->stop_reason) arm_hook(thread);
    return before;
}
