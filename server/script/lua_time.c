/* The clock, timers and tick callbacks. */

#include "server/script/lua_actions.h"
#include "shared/clock.h"

#define TIMER "timer"
#define TICKER "tick callback"

typedef struct {
    sc_timer_id id;
    double interval;
} handle;

static void call_timer(void *context) {
    sc_lua_timer *timer = context;
    sc_script_call(timer->script, timer->body, timer);
}

static void release_timer(void *context) {
    sc_lua_timer *timer = context;
    sc_script_drop(timer->script, timer->kept);
    free(timer);
}

sc_timer_callback sc_lua_timer_callback(sc_script *script, lua_CFunction body, sc_ref kept) {
    sc_lua_timer *timer = SC_NEW(sc_lua_timer);
    *timer = (sc_lua_timer){script, body, kept};
    return (sc_timer_callback){timer, call_timer, release_timer};
}

static int fire(lua_State *L) {
    if (sc_lua_push_kept(L, ((const sc_lua_timer *)lua_touserdata(L, 1))->kept)) lua_call(L, 0, 0);
    return 0;
}

static int tick(lua_State *L) {
    const sc_engine *engine = sc_lua_engine(L);
    if (!sc_lua_push_kept(L, ((const sc_lua_timer *)lua_touserdata(L, 1))->kept)) return 0;
    lua_pushinteger(L, (lua_Integer)engine->tick);
    lua_pushnumber(L, engine->dt);
    lua_call(L, 2, 0);
    return 0;
}

static handle *push_handle(lua_State *L, const char *class, double interval) {
    handle *made = lua_newuserdatauv(L, sizeof *made, 0);
    *made = (handle){.interval = interval};
    luaL_setmetatable(L, class);
    return made;
}

static int refuse(lua_State *L, sc_timer_callback callback, const sc_error *err) {
    callback.release(callback.context);
    return sc_lua_raise(L, err);
}

static void read_options(lua_State *L, int options, sc_timer_desc *desc) {
    static const char *const names[] = {"times", "delay", NULL};
    if (lua_isnoneornil(L, options)) return;
    sc_lua_check_options(L, options, names);
    desc->times = (uint64_t)sc_lua_whole_option(L, options, "times", 0, 1, SC_MAX_AMOUNT);
    desc->delay = sc_lua_number_option(L, options, "delay", -1, 0, SC_MAX_SECONDS);
    desc->delayed = desc->delay >= 0;
}

/* Starts a timer. `owner` is 1 if the first argument is a node, and otherwise 0. */
static int start_timer(lua_State *L, int owner, bool once) {
    sc_timer_desc desc = {.node = owner ? sc_lua_check_node(L, owner) : SC_NO_NODE, .times = once};
    desc.interval = sc_lua_check_range(L, owner + 1, NULL, 0, SC_MAX_SECONDS);
    luaL_checktype(L, owner + 2, LUA_TFUNCTION);
    luaL_argcheck(L, !once || lua_isnoneornil(L, owner + 3), owner + 3, "only `every` takes options");
    read_options(L, owner + 3, &desc);
    handle *timer = push_handle(L, TIMER, desc.interval);
    desc.callback = sc_lua_timer_callback(sc_lua_script(L), fire, sc_lua_keep(L, owner + 2, owner));
    sc_error err;
    timer->id = sc_timer_start(sc_lua_engine(L), &desc, &err);
    return timer->id.index ? 1 : refuse(L, desc.callback, &err);
}

/* Starts a tick callback. Its function is the second argument, after the node or after "tick". */
static int start_ticker(lua_State *L, int owner) {
    sc_node_id node = owner ? sc_lua_check_node(L, owner) : SC_NO_NODE;
    luaL_checktype(L, 2, LUA_TFUNCTION);
    double priority = lua_isnoneornil(L, 3) ? 0 : sc_lua_check_number(L, 3, NULL);
    handle *ticker = push_handle(L, TICKER, 0);
    sc_timer_callback callback = sc_lua_timer_callback(sc_lua_script(L), tick, sc_lua_keep(L, 2, owner));
    sc_error err;
    ticker->id = sc_ticker_start(sc_lua_engine(L), node, priority, callback, &err);
    return ticker->id.index ? 1 : refuse(L, callback, &err);
}

static int after(lua_State *L) { return start_timer(L, 0, true); }
static int every(lua_State *L) { return start_timer(L, 0, false); }
static int node_after(lua_State *L) { return start_timer(L, 1, true); }
static int node_every(lua_State *L) { return start_timer(L, 1, false); }
static int node_on_tick(lua_State *L) { return start_ticker(L, 1); }
static int on_tick(lua_State *L) { return start_ticker(L, 0); }

static handle *check_handle(lua_State *L) {
    handle *ticker = luaL_testudata(L, 1, TICKER);
    return ticker ? ticker : luaL_checkudata(L, 1, TIMER);
}

static int cancel(lua_State *L) {
    sc_timer_cancel(sc_lua_engine(L), check_handle(L)->id);
    return 0;
}

static int get_done(lua_State *L) {
    lua_pushboolean(L, sc_timer_done(sc_lua_engine(L), check_handle(L)->id));
    return 1;
}

static int get_interval(lua_State *L) {
    lua_pushnumber(L, check_handle(L)->interval);
    return 1;
}

static int set_interval(lua_State *L) {
    handle *timer = check_handle(L);
    timer->interval = sc_lua_check_range(L, 3, "timer.interval", 0, SC_MAX_SECONDS);
    sc_timer_set_interval(sc_lua_engine(L), timer->id, timer->interval);
    return 0;
}

/* ---- The clock. */

static int now(lua_State *L) {
    lua_pushnumber(L, (double)sc_clock_unix_us() / 1e6);
    return 1;
}

static int get_tick(lua_State *L) {
    lua_pushinteger(L, (lua_Integer)sc_lua_engine(L)->tick);
    return 1;
}

static int get_time(lua_State *L) {
    lua_pushnumber(L, sc_lua_engine(L)->time);
    return 1;
}

static int get_time_scale(lua_State *L) {
    lua_pushnumber(L, sc_lua_engine(L)->time_scale);
    return 1;
}

static int set_time_scale(lua_State *L) {
    sc_lua_engine(L)->time_scale = sc_lua_check_range(L, 3, "sc.time_scale", 0, SC_MAX_RATE);
    return 0;
}

void sc_lua_open_time(lua_State *L) {
    static const luaL_Reg handle_methods[] = {{"cancel", cancel}, {0}};
    static const sc_lua_field timer_fields[] = {
        {"done", get_done, NULL}, {"interval", get_interval, set_interval}, {0}};
    static const sc_lua_field ticker_fields[] = {{"done", get_done, NULL}, {0}};
    static const luaL_Reg node_methods[] = {
        {"after", node_after}, {"every", node_every}, {"on_tick", node_on_tick}, {0}};
    static const luaL_Reg functions[] = {{"after", after}, {"every", every}, {"now", now}, {0}};
    static const sc_lua_field fields[] = {
        {"tick", get_tick, NULL}, {"time", get_time, NULL}, {"time_scale", get_time_scale, set_time_scale}, {0}};
    sc_lua_class(L, TIMER, handle_methods, timer_fields);
    sc_lua_class(L, TICKER, handle_methods, ticker_fields);
    sc_lua_class(L, SC_LUA_NODE, node_methods, NULL);
    sc_lua_class(L, SC_LUA_MODULE, functions, fields);
    sc_lua_declare_custom_event(L, "tick", on_tick);
}
