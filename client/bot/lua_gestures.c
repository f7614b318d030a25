/* This file defines a bot's taps, drags and single touches. */
#include "client/bot/binding.h"
#include "shared/clock.h"

enum {
    GESTURE_FINGER = 1000000, /* This id is far from those that scripts give to bot:touch. */
    DRAG_STEP_US = 16667,
    ANSWER_TIMEOUT_US = 30000000,
};

static bool gesture_broken(const sc_bot_task *task) {
    return !task->bot->present || task->bot->info->welcomes != task->gesture.connection;
}

static int await_answer(lua_State *L, int status, lua_KContext context) {
    (void)status, (void)context;
    sc_bot_task *task = sc_bot_check_self(L);
    bool answered = task->gesture.sequence && task->bot->answered >= task->gesture.sequence;
    if (answered || !task->gesture.sequence || gesture_broken(task)) {
        lua_pushboolean(L, answered);
        return 1;
    }
    int64_t deadline_us = task->gesture.end_us + ANSWER_TIMEOUT_US;
    if (sc_clock_monotonic_us() >= deadline_us) return luaL_error(L, "the server did not answer a touch in 30 s");
    return sc_bot_suspend(L, deadline_us, true, await_answer, 0);
}

static int drag_step(lua_State *L, int status, lua_KContext context) {
    (void)status, (void)context;
    sc_bot_task *task = sc_bot_check_self(L);
    if (gesture_broken(task)) return await_answer(L, LUA_OK, 0);
    int64_t now_us = sc_clock_monotonic_us(), start_us = task->gesture.start_us, end_us = task->gesture.end_us;
    bool last = now_us >= end_us || task->bot->shared->closing;
    double share = last ? 1 : (double)(now_us - start_us) / (double)(end_us - start_us);
    sc_point from = task->gesture.from, to = task->gesture.to;
    sc_point at = {from.x + (to.x - from.x) * share, from.y + (to.y - from.y) * share};
    sc_bot_showing(task->bot);
    sc_bot_touch(task->bot, SC_TOUCH_MOVED, GESTURE_FINGER, at, !last);
    if (!last) return sc_bot_suspend(L, SC_MIN(now_us + DRAG_STEP_US, end_us), false, drag_step, 0);
    task->gesture.sequence = sc_bot_touch(task->bot, SC_TOUCH_ENDED, GESTURE_FINGER, at, true);
    return await_answer(L, LUA_OK, 0);
}

static void start_gesture(sc_bot_task *task, sc_point from, sc_point to, int64_t duration_us) {
    task->gesture.from = from;
    task->gesture.to = to;
    task->gesture.start_us = sc_clock_monotonic_us();
    task->gesture.end_us = task->gesture.start_us + duration_us;
    task->gesture.sequence = 0;
    task->gesture.connection = task->bot->info->welcomes;
}

/* The beginning and the end travel in one write, so that the server gets the whole tap or none of it. */
static int tap_now(lua_State *L, sc_bot_task *task) {
    int index = 2;
    bool in_overlay = false;
    sc_point at = sc_bot_check_target(L, task->bot, &index, &in_overlay);
    start_gesture(task, at, at, 0);
    sc_bot_touch(task->bot, SC_TOUCH_BEGAN, GESTURE_FINGER, at, false);
    task->gesture.sequence = sc_bot_touch(task->bot, SC_TOUCH_ENDED, GESTURE_FINGER, at, true);
    return await_answer(L, LUA_OK, 0);
}

static int drag_now(lua_State *L, sc_bot_task *task) {
    int index = 2;
    bool in_overlay = false;
    sc_point from = sc_bot_check_target(L, task->bot, &index, &in_overlay);
    sc_point to = sc_bot_check_target(L, task->bot, &index, &in_overlay);
    int64_t duration_us = lua_isnoneornil(L, index) ? 500000 : sc_bot_check_duration(L, index, "the drag's time");
    start_gesture(task, from, to, duration_us);
    sc_bot_touch(task->bot, SC_TOUCH_BEGAN, GESTURE_FINGER, from, true);
    return sc_bot_suspend(L, task->gesture.start_us + SC_MIN(DRAG_STEP_US, duration_us), false, drag_step, 0);
}

static int touch_now(lua_State *L, sc_bot_task *task) {
    static const char *const phases[] = {"began", "moved", "ended", "cancelled"};
    int phase = sc_bot_check_choice(L, 2, "phase", phases, SC_COUNT(phases)), index = 4;
    sc_bot_check_number(L, 3, "the finger", -0x1p53, 0x1p53);
    lua_Integer finger = luaL_checkinteger(L, 3);
    bool in_overlay = false;
    sc_point at = sc_bot_check_target(L, task->bot, &index, &in_overlay);
    lua_pushboolean(L, sc_bot_touch(task->bot, phase, finger, at, true) != 0);
    return 1;
}

/* A bot that is joining or reconnecting waits until it is present, and then touches. */
enum { TAP, DRAG, TOUCH };
static int when_present(lua_State *L, int status, lua_KContext what) {
    (void)status;
    sc_bot_task *task = sc_bot_check_self(L);
    const sc_bot *bot = task->bot;
    if (bot->shared->closing) return sc_bot_park(L);
    if (sc_bot_is_joining(bot)) return sc_bot_suspend(L, SC_NEVER, true, when_present, what);
    if (!bot->present) return luaL_error(L, "this bot is disconnected; call bot:connect() before it touches");
    return what == TAP ? tap_now(L, task) : what == DRAG ? drag_now(L, task) : touch_now(L, task);
}

int sc_bot_lua_tap(lua_State *L) { return when_present(L, LUA_OK, TAP); }
int sc_bot_lua_drag(lua_State *L) { return when_present(L, LUA_OK, DRAG); }
int sc_bot_lua_touch(lua_State *L) { return when_present(L, LUA_OK, TOUCH); }
