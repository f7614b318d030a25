/* sc.actions and sc.action: the constructors, and the Lua values that hold actions. */
#include "server/script/lua_actions.h"

#include <math.h>

#define ACTION "action"
#define BOXED_ACTION "compound action"

enum {
    MAX_HELD_MEGABYTES = 512,
    REPORT_STEP_BYTES = 64 * 1024,
};

/* A plain action lies inside its userdata. Any other is held by a box with a finalizer. Lua cannot see the memory
 * behind a box, so it is counted here and reported to the collector. */
typedef struct {
    size_t held, unreported;
} action_memory;

typedef struct {
    sc_action *action;
    action_memory *memory;
    bool anchored; /* The action keeps Lua values alive, which only a boxed one can. */
} action_box;

sc_action *sc_lua_to_action(lua_State *L, int index) {
    if (lua_type(L, index) != LUA_TUSERDATA) return NULL;
    sc_action *plain = luaL_testudata(L, index, ACTION);
    const action_box *boxed = plain ? NULL : luaL_testudata(L, index, BOXED_ACTION);
    return boxed ? boxed->action : plain;
}

sc_action *sc_lua_check_action(lua_State *L, int index) {
    sc_action *action = sc_lua_to_action(L, index);
    if (action) return action;
    if (lua_istable(L, index))
        luaL_argerror(L, index, "expected an action, got a table; sc.action builds one from data");
    luaL_typeerror(L, index, ACTION);
    return NULL;
}

bool sc_lua_push_anchor(lua_State *L, int index) { return lua_getiuservalue(L, index, 1) == LUA_TTABLE; }

/* ---- The constructors. */

static void report_memory(lua_State *L, action_memory *memory) {
    size_t limit = (size_t)MAX_HELD_MEGABYTES << 20;
    if (memory->unreported >= REPORT_STEP_BYTES) {
        int kilobytes = (int)(memory->unreported / 1024);
        memory->unreported = 0;
        if (lua_gc(L, LUA_GCISRUNNING) == 1) lua_gc(L, LUA_GCSTEP, kilobytes);
    }
    if (memory->held > limit) lua_gc(L, LUA_GCCOLLECT);
    if (memory->held > limit) luaL_error(L, "the actions that a scene holds take at most %d MB", MAX_HELD_MEGABYTES);
}

/* Pushes the action. The caller protects this call, since running out of memory here would leak the action. */
static int push_action(lua_State *L) {
    const action_box *made = lua_touserdata(L, 1);
    size_t bytes = sc_action_bytes(made->action);
    if (!made->anchored && sc_action_is_plain(made->action)) {
        sc_action_embed(lua_newuserdatauv(L, bytes, 0), made->action);
        luaL_setmetatable(L, ACTION);
        return 1;
    }
    *(action_box *)lua_newuserdatauv(L, sizeof(action_box), 1) = *made;
    luaL_setmetatable(L, BOXED_ACTION);
    sc_action_retain(made->action);
    made->memory->held += bytes;
    made->memory->unreported += bytes;
    return 1;
}

/* Builds an action. The upvalues are the memory count, and the action's name or nil. */
static int construct(lua_State *L) {
    int count = lua_gettop(L);
    action_box made = {.memory = lua_touserdata(L, lua_upvalueindex(1))};
    const char *name = lua_tostring(L, lua_upvalueindex(2));
    if (!name && count > 1) return luaL_error(L, "sc.action takes one list, such as {\"move_by\", 1, 100, 0}");
    report_memory(L, made.memory);

    sc_error err;
    made.action = sc_lua_build_action(L, name, count, &made.anchored, &err);
    lua_settop(L, count);
    if (!made.action) return sc_lua_raise(L, &err);
    /* A sound's file is loaded now, so that viewers have fetched it by the time the action runs. */
    if (name && !strcmp(name, "sound") && !sc_action_fits(made.action, sc_lua_engine(L), SC_KIND_SOUND, &err)) {
        sc_action_release(made.action);
        return sc_lua_raise(L, &err);
    }
    lua_pushcfunction(L, push_action);
    lua_pushlightuserdata(L, &made);
    int status = lua_pcall(L, 1, 1, 0);
    sc_action_release(made.action);
    if (status != LUA_OK) return lua_error(L);
    if (made.anchored) {
        sc_lua_make_anchor(L, count);
        lua_setiuservalue(L, count + 1, 1);
    }
    return 1;
}

static int collect_action(lua_State *L) {
    action_box *self = luaL_checkudata(L, 1, BOXED_ACTION);
    if (self->action) self->memory->held -= sc_action_bytes(self->action);
    sc_action_release(self->action);
    self->action = NULL;
    return 0;
}

static int describe_action(lua_State *L) {
    lua_pushfstring(L, "action %s", sc_action_name(sc_lua_check_action(L, 1)));
    return 1;
}

static int get_duration(lua_State *L) {
    double duration = sc_action_duration(sc_lua_check_action(L, 1));
    if (isinf(duration))
        lua_pushnil(L);
    else
        lua_pushnumber(L, duration);
    return 1;
}

/* Raises the error for an unknown name in sc.actions. */
static int refuse_name(lua_State *L) {
    sc_error err;
    sc_action_release(sc_action_build(luaL_tolstring(L, 2, NULL), NULL, 0, NULL, &err));
    return sc_lua_raise(L, &err);
}

static void push_constructor(lua_State *L, int memory, const char *name) {
    lua_pushvalue(L, memory);
    lua_pushstring(L, name);
    lua_pushcclosure(L, construct, 2);
}

void sc_lua_open_actions(lua_State *L) {
    static const luaL_Reg methods[] = {{"__tostring", describe_action}, {0}};
    static const sc_lua_field fields[] = {{"duration", get_duration, NULL}, {0}};
    int module = lua_gettop(L), memory = module + 1;
    sc_lua_class(L, ACTION, methods, fields);
    sc_lua_class(L, BOXED_ACTION, methods, fields);
    sc_lua_class(L, BOXED_ACTION, (const luaL_Reg[]){{"__gc", collect_action}, {0}}, NULL);

    sc_lua_open_action_arguments(L);

    *(action_memory *)lua_newuserdatauv(L, sizeof(action_memory), 0) = (action_memory){0};
    lua_pushvalue(L, memory);
    lua_rawsetp(L, LUA_REGISTRYINDEX, lua_touserdata(L, memory)); /* The count must outlive every action. */
    lua_pushliteral(L, "action");
    push_constructor(L, memory, NULL);
    lua_rawset(L, module);

    lua_pushliteral(L, "actions");
    lua_newtable(L);
    for (size_t i = 0; sc_action_kind_name(i); i++) {
        push_constructor(L, memory, sc_action_kind_name(i));
        lua_setfield(L, -2, sc_action_kind_name(i));
    }
    lua_newtable(L);
    lua_pushcfunction(L, refuse_name);
    lua_setfield(L, -2, "__index");
    lua_setmetatable(L, -2);
    lua_rawset(L, module);
    lua_settop(L, module);
}
