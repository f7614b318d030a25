#include "server/script/guard.h"

#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "server/script/state.h"
#include "shared/log.h"

enum { PERIOD_MS = 25, FIRST_REST_S = 60, MAX_DOUBLINGS = 10 };
#define GUARD_SIGNAL (SIGRTMIN + 1)
#define MEGABYTE ((size_t)1024 * 1024)
#define ALARM_BYTES (SC_SCRIPT_MEMORY_MB * MEGABYTE)
#define HEADROOM_BYTES (32 * MEGABYTE)

/* The script function that C called: the outermost one on the main thread's stack. */
static bool find_entry(lua_State *L, lua_Debug *frame) {
    int low = 0, high = 1; /* lua_getstack walks the stack, so the depth is found by halving */
    for (; lua_getstack(L, high, frame); high *= 2) low = high;
    while (high - low > 1) {
        int middle = (low + high) / 2;
        *(lua_getstack(L, middle, frame) ? &low : &high) = middle;
    }
    for (int level = low; level >= 0 && lua_getstack(L, level, frame); level--)
        if (lua_getinfo(L, "S", frame) && strcmp(frame->what, "C") != 0) return true;
    return false;
}

static sc_offender *find_offender(sc_guard *guard, const lua_Debug *frame) {
    for (size_t i = 0; i < SC_MIN(guard->offender_count, (size_t)SC_MAX_OFFENDERS); i++) {
        sc_offender *offender = &guard->offenders[i];
        if (offender->line == frame->linedefined && !strcmp(offender->source, frame->short_src)) return offender;
    }
    return NULL;
}

static void blame(sc_script *script) {
    sc_guard *guard = &script->guard;
    lua_Debug frame;
    if (!find_entry(script->L, &frame)) return;
    sc_offender *offender = find_offender(guard, &frame);
    if (!offender) {
        offender = &guard->offenders[guard->offender_count++ % SC_MAX_OFFENDERS];
        *offender = (sc_offender){.line = frame.linedefined};
        memcpy(offender->source, frame.short_src, sizeof offender->source);
    }
    if (++offender->strikes < 2) return;
    int rest_s = FIRST_REST_S << SC_MIN(offender->strikes - 2, MAX_DOUBLINGS);
    offender->rested_until = script->desc.engine->tick + (uint64_t)rest_s * (uint64_t)script->desc.engine->hz;
    sc_log_error("%s:%d: this function ran away again, so it will not be called for %d s", offender->source,
                 offender->line, rest_s);
}

static int raise_at_line(lua_State *L, const char *message) {
    luaL_where(L, 0);
    lua_pushstring(L, message);
    lua_concat(L, 2);
    return lua_error(L);
}

static const char *judge(sc_guard *guard, lua_State *L) {
    if (guard->bytes > guard->alarm_bytes) {
        lua_gc(L, LUA_GCCOLLECT);
        bool over = guard->bytes > guard->alarm_bytes - HEADROOM_BYTES / 2;
        /* What it holds may never be let go, and the other callbacks still need room. */
        if (over) guard->alarm_bytes = guard->bytes + HEADROOM_BYTES;
        if (over) return "stopped a runaway allocation: the script holds more than 512 MB of memory";
    }
    guard->spent_ms += PERIOD_MS;
    if (guard->spent_ms <= guard->budget_ms) return NULL;
    return guard->budget_ms == SC_LOADING_BUDGET_MS ? "stopped a runaway loop: loading may take 10 s"
                                                    : "stopped a runaway loop: a callback may run for 1 s";
}

/* Once there is a verdict the hook stays and raises at every instruction, so that pcall cannot swallow it. */
static void inspect(lua_State *L, lua_Debug *unused) {
    (void)unused;
    sc_script *script = sc_lua_script(L);
    sc_guard *guard = &script->guard;
    if (!guard->verdict && (guard->verdict = judge(guard, L))) blame(script);
    if (guard->verdict) raise_at_line(L, guard->verdict);
    lua_sethook(L, NULL, 0, 0);
}

static void summon(lua_State *L) {
    if (L) lua_sethook(L, inspect, LUA_MASKCOUNT, 1);
}

static void turn_away_rested(lua_State *L, lua_Debug *frame) {
    if (!lua_getinfo(L, "S", frame) || !strcmp(frame->what, "C")) return;
    lua_sethook(L, NULL, 0, 0);
    const sc_offender *offender = find_offender(&sc_lua_script(L)->guard, frame);
    if (offender && sc_lua_engine(L)->tick < offender->rested_until)
        raise_at_line(L, "not called, because it keeps running away");
}

static void on_signal(int number, siginfo_t *info, void *unused) {
    (void)number, (void)unused;
    if (info->si_code == SI_TIMER) summon(((sc_guard *)info->si_value.sival_ptr)->running);
}

void sc_guard_init(sc_guard *guard) {
    *guard = (sc_guard){.alarm_bytes = ALARM_BYTES};
    struct sigaction action = {.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO | SA_RESTART};
    sigaction(GUARD_SIGNAL, &action, NULL);
    sigaddset(&action.sa_mask, GUARD_SIGNAL);
    pthread_sigmask(SIG_UNBLOCK, &action.sa_mask, NULL);

    struct sigevent event = {
        .sigev_notify = SIGEV_THREAD_ID, .sigev_signo = GUARD_SIGNAL, .sigev_value.sival_ptr = guard};
    event._sigev_un._tid = gettid();
    struct timespec period = {.tv_nsec = PERIOD_MS * 1000000L};
    guard->has_timer = timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &guard->timer) == 0;
    if (!guard->has_timer || timer_settime(guard->timer, 0, &(struct itimerspec){period, period}, NULL) != 0)
        sc_log_warning("this system gives no CPU timer, so a script's runaway loop cannot be stopped");
}

void sc_guard_finish(sc_guard *guard) {
    if (guard->has_timer) timer_delete(guard->timer);
}

void *sc_guard_allocate(void *context, void *block, size_t old_size, size_t size) {
    sc_guard *guard = context;
    size_t others = guard->bytes - (block ? old_size : 0); /* without a block, old_size is a type tag */
    if (!size) {
        free(block);
        guard->bytes = others;
        if (others < ALARM_BYTES / 2) guard->alarm_bytes = ALARM_BYTES;
        return NULL;
    }
    if (size > 2 * ALARM_BYTES - others || !(block = realloc(block, size))) return NULL;
    guard->bytes = others + size;
    if (guard->bytes > guard->alarm_bytes) summon(guard->running);
    return block;
}

void sc_guard_enter(sc_guard *guard, lua_State *L, int budget_ms) {
    lua_Debug frame;
    if (guard->running && (guard->running != sc_lua_script(L)->L || find_entry(guard->running, &frame))) return;
    guard->verdict = NULL;
    guard->budget_ms = budget_ms;
    guard->spent_ms = 0;
    lua_sethook(L, guard->offender_count ? turn_away_rested : NULL, LUA_MASKCALL, 0);
}

lua_State *sc_guard_switch(sc_guard *guard, lua_State *thread) {
    lua_State *before = guard->running;
    guard->running = thread;
    if (guard->verdict) summon(thread);
    return before;
}
