/* This file defines the object that is passed to a bot script's function. */
#include <math.h>

#include "client/bot/binding.h"
#include "shared/clock.h"
#include "shared/limits.h"

enum {
    RECHECK_US = 50000, /* A condition is rechecked this often, since it may depend on other bots or on the time. */
    DEFAULT_TIMEOUT_S = 10,
};
#define LARGEST_COUNT 1e15

/* ---- Looking and waiting. */

static int find_now(lua_State *L, int status, lua_KContext context) {
    (void)status, (void)context;
    sc_bot_task *task = sc_bot_check_task(L);
    const char *path = sc_bot_check_text(L, 2, "the name", SC_MAX_TEXT_BYTES);
    if (sc_bot_awaits_first_picture(task->bot) && task->thread == L && lua_isyieldable(L))
        return sc_bot_suspend(L, SC_NEVER, true, find_now, 0);
    sc_bot_push_found(L, task->bot, path);
    return 1;
}

static int bot_find(lua_State *L) { return find_now(L, LUA_OK, 0); }

static int view_now(lua_State *L, int status, lua_KContext context) {
    (void)status, (void)context;
    sc_bot *bot = sc_bot_check_self(L)->bot;
    if (sc_bot_awaits_first_picture(bot)) return sc_bot_suspend(L, SC_NEVER, true, view_now, 0);
    sc_rect rect = sc_bot_view(bot, false);
    const double numbers[] = {rect.x, rect.y, rect.width, rect.height};
    for (size_t i = 0; i < SC_COUNT(numbers); i++) lua_pushnumber(L, numbers[i]);
    return SC_COUNT(numbers);
}

static int bot_view(lua_State *L) { return view_now(L, LUA_OK, 0); }

static int after_wait(lua_State *L, int status, lua_KContext context) {
    (void)status, (void)context;
    return sc_bot_check_self(L)->bot->shared->closing ? sc_bot_park(L) : 0;
}

static int bot_wait(lua_State *L) {
    sc_bot_check_self(L);
    return sc_bot_suspend(L, sc_clock_monotonic_us() + sc_bot_check_duration(L, 2, "the time to wait"), false,
                          after_wait, 0);
}

/* The stack holds the bot, the condition, the timeout and the deadline, which is nil until the bot has first joined. */
enum { BEFORE_CALL, AFTER_CALL };
static int wait_until_step(lua_State *L, int status, lua_KContext step) {
    (void)status;
    sc_bot *bot = sc_bot_check_self(L)->bot;
    if (step == BEFORE_CALL) {
        if (bot->shared->closing) return sc_bot_park(L);
        if (sc_bot_awaits_first_picture(bot)) return sc_bot_suspend(L, SC_NEVER, true, wait_until_step, BEFORE_CALL);
        if (lua_isnil(L, 4)) {
            lua_pushinteger(L, sc_clock_monotonic_us() + sc_bot_check_duration(L, 3, "the timeout"));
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
    return sc_bot_suspend(L, SC_MIN(now_us + RECHECK_US, deadline_us), true, wait_until_step, BEFORE_CALL);
}

static int bot_wait_until(lua_State *L) {
    sc_bot_check_self(L);
    luaL_checktype(L, 2, LUA_TFUNCTION);
    lua_settop(L, 3);
    if (lua_isnil(L, 3)) {
        lua_pushinteger(L, DEFAULT_TIMEOUT_S);
        lua_replace(L, 3);
    }
    sc_bot_check_duration(L, 3, "the timeout");
    lua_pushnil(L);
    return wait_until_step(L, LUA_OK, BEFORE_CALL);
}

/* ---- The connection. */

static int disconnect_now(lua_State *L, int status, lua_KContext context) {
    (void)status, (void)context;
    sc_bot *bot = sc_bot_check_self(L)->bot;
    if (bot->shared->closing) return sc_bot_park(L);
    if (sc_bot_awaits_first_picture(bot)) return sc_bot_suspend(L, SC_NEVER, true, disconnect_now, 0);
    sc_bot_disconnect(bot);
    return 0;
}

static int bot_disconnect(lua_State *L) { return disconnect_now(L, LUA_OK, 0); }

static int await_presence(lua_State *L, int status, lua_KContext context) {
    (void)status, (void)context;
    const sc_bot *bot = sc_bot_check_self(L)->bot;
    if (sc_bot_is_joining(bot)) return sc_bot_suspend(L, SC_NEVER, true, await_presence, 0);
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

/* The script's parameters override those of the URL. */
static void introduce(lua_State *L, sc_bot *bot) {
    bool has_screen = lua_getfield(L, 2, "screen") != LUA_TNIL, has_params = lua_getfield(L, 2, "params") != LUA_TNIL;
    const char *screen = has_screen ? sc_bot_check_text(L, -2, "screen", SC_MAX_NAME_BYTES) : NULL;
    push_params(L);
    sc_url_params params = {0};
    const sc_url_params *given = &bot->shared->url->params;
    for (size_t i = 0; i < given->count; i++) sc_url_params_set(&params, given->items[i].name, given->items[i].value);
    for (lua_pushnil(L); lua_next(L, -2); lua_pop(L, 1))
        sc_url_params_set(&params, lua_tostring(L, -2), lua_tostring(L, -1));
    sc_session_introduce(bot->session, screen, has_params ? &params : NULL);
    sc_url_params_finish(&params);
}

/* A script's secret may be any bytes, and a hello takes text, so the bot sends a hash of them. */
static void set_secret(lua_State *L, sc_bot *bot) {
    int type = lua_getfield(L, 2, "secret");
    size_t size = 0;
    const char *secret = type == LUA_TSTRING ? lua_tolstring(L, -1, &size) : NULL;
    if (type != LUA_TNIL && (!size || size > SC_MAX_SECRET_BYTES))
        luaL_error(L, "secret must be a string of 1 to %d bytes", SC_MAX_SECRET_BYTES);
    if (secret) {
        char hex[SC_ASSET_HEX_SIZE];
        sc_asset_id_to_hex(sc_asset_id_of(secret, size), hex);
        sc_session_set_secret(bot->session, hex);
    }
    lua_pop(L, 1);
}

static int bot_connect(lua_State *L) {
    static const char *const names[] = {"screen", "params", "fresh", "width", "height", "secret", "key"};
    sc_bot *bot = sc_bot_check_self(L)->bot;
    sc_bot_check_options(L, 2, names, SC_COUNT(names));
    if (bot->shared->closing) return sc_bot_park(L);
    uint32_t width = (uint32_t)number_option(L, "width", bot->width, 1, SC_MAX_PICTURE_SIDE);
    uint32_t height = (uint32_t)number_option(L, "height", bot->height, 1, SC_MAX_PICTURE_SIDE);
    if (!width != !height) return luaL_error(L, "give both width and height, or neither");
    int fresh = lua_getfield(L, 2, "fresh");
    if (fresh != LUA_TNIL && fresh != LUA_TBOOLEAN) return luaL_error(L, "fresh must be true or false");
    if (lua_getfield(L, 2, "key") != LUA_TNIL)
        sc_session_set_key(bot->session, sc_bot_check_text(L, -1, "key", SC_MAX_FIELD_BYTES));
    set_secret(L, bot);
    introduce(L, bot);
    bot->width = width;
    bot->height = height;
    sc_session_set_display(bot->session, (sc_display_status){.width = width, .height = height});
    sc_bot_connect(bot, lua_toboolean(L, 3));
    return await_presence(L, LUA_OK, 0);
}

static int bot_network(lua_State *L) {
    static const char *const names[] = {"delay", "jitter", "bytes_per_s"};
    sc_bot *bot = sc_bot_check_self(L)->bot;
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
    sc_bot_results *results = sc_bot_check_task(L)->bot->shared->results;
    const char *name = sc_bot_check_text(L, 2, "the counter's name", SC_MAX_NAME_BYTES);
    double amount = lua_isnoneornil(L, 3) ? 1 : sc_bot_check_number(L, 3, "the amount", -LARGEST_COUNT, LARGEST_COUNT);
    return sc_bot_results_count(results, name, amount)
               ? 0
               : luaL_error(L, "a run has at most %d counters", SC_MAX_COUNTERS);
}

/* The stack holds the bot, the name, the starting time and the function's results. */
static int end_measure(lua_State *L, int status, lua_KContext context) {
    (void)status, (void)context;
    if (!sc_bot_results_time(sc_bot_check_task(L)->bot->shared->results, lua_tostring(L, 2),
                             sc_clock_monotonic_us() - lua_tointeger(L, 3)))
        return luaL_error(L, "a run has at most %d timings", SC_MAX_TIMINGS);
    return lua_gettop(L) - 3;
}

static int bot_measure(lua_State *L) {
    sc_bot_check_task(L);
    sc_bot_check_text(L, 2, "the timing's name", SC_MAX_NAME_BYTES);
    luaL_checktype(L, 3, LUA_TFUNCTION);
    lua_settop(L, 3);
    lua_pushinteger(L, sc_clock_monotonic_us());
    lua_insert(L, 3);
    lua_callk(L, 0, LUA_MULTRET, 0, end_measure);
    return end_measure(L, LUA_OK, 0);
}

/* ---- The class. */

// clang-format off
#define METHODS(X) X(find, bot_find) X(view, bot_view) X(tap, sc_bot_lua_tap) X(drag, sc_bot_lua_drag) \
    X(touch, sc_bot_lua_touch) X(wait, bot_wait) X(wait_until, bot_wait_until) X(disconnect, bot_disconnect) \
    X(connect, bot_connect) X(network, bot_network) X(count, bot_count) X(measure, bot_measure) \
    X(key, sc_bot_lua_key) X(type, sc_bot_lua_type) X(wheel, sc_bot_lua_wheel) X(gamepad, sc_bot_lua_gamepad) \
    X(answer, sc_bot_lua_answer)
// clang-format on
#define METHOD_NAME(name, function) #name,
#define METHOD_FUNCTION(name, function) function,

static int bot_index(lua_State *L) {
    enum { INDEX, CLIENTS, ID, ONLINE, QUESTION, FIRST_METHOD };
    static const char *const names[] = {"index", "clients", "id", "online", "question", METHODS(METHOD_NAME)};
    static const lua_CFunction methods[] = {METHODS(METHOD_FUNCTION)};
    const sc_bot_task *task = sc_bot_check_task(L);
    const sc_bot *bot = task->bot;
    int field = sc_bot_check_choice(L, 2, "field of a bot", names, SC_COUNT(names));
    switch (field) {
    case INDEX: lua_pushinteger(L, bot->index); break;
    case CLIENTS: lua_pushinteger(L, task->clients); break;
    case ID: bot->info->welcomes ? lua_pushinteger(L, (lua_Integer)bot->info->client_id) : lua_pushnil(L); break;
    case ONLINE: lua_pushboolean(L, bot->present); break;
    case QUESTION: sc_bot_push_question(L, task->bot); break;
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
