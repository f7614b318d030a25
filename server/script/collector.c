#include "server/script/state.h"
#include "shared/clock.h"

enum {
    SMALL_HEAP_BYTES = 2 * 1024 * 1024, /* A whole cycle on a heap of this size takes a few milliseconds. */
    /* These are percentages of the heap's size after a cycle. A value with a finalizer outlives the cycle that finds it
     * dead, so the last must stay well below 200, or a scene that makes such values would grow without end. */
    IDLE_START_PERCENT = 125,
    FORCED_START_PERCENT = 140,
    FULL_PACE_PERCENT = 175,
    /* These are Lua's step multipliers: its smallest, and its default. */
    GENTLE_PACE = 4,
    FULL_PACE = 100,
};

/* The sentinel is garbage, so its finalizer runs at the end of each cycle, and marks it to be finalized again. */
static int on_cycle_end(lua_State *L) {
    sc_script *script = sc_lua_script(L);
    script->collector.cycles++;
    script->collector.collecting = false;
    script->collector.cycle_bytes = script->guard.bytes;
    if (!script->closing && lua_getmetatable(L, 1)) lua_setmetatable(L, 1);
    return 0;
}

void sc_lua_open_collector(lua_State *L) {
    lua_gc(L, LUA_GCINC, FORCED_START_PERCENT, FULL_PACE, 0);
    sc_lua_new_owner(L, 0, on_cycle_end);
    lua_pop(L, 1);
}

static bool has_grown_to(const sc_script *script, size_t percent) {
    return script->guard.bytes / percent > script->collector.cycle_bytes / 100;
}

static bool is_running(const sc_script *script) { return lua_gc(script->L, LUA_GCISRUNNING) == 1; }

static void set_gentle(sc_script *script, bool gentle) {
    if (gentle != script->collector.gentle) lua_gc(script->L, LUA_GCSETSTEPMUL, gentle ? GENTLE_PACE : FULL_PACE);
    script->collector.gentle = gentle;
}

void sc_script_pace_collector(sc_script *script) {
    const sc_engine *engine = script->desc.engine;
    /* Lua cannot see the memory behind a detached node, which may be a whole photograph, so the collector is given an
     * extra step each second. */
    if (engine->detached->table.count > 1 && engine->tick % (uint64_t)engine->hz == 0 && is_running(script)) {
        set_gentle(script, false);
        lua_gc(script->L, LUA_GCSTEP, 0);
    }
    set_gentle(script, script->guard.bytes > SMALL_HEAP_BYTES && !has_grown_to(script, FULL_PACE_PERCENT));
}

bool sc_script_collect(sc_script *script, int64_t until_us) {
    sc_script_collector *collector = &script->collector;
    if (!collector->collecting &&
        (script->guard.bytes <= SMALL_HEAP_BYTES || !has_grown_to(script, IDLE_START_PERCENT)))
        return false;
    if (!is_running(script)) return false;
    bool gentle = collector->gentle;
    set_gentle(script, true); /* Gentle steps are short ones. */
    collector->collecting = true;
    do lua_gc(script->L, LUA_GCSTEP, 0);
    while (collector->collecting && sc_clock_monotonic_us() < until_us);
    set_gentle(script, gentle);
    return collector->collecting;
}
