/* A bot's taps, drags and single touches. */
#include "client/bot/binding.h"
#include "shared/clock.h"

enum {
    GESTURE_FINGER = 1000000, /* clear of the numbers that scripts give to bot:touch */
    DRAG_STEP_US = 16667,
    ANSWER_PATIENCE_US = 30000000,
};

static bool gesture_broken(const sc_actor *actor) {
    return !actor->bot->present || actor->bot->info->welcomes != actor->gesture.connection;
}

static int await_answer(lua_State *L, int status, lua_KContext context) {
    (void)status, (void)context;
    sc_actor *actor = sc_bot_check_self(L);
    bool answered = actor->gesture.sequence && actor->bot->answered >= actor->gesture.sequence;
    if (answered || !actor->gesture.sequence || gesture_broken(actor)) {
        lua_pushboolean(L, answered);
        return 1;
    }
    int64_t deadline_us = actor->gesture.end_us + ANSWER_PATIENCE_US;
    if (sc_clock_monotonic_us() >= deadline_us) return luaL_error(L, "the server did not answer a touch in 30 s");
    return sc_bot_suspend(L, deadline_us, true, await_answer, 0);
}

static int drag_step(lua_State *L, int status, lua_KContext context) {
    (void)status, (void)context;
    sc_actor *actor = sc_bot_check_self(L);
    if (gesture_broken(actor)) return await_answer(L, LUA_OK, 0);
    int64_t now_us = sc_clock_monotonic_us(), start_us = actor->gesture.start_us, end_us = actor->gesture.end_us;
    bool last = now_us >= end_us || actor->bot->venue->closing;
    double share = last ? 1 : (double)(now_us - start_us) / (double)(end_us - start_us);
    sc_point from = actor->gesture.from, to = actor->gesture.to;
    sc_point at = {from.x + (to.x - from.x) * share, from.y + (to.y - from.y) * share};
    sc_bot_look(actor->bot);
    sc_bot_touch(actor->bot, SC_TOUCH_MOVED, GESTURE_FINGER, at, !last);
    if (!last) return sc_bot_suspend(L, SC_MIN(now_us + DRAG_STEP_US, end_us), false, drag_step, 0);
    actor->gesture.sequence = sc_bot_touch(actor->bot, SC_TOUCH_ENDED, GESTURE_FINGER, at, true);
    return await_answer(L, LUA_OK, 0);
}

static void start_gesture(sc_actor *actor, sc_point from, sc_point to, int64_t duration_us) {
    actor->gesture.from = from;
    actor->gesture.to = to;
    actor->gesture.start_us = sc_clock_monotonic_us();
    actor->gesture.end_us = actor->gesture.start_us + duration_us;
    actor->gesture.sequence = 0;
    actor->gesture.connection = actor->bot->info->welcomes;
}

/* The beginning and the end travel in one write, so that the server gets the whole tap or none of it. */
static int tap_now(lua_State *L, sc_actor *actor) {
    int index = 2;
    bool in_overlay = false;
    sc_point at = sc_bot_check_target(L, actor->bot, &index, &in_overlay);
    start_gesture(actor, at, at, 0);
    sc_bot_touch(actor->bot, SC_TOUCH_BEGAN, GESTURE_FINGER, at, false);
    actor->gesture.sequence = sc_bot_touch(actor->bot, SC_TOUCH_ENDED, GESTURE_FINGER, at, true);
    return await_answer(L, LUA_OK, 0);
}

static int drag_now(lua_State *L, sc_actor *actor) {
    int index = 2;
    bool in_overlay = false;
    sc_point from = sc_bot_check_target(L, actor->bot, &index, &in_overlay);
    sc_point to = sc_bot_check_target(L, actor->bot, &index, &in_overlay);
    int64_t duration_us = lua_isnoneornil(L, index) ? 500000 : sc_bot_check_duration(L, index, "the drag's time");
    start_gesture(actor, from, to, duration_us);
    sc_bot_touch(actor->bot, SC_TOUCH_BEGAN, GESTURE_FINGER, from, true);
    return sc_bot_suspend(L, actor->gesture.start_us + SC_MIN(DRAG_STEP_US, duration_us), false, drag_step, 0);
}

static int touch_now(lua_State *L, sc_actor *actor) {
    static const char *const phases[] = {"began", "moved", "ended", "cancelled"};
    int phase = sc_bot_check_choice(L, 2, "phase", phases, SC_COUNT(phases)), index = 4;
    sc_bot_check_number(L, 3, "the finger", -0x1p53, 0x1p53);
    lua_Integer finger = luaL_checkinteger(L, 3);
    bool in_overlay = false;
    sc_point at = sc_bot_check_target(L, actor->bot, &index, &in_overlay);
    lua_pushboolean(L, sc_bot_touch(actor->bot, phase, finger, at, true) != 0);
    return 1;
}

/* A bot that is joining, or coming back, touches once it is there. */
enum { TAP, DRAG, TOUCH };
static int when_present(lua_State *L, int status, lua_KContext what) {
    (void)status;
    sc_actor *actor = sc_bot_check_self(L);
    const sc_bot *bot = actor->bot;
    if (bot->venue->closing) return sc_bot_park(L);
    if (sc_bot_on_its_way(bot)) return sc_bot_suspend(L, SC_NEVER, true, when_present, what);
    if (!bot->present) return luaL_error(L, "this bot is disconnected; call bot:connect() before it touches");
    return what == TAP ? tap_now(L, actor) : what == DRAG ? drag_now(L, actor) : touch_now(L, actor);
}

int sc_bot_lua_tap(lua_State *L) { return when_present(L, LUA_OK, TAP); }
int sc_bot_lua_drag(lua_State *L) { return when_present(L, LUA_OK, DRAG); }
int sc_bot_lua_touch(lua_State *L) { return when_present(L, LUA_OK, TOUCH); }
