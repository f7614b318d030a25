/* Touch handlers: stage:add_touch_handler, node:on_touch, node:draggable, and stage:inject. */
#include <float.h>

#include "server/script/lua_touch_value.h"
#include "shared/limits.h"

#define HANDLER "touch handler"
#define DEFAULT_GLIDE_S 0.35

static const char *const event_names[SC_TOUCH_EVENT_COUNT] = {"began",   "moved",    "ended",     "cancelled", "tap",
                                                              "grabbed", "released", "intercept", "wheel"};

typedef struct {
    const sc_touch_call *call;
    bool claims;
} touch_delivery;

static void push_wheel(lua_State *L, const sc_wheel *wheel, int layer) {
    lua_createtable(L, 0, 5);
    sc_lua_set_number(L, "x", wheel->at[layer].x);
    sc_lua_set_number(L, "y", wheel->at[layer].y);
    sc_lua_set_number(L, "dx", wheel->delta[layer].x);
    sc_lua_set_number(L, "dy", wheel->delta[layer].y);
    sc_lua_push_client(L, wheel->client);
    lua_setfield(L, -2, "client");
}

static int deliver(lua_State *L) {
    touch_delivery *d = lua_touserdata(L, 1);
    const sc_touch_call *call = d->call;
    const sc_handler_desc *desc = &call->handler->desc;
    bool of_node = sc_handler_of_node(desc);
    /* A node claims a touch even if its callback is missing or fails, but it takes one over only by returning true. */
    bool by_default = of_node && call->event != SC_INTERCEPT;
    d->claims = by_default;
    if (!sc_lua_push_kept(L, desc->ref) || lua_rawgeti(L, -1, call->event + 1) == LUA_TNIL) return 0;
    if (of_node) sc_lua_push_node(L, desc->owner);
    if (desc->kind == SC_HANDLER_STANDARD) lua_createtable(L, (int)call->count, 0);
    for (size_t i = 0; i < call->count; i++) {
        sc_lua_push_touch(L, call->touches[i], call->layer);
        if (desc->kind == SC_HANDLER_STANDARD) lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
    if (call->wheel) push_wheel(L, call->wheel, call->layer);
    lua_call(L, of_node ? 2 : 1, 1);
    d->claims = lua_toboolean(L, -1) || (by_default && lua_isnil(L, -1));
    return 0;
}

static bool call_script(const sc_touch_call *call) {
    touch_delivery d = {call, false};
    sc_script_call(call->handler->desc.context, deliver, &d);
    return d.claims;
}

/* Adds a handler whose owner is at index 1 and whose checked options are at 2. */
static int add_handler(lua_State *L, sc_handler_desc desc) {
    sc_handler **handle = lua_newuserdatauv(L, sizeof *handle, 0);
    *handle = NULL;
    luaL_setmetatable(L, HANDLER);
    lua_createtable(L, SC_TOUCH_EVENT_COUNT, 0);
    for (int event = 0; event < SC_TOUCH_EVENT_COUNT; event++) {
        int type = lua_getfield(L, 2, event_names[event]);
        if (type != LUA_TNIL && type != LUA_TFUNCTION)
            return luaL_argerror(
                L, 2,
                lua_pushfstring(L, "'%s' must be a function, not a %s", event_names[event], lua_typename(L, type)));
        lua_rawseti(L, -2, event + 1);
    }
    desc.owner = sc_lua_check_node(L, 1);
    desc.call = call_script;
    desc.drop = sc_lua_drop_touch_ref;
    desc.context = sc_lua_script(L);
    desc.ref = sc_lua_keep(L, -1, 1);
    lua_pop(L, 1);
    sc_error err;
    sc_handler *handler = sc_handler_add(sc_lua_engine(L), &desc, &err);
    if (!handler) {
        sc_script_drop(desc.context, desc.ref);
        return sc_lua_raise_in_call(L, &err);
    }
    *handle = sc_handler_retain(handler);
    return 1;
}

static int add_touch_handler(lua_State *L) {
    static const char *const options[] = {"kind", "priority", "swallow", "began", "moved", "ended", "cancelled", NULL};
    static const char *const kinds[] = {"targeted", "standard", NULL};
    sc_lua_check_stage(L, 1);
    sc_lua_check_options(L, 2, options);
    sc_handler_desc desc = {.priority = sc_lua_number_option(L, 2, "priority", 0, -DBL_MAX, DBL_MAX),
                            .swallows = sc_lua_bool_option(L, 2, "swallow", true)};
    if (lua_getfield(L, 2, "kind") != LUA_TNIL) desc.kind = (sc_handler_kind)sc_lua_check_choice(L, -1, "kind", kinds);
    return add_handler(L, desc);
}

static bool has_callback(lua_State *L, int event) { return sc_lua_has_option(L, 2, event_names[event]); }

static int on_touch(lua_State *L) {
    static const char *const options[] = {"began", "moved", "ended", "cancelled", "tap", "intercept", "wheel", NULL};
    sc_lua_check_node(L, 1);
    sc_lua_check_options(L, 2, options);
    sc_handler_desc desc = {.kind = SC_HANDLER_NODE,
                            .swallows = true,
                            .intercepts = has_callback(L, SC_INTERCEPT),
                            .takes_wheel = has_callback(L, SC_WHEEL)};
    desc.is_button = has_callback(L, SC_TAPPED) || (has_callback(L, SC_BEGAN) && !has_callback(L, SC_MOVED));
    desc.ignores_touches = desc.takes_wheel;
    for (int event = 0; event < SC_WHEEL; event++) desc.ignores_touches &= !has_callback(L, event);
    return add_handler(L, desc);
}

/* Reads the option as {1, 2} or as {a = 1, b = 2}. Returns false if the option is nil or false. */
static bool read_numbers(lua_State *L, const char *option, const char *const *names, double *numbers) {
    lua_getfield(L, 2, option);
    int table = lua_gettop(L);
    if (!lua_toboolean(L, table)) return false;
    if (!lua_istable(L, table))
        luaL_error(L, "draggable: %s: expected a table that starts with %s, %s", option, names[0], names[1]);
    if (!lua_rawlen(L, table)) sc_lua_check_keys(L, table, option, names);
    for (int i = 0; names[i]; i++) {
        if (lua_getfield(L, table, names[i]) == LUA_TNIL) lua_geti(L, table, i + 1);
        const char *what = lua_pushfstring(L, "%s.%s", option, names[i]);
        numbers[i] = sc_lua_check_number(L, -2, what);
        lua_settop(L, table);
    }
    return true;
}

static int draggable(lua_State *L) {
    static const char *const options[] = {"rotate", "scale", "inertia", "bounds", "grabbed", "released", "tap", NULL};
    sc_lua_check_node(L, 1);
    sc_lua_default_to_table(L, 2);
    sc_lua_check_options(L, 2, options);
    sc_drag_desc drag = {.rotates = sc_lua_bool_option(L, 2, "rotate", false)};
    double n[4];
    if (read_numbers(L, "scale", (const char *const[]){"min", "max", NULL}, n)) {
        luaL_argcheck(L, n[0] > 0 && n[0] <= n[1], 2, "scale is {min, max}, with 0 < min <= max");
        drag.min_scale = n[0];
        drag.max_scale = n[1];
    }
    if (read_numbers(L, "bounds", (const char *const[]){"x", "y", "width", "height", NULL}, n)) {
        luaL_argcheck(L, n[2] >= 0 && n[3] >= 0, 2, "the width and height of bounds cannot be negative");
        drag.bounded = true;
        drag.bounds = (sc_rect){n[0], n[1], n[2], n[3]};
    }
    if (lua_getfield(L, 2, "inertia") == LUA_TBOOLEAN)
        drag.glide_s = lua_toboolean(L, -1) ? DEFAULT_GLIDE_S : 0;
    else
        drag.glide_s = sc_lua_number_option(L, 2, "inertia", 0, 0, 3600);
    return add_handler(L, (sc_handler_desc){.kind = SC_HANDLER_DRAG, .swallows = true, .drag = drag});
}

static sc_contact read_contact(lua_State *L) {
    static const char *const options[] = {"id", "x", "y", NULL};
    int table = lua_gettop(L), whole = false;
    luaL_argcheck(L, lua_istable(L, table), 3, "expected a list of {id =, x =, y =}");
    sc_lua_check_keys(L, table, "a touch", options);
    for (int i = 0; options[i]; i++) lua_getfield(L, table, options[i]);
    sc_contact contact = {.finger = lua_tointegerx(L, table + 1, &whole)};
    luaL_argcheck(L, whole, 3, "each touch needs a whole number as its id");
    contact.view.x = sc_lua_check_number(L, table + 2, "x");
    contact.view.y = sc_lua_check_number(L, table + 3, "y");
    contact.at[SC_TOUCH_STAGE] = contact.view;
    lua_settop(L, table - 1);
    return contact;
}

static int inject_wheel(lua_State *L) {
    sc_wheel wheel = {.layers[SC_TOUCH_STAGE] = sc_lua_check_stage(L, 1)->root, .shown_tick = UINT64_MAX};
    sc_lua_check_options(L, 3, (const char *const[]){"x", "y", "dx", "dy", NULL});
    wheel.at[SC_TOUCH_STAGE].x = sc_lua_number_option(L, 3, "x", 0, -DBL_MAX, DBL_MAX);
    wheel.at[SC_TOUCH_STAGE].y = sc_lua_number_option(L, 3, "y", 0, -DBL_MAX, DBL_MAX);
    wheel.delta[SC_TOUCH_STAGE].x = sc_lua_number_option(L, 3, "dx", 0, -DBL_MAX, DBL_MAX);
    wheel.delta[SC_TOUCH_STAGE].y = sc_lua_number_option(L, 3, "dy", 0, -DBL_MAX, DBL_MAX);
    if (sc_touches_dispatch_wheel(sc_lua_engine(L), &wheel)) return 0;
    return luaL_error(L, "the wheel cannot be injected from inside a touch callback");
}

static int inject(lua_State *L) {
    const char *const phases[] = {sc_phase_names[0], sc_phase_names[1], sc_phase_names[2],
                                  sc_phase_names[3], "wheel",           NULL};
    sc_contact contacts[SC_MAX_FINGERS];
    sc_touch_batch batch = {
        .layers[SC_TOUCH_STAGE] = sc_lua_check_stage(L, 1)->root, .shown_tick = UINT64_MAX, .contacts = contacts};
    batch.phase = (sc_phase)sc_lua_check_choice(L, 2, NULL, phases);
    if (batch.phase == SC_PHASE_COUNT) return inject_wheel(L);
    luaL_checktype(L, 3, LUA_TTABLE);
    batch.count = lua_rawlen(L, 3);
    if (batch.count > SC_MAX_FINGERS)
        return luaL_argerror(L, 3, lua_pushfstring(L, "at most %d touches", SC_MAX_FINGERS));
    lua_pushnil(L);
    luaL_argcheck(L, batch.count || !lua_next(L, 3), 3, "expected a list of {id =, x =, y =}");
    for (size_t i = 0; i < batch.count; i++) {
        lua_rawgeti(L, 3, (lua_Integer)i + 1);
        contacts[i] = read_contact(L);
    }
    sc_touches_dispatch(sc_lua_engine(L), &batch);
    return 0;
}

static int get_debug(lua_State *L) {
    lua_pushboolean(L, sc_stage_debug(sc_lua_check_stage(L, 1)));
    return 1;
}

static int set_debug(lua_State *L) {
    sc_stage_set_debug(sc_lua_engine(L), sc_lua_check_stage(L, 1), sc_lua_check_bool(L, 3, "stage.debug"));
    return 0;
}

static sc_handler *check_handler(lua_State *L) {
    sc_handler *handler = *(sc_handler **)luaL_checkudata(L, 1, HANDLER);
    /* A table with weak keys can still show a finalized handler. */
    luaL_argcheck(L, handler, 1, "this handler is gone");
    return handler;
}

static int collect(lua_State *L) {
    sc_handler **handle = lua_touserdata(L, 1);
    sc_handler_release(*handle);
    *handle = NULL;
    return 0;
}

static int remove_handler(lua_State *L) {
    sc_handler_remove(sc_lua_engine(L), check_handler(L));
    return 0;
}

static int set_priority(lua_State *L) {
    sc_handler *handler = check_handler(L);
    double priority = sc_lua_check_number(L, 2, NULL);
    sc_error err;
    return sc_handler_set_priority(sc_lua_engine(L), handler, priority, &err) ? 0 : sc_lua_raise_in_call(L, &err);
}

static int get_enabled(lua_State *L) {
    lua_pushboolean(L, check_handler(L)->enabled && !check_handler(L)->removed);
    return 1;
}

static int set_enabled(lua_State *L) {
    sc_handler_enable(sc_lua_engine(L), check_handler(L), sc_lua_check_bool(L, 3, "handler.enabled"));
    return 0;
}

void sc_lua_open_touches(lua_State *L) {
    sc_lua_open_touch_values(L);
    sc_lua_class(L, SC_LUA_NODE, (const luaL_Reg[]){{"on_touch", on_touch}, {"draggable", draggable}, {0}}, NULL);
    sc_lua_class(L, SC_LUA_STAGE, (const luaL_Reg[]){{"add_touch_handler", add_touch_handler}, {"inject", inject}, {0}},
                 (const sc_lua_field[]){{"debug", get_debug, set_debug}, {0}});
    sc_lua_class(L, HANDLER,
                 (const luaL_Reg[]){{"remove", remove_handler}, {"set_priority", set_priority}, {"__gc", collect}, {0}},
                 (const sc_lua_field[]){{"enabled", get_enabled, set_enabled}, {0}});
}
