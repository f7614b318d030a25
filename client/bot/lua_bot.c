/* The object that a bot script is handed. A method that waits yields with a continuation, which looks again at what it
 * is waiting for each time that the bot is resumed. */
#include <math.h>
#include <string.h>

#include "client/bot/binding.h"
#include "shared/clock.h"
#include "shared/limits.h"

enum {
    GESTURE_FINGER = 1000000, /* clear of the numbers that scripts give to bot:touch */
    DRAG_STEP_US = 16667,
    ANSWER_PATIENCE_US = 30000000,
    RECHECK_US = 50000, /* a condition may depend on other bots, or on the time */
    DEFAULT_TIMEOUT_S = 10,
};
#define LONGEST_S 1e8
#define LARGEST_COUNT 1e15

static sc_actor *check_actor(lua_State *L) {
    sc_actor **handle = luaL_testudata(L, 1, SC_BOT_CLASS);
    if (!handle) luaL_error(L, "call a bot's methods with a colon, as in bot:wait(1)");
    return handle ? *handle : NULL;
}

/* For what changes a bot or waits: only its own coroutine may. */
static sc_actor *check_self(lua_State *L) {
    sc_actor *actor = check_actor(L);
    if (actor->thread != L) luaL_error(L, "only a bot's own function may do this, not another bot's or a coroutine");
    return actor;
}

static int64_t check_duration(lua_State *L, int index, const char *what) {
    return llround(sc_bot_check_number(L, index, what, 0, LONGEST_S) * 1e6);
}

static int suspend(lua_State *L, int64_t wake_us, bool curious, lua_KFunction next, lua_KContext context) {
    sc_bot *bot = check_self(L)->bot;
    bot->wake_us = wake_us;
    bot->curious = curious;
    return lua_yieldk(L, 0, context, next);
}

/* Once time is up, a script goes no further. */
static int park(lua_State *L) { return suspend(L, SC_NEVER, false, NULL, 0); }

static bool on_its_way(const sc_bot *bot) {
    return !bot->present && (bot->info->phase != SC_SESSION_ENDED || bot->return_us != SC_NEVER);
}

/* ---- Looking and waiting. */

static int find_now(lua_State *L, int status, lua_KContext context) {
    (void)status, (void)context;
    sc_actor *actor = check_actor(L);
    const char *path = sc_bot_check_text(L, 2, "the name", SC_MAX_TEXT_BYTES);
    if (!actor->bot->joined && on_its_way(actor->bot) && actor->thread == L && lua_isyieldable(L))
        return suspend(L, SC_NEVER, true, find_now, 0);
    sc_bot_push_found(L, actor->bot, path);
    return 1;
}

static int bot_find(lua_State *L) { return find_now(L, LUA_OK, 0); }

static int view_now(lua_State *L, int status, lua_KContext context) {
    (void)status, (void)context;
    sc_bot *bot = check_self(L)->bot;
    if (!bot->joined && on_its_way(bot)) return suspend(L, SC_NEVER, true, view_now, 0);
    sc_rect rect = sc_bot_view(bot, false);
    const double numbers[] = {rect.x, rect.y, rect.width, rect.height};
    for (size_t i = 0; i < SC_COUNT(numbers); i++) lua_pushnumber(L, numbers[i]);
    return SC_COUNT(numbers);
}

static int bot_view(lua_State *L) { return view_now(L, LUA_OK, 0); }

static int after_wait(lua_State *L, int status, lua_KContext context) {
    (void)status, (void)context;
    return check_self(L)->bot->venue->closing ? park(L) : 0;
}

static int bot_wait(lua_State *L) {
    check_self(L);
    return suspend(L, sc_clock_monotonic_us() + check_duration(L, 2, "the time to wait"), false, after_wait, 0);
}

/* The stack holds the bot, the condition, the timeout and the deadline, which is nil until the bot has first joined. */
enum { BEFORE_CALL, AFTER_CALL };
static int wait_until_step(lua_State *L, int status, lua_KContext step) {
    (void)status;
    sc_bot *bot = check_self(L)->bot;
    if (step == BEFORE_CALL) {
        if (bot->venue->closing) return park(L);
        if (!bot->joined && on_its_way(bot)) return suspend(L, SC_NEVER, true, wait_until_step, BEFORE_CALL);
        if (lua_isnil(L, 4)) {
            lua_pushinteger(L, sc_clock_monotonic_us() + check_duration(L, 3, "the timeout"));
            lua_replace(L, 4);
        }
        lua_pushvalue(L, 2);
        lua_callk(L, 0, 1, AFTER_CALL, wait_until_step);
    }
    if (lua_toboolean(L, -1)) return 1;
    lua_pop(L, 1);
    int64_t now_us = sc_clock_monotonic_us(), deadline_us = lua_tointeger(L, 4);
    if (now_us >= deadline_us)
        return luaL_error(L, "what bot:wait_until waited for did not happen in %s s", luaL_tolstring(L, 3, NULL));
    return suspend(L, SC_MIN(now_us + RECHECK_US, deadline_us), true, wait_until_step, BEFORE_CALL);
}

static int bot_wait_until(lua_State *L) {
    check_self(L);
    luaL_checktype(L, 2, LUA_TFUNCTION);
    lua_settop(L, 3);
    if (lua_isnil(L, 3)) {
        lua_pushinteger(L, DEFAULT_TIMEOUT_S);
        lua_replace(L, 3);
    }
    check_duration(L, 3, "the timeout");
    lua_pushnil(L);
    return wait_until_step(L, LUA_OK, BEFORE_CALL);
}

/* ---- Touching. */

static bool gesture_broken(const sc_actor *actor) {
    return !actor->bot->present || actor->bot->info->welcomes != actor->gesture.connection;
}

static int await_answer(lua_State *L, int status, lua_KContext context) {
    (void)status, (void)context;
    sc_actor *actor = check_self(L);
    bool answered = actor->gesture.sequence && actor->bot->answered >= actor->gesture.sequence;
    if (answered || !actor->gesture.sequence || gesture_broken(actor)) {
        lua_pushboolean(L, answered);
        return 1;
    }
    int64_t deadline_us = actor->gesture.end_us + ANSWER_PATIENCE_US;
    if (sc_clock_monotonic_us() >= deadline_us) return luaL_error(L, "the server did not answer a touch in 30 s");
    return suspend(L, deadline_us, true, await_answer, 0);
}

static int drag_step(lua_State *L, int status, lua_KContext context) {
    (void)status, (void)context;
    sc_actor *actor = check_self(L);
    if (gesture_broken(actor)) return await_answer(L, LUA_OK, 0);
    int64_t now_us = sc_clock_monotonic_us(), start_us = actor->gesture.start_us, end_us = actor->gesture.end_us;
    bool last = now_us >= end_us || actor->bot->venue->closing;
    double share = last ? 1 : (double)(now_us - start_us) / (double)(end_us - start_us);
    sc_point from = actor->gesture.from, to = actor->gesture.to;
    sc_point at = {from.x + (to.x - from.x) * share, from.y + (to.y - from.y) * share};
    sc_bot_look(actor->bot);
    sc_bot_touch(actor->bot, SC_TOUCH_MOVED, GESTURE_FINGER, at, !last);
    if (!last) return suspend(L, SC_MIN(now_us + DRAG_STEP_US, end_us), false, drag_step, 0);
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
    int64_t duration_us = lua_isnoneornil(L, index) ? 500000 : check_duration(L, index, "the drag's time");
    start_gesture(actor, from, to, duration_us);
    sc_bot_touch(actor->bot, SC_TOUCH_BEGAN, GESTURE_FINGER, from, true);
    return suspend(L, actor->gesture.start_us + SC_MIN(DRAG_STEP_US, duration_us), false, drag_step, 0);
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
    sc_actor *actor = check_self(L);
    const sc_bot *bot = actor->bot;
    if (bot->venue->closing) return park(L);
    if (on_its_way(bot)) return suspend(L, SC_NEVER, true, when_present, what);
    if (!bot->present) return luaL_error(L, "this bot is disconnected; call bot:connect() before it touches");
    return what == TAP ? tap_now(L, actor) : what == DRAG ? drag_now(L, actor) : touch_now(L, actor);
}

static int bot_tap(lua_State *L) { return when_present(L, LUA_OK, TAP); }
static int bot_drag(lua_State *L) { return when_present(L, LUA_OK, DRAG); }
static int bot_touch(lua_State *L) { return when_present(L, LUA_OK, TOUCH); }

/* ---- The connection. */

static int disconnect_now(lua_State *L, int status, lua_KContext context) {
    (void)status, (void)context;
    sc_bot *bot = check_self(L)->bot;
    if (bot->venue->closing) return park(L);
    if (!bot->joined && on_its_way(bot)) return suspend(L, SC_NEVER, true, disconnect_now, 0);
    sc_bot_disconnect(bot);
    return 0;
}

static int bot_disconnect(lua_State *L) { return disconnect_now(L, LUA_OK, 0); }

static int await_presence(lua_State *L, int status, lua_KContext context) {
    (void)status, (void)context;
    const sc_bot *bot = check_self(L)->bot;
    if (on_its_way(bot)) return suspend(L, SC_NEVER, true, await_presence, 0);
    lua_pushboolean(L, bot->info->resumed);
    return 1;
}

static double number_option(lua_State *L, const char *name, double fallback, double min, double max) {
    double value = lua_getfield(L, 2, name) == LUA_TNIL ? fallback : sc_bot_check_number(L, -1, name, min, max);
    lua_pop(L, 1);
    return value;
}

/* Pushes a copy of the `params` option with its values as text. */
static void push_params(lua_State *L) {
    lua_newtable(L);
    int copy = lua_gettop(L), type = lua_getfield(L, 2, "params"), count = 0;
    if (type != LUA_TNIL && type != LUA_TTABLE) luaL_error(L, "params must be a table, not %s", lua_typename(L, type));
    for (lua_pushnil(L); type == LUA_TTABLE && lua_next(L, copy + 1); lua_pop(L, 1)) {
        const char *name = sc_bot_check_text(L, -2, "a parameter's name", SC_MAX_FIELD_BYTES);
        if (++count > SC_MAX_PARAMS) luaL_error(L, "a client has at most %d params", SC_MAX_PARAMS);
        if (lua_isnumber(L, -1) || lua_isboolean(L, -1))
            luaL_tolstring(L, -1, NULL);
        else
            lua_pushvalue(L, -1);
        sc_bot_check_text(L, -1, "a parameter's value", SC_MAX_FIELD_BYTES);
        lua_setfield(L, copy, name);
    }
    lua_settop(L, copy);
}

/* The script's parameters go over those of the URL. */
static void introduce(lua_State *L, sc_bot *bot) {
    bool has_screen = lua_getfield(L, 2, "screen") != LUA_TNIL, has_params = lua_getfield(L, 2, "params") != LUA_TNIL;
    const char *screen = has_screen ? sc_bot_check_text(L, -2, "screen", SC_MAX_NAME_BYTES) : NULL;
    push_params(L);
    sc_url_params params = {0};
    const sc_url_params *given = &bot->venue->url->params;
    for (size_t i = 0; i < given->count; i++) sc_url_params_set(&params, given->items[i].name, given->items[i].value);
    for (lua_pushnil(L); lua_next(L, -2); lua_pop(L, 1))
        sc_url_params_set(&params, lua_tostring(L, -2), lua_tostring(L, -1));
    sc_session_introduce(bot->session, screen, has_params ? &params : NULL);
    sc_url_params_finish(&params);
}

static int bot_connect(lua_State *L) {
    static const char *const names[] = {"screen", "params", "fresh", "width", "height"};
    sc_bot *bot = check_self(L)->bot;
    sc_bot_check_options(L, 2, names, SC_COUNT(names));
    if (bot->venue->closing) return park(L);
    uint32_t width = (uint32_t)number_option(L, "width", bot->width, 1, SC_MAX_PICTURE_SIDE);
    uint32_t height = (uint32_t)number_option(L, "height", bot->height, 1, SC_MAX_PICTURE_SIDE);
    if (!width != !height) return luaL_error(L, "give both width and height, or neither");
    int fresh = lua_getfield(L, 2, "fresh");
    if (fresh != LUA_TNIL && fresh != LUA_TBOOLEAN) return luaL_error(L, "fresh must be true or false");
    introduce(L, bot);
    bot->width = width;
    bot->height = height;
    sc_session_set_display(bot->session, (sc_display_status){.width = width, .height = height});
    sc_bot_connect(bot, lua_toboolean(L, 3));
    return await_presence(L, LUA_OK, 0);
}

static int bot_network(lua_State *L) {
    static const char *const names[] = {"delay", "jitter", "bytes_per_s"};
    sc_bot *bot = check_self(L)->bot;
    sc_bot_check_options(L, 2, names, SC_COUNT(names));
    double rate = number_option(L, "bytes_per_s", -1, 0, 1e12);
    sc_bot_impair(bot, (sc_impairment){.delay_us = llround(number_option(L, "delay", 0, 0, 60) * 1e6),
                                       .jitter_us = llround(number_option(L, "jitter", 0, 0, 60) * 1e6),
                                       .bytes_per_s = rate > 0 ? fmax(rate, 1) : 0,
                                       .stalled = rate == 0});
    return 0;
}

/* ---- The report. */

static int bot_count(lua_State *L) {
    sc_tally *tally = check_actor(L)->bot->venue->tally;
    const char *name = sc_bot_check_text(L, 2, "the counter's name", SC_MAX_NAME_BYTES);
    double amount = lua_isnoneornil(L, 3) ? 1 : sc_bot_check_number(L, 3, "the amount", -LARGEST_COUNT, LARGEST_COUNT);
    return sc_tally_count(tally, name, amount) ? 0 : luaL_error(L, "a run has at most %d counters", SC_MAX_COUNTERS);
}

/* The stack holds the bot, the name, the starting time and the function's results. */
static int end_measure(lua_State *L, int status, lua_KContext context) {
    (void)status, (void)context;
    if (!sc_tally_time(check_actor(L)->bot->venue->tally, lua_tostring(L, 2),
                       sc_clock_monotonic_us() - lua_tointeger(L, 3)))
        return luaL_error(L, "a run has at most %d timings", SC_MAX_TIMINGS);
    return lua_gettop(L) - 3;
}

static int bot_measure(lua_State *L) {
    check_actor(L);
    sc_bot_check_text(L, 2, "the timing's name", SC_MAX_NAME_BYTES);
    luaL_checktype(L, 3, LUA_TFUNCTION);
    lua_settop(L, 3);
    lua_pushinteger(L, sc_clock_monotonic_us());
    lua_insert(L, 3);
    lua_callk(L, 0, LUA_MULTRET, 0, end_measure);
    return end_measure(L, LUA_OK, 0);
}

/* ---- The class. */

#define METHODS(X)                                                                                                     \
    X(find)                                                                                                            \
    X(view) X(tap) X(drag) X(touch) X(wait) X(wait_until) X(disconnect) X(connect) X(network) X(count) X(measure)
#define METHOD_NAME(name) #name,
#define METHOD_FUNCTION(name) bot_##name,

static int bot_index(lua_State *L) {
    enum { INDEX, CLIENTS, ID, ONLINE, FIRST_METHOD };
    static const char *const names[] = {"index", "clients", "id", "online", METHODS(METHOD_NAME)};
    static const lua_CFunction methods[] = {METHODS(METHOD_FUNCTION)};
    const sc_actor *actor = check_actor(L);
    const sc_bot *bot = actor->bot;
    int field = sc_bot_check_choice(L, 2, "field of a bot", names, SC_COUNT(names));
    switch (field) {
    case INDEX: lua_pushinteger(L, bot->index); break;
    case CLIENTS: lua_pushinteger(L, actor->clients); break;
    case ID: bot->info->welcomes ? lua_pushinteger(L, (lua_Integer)bot->info->client_id) : lua_pushnil(L); break;
    case ONLINE: lua_pushboolean(L, bot->present); break;
    default: lua_pushcfunction(L, methods[field - FIRST_METHOD]);
    }
    return 1;
}

static int bot_newindex(lua_State *L) {
    return luaL_error(L, "a bot's fields are read-only; keep your own values in local variables");
}

void sc_bot_open_methods(lua_State *L) {
    static const luaL_Reg methods[] = {{"__index", bot_index}, {"__newindex", bot_newindex}, {0}};
    luaL_newmetatable(L, SC_BOT_CLASS);
    luaL_setfuncs(L, methods, 0);
    lua_pop(L, 1);
}
