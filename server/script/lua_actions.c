/* sc.actions and sc.action: from Lua's values to the engine's, which checks them. */
#include "server/script/lua_actions.h"

#include <math.h>

#define ACTION "action"
#define BOXED_ACTION "compound action"
#define FUNCTIONS "scenecast.action_functions" /* by address, weakly */

enum {
    MAX_TABLE_DEPTH = 2 * SC_MAX_ACTION_DEPTH,
    MAX_VALUES = 2 * SC_MAX_ACTION_NUMBERS,
    FEW_ARGUMENTS = 8,
    MAX_HELD_MEGABYTES = 512,
    DEBT_STEP_BYTES = 64 * 1024,
};

/* A plain action lies in its userdata. Any other is held by a box with a finalizer, and since Lua does not see the
 * memory behind that, it is counted here. */
typedef struct {
    size_t held, debt;
} ledger;

typedef struct {
    sc_action *action;
    ledger *ledger;
} box;

static sc_action *to_action(lua_State *L, int index) {
    if (lua_type(L, index) != LUA_TUSERDATA) return NULL;
    sc_action *plain = luaL_testudata(L, index, ACTION);
    const box *boxed = plain ? NULL : luaL_testudata(L, index, BOXED_ACTION);
    return boxed ? boxed->action : plain;
}

sc_action *sc_lua_check_action(lua_State *L, int index) {
    sc_action *action = to_action(L, index);
    if (action) return action;
    if (lua_istable(L, index))
        luaL_argerror(L, index, "expected an action, got a table; sc.action builds one from data");
    luaL_typeerror(L, index, ACTION);
    return NULL;
}

bool sc_lua_push_anchor(lua_State *L, int index) { return lua_getiuservalue(L, index, 1) == LUA_TTABLE; }

/* ---- The functions of `call` and `custom`. */

typedef struct {
    sc_callback callback;
    sc_script *script;
    const void *function;
} lua_callback;

typedef struct {
    const void *function;
    const sc_call *call;
} invocation;

static int call_function(lua_State *L) {
    const invocation *what = lua_touserdata(L, 1);
    const sc_lua_run *run = (const sc_lua_run *)what->call->listener;
    lua_getfield(L, LUA_REGISTRYINDEX, FUNCTIONS);
    if (lua_rawgetp(L, -1, what->function) != LUA_TFUNCTION) return 0; /* its node has been collected */
    if (run && run->removed_node && sc_node_id_equal(run->removed_id, what->call->node)) {
        sc_lua_push_kept(L, run->removed_node);
    } else {
        sc_lua_push_node(L, what->call->node);
    }
    if (what->call->timed) lua_pushnumber(L, what->call->progress);
    lua_call(L, what->call->timed ? 2 : 1, 0);
    return 0;
}

static void call_back(sc_callback *callback, const sc_call *call) {
    const lua_callback *self = (const lua_callback *)callback;
    sc_script_call(self->script, call_function, &(invocation){self->function, call});
}

static void destroy_callback(sc_callback *callback) { free(callback); }

/* Adds the functions in the value at `index` to the anchor. */
static void anchor_functions(lua_State *L, int index, int anchor, int functions) {
    luaL_checkstack(L, 4, "too deep an action");
    if (lua_isfunction(L, index)) {
        lua_pushvalue(L, index);
        lua_rawsetp(L, functions, lua_topointer(L, index));
        lua_pushvalue(L, index);
        lua_rawsetp(L, anchor, lua_topointer(L, index));
    } else if (luaL_testudata(L, index, BOXED_ACTION)) {
        sc_lua_push_anchor(L, index);
        lua_rawsetp(L, anchor, lua_topointer(L, -1));
    } else if (lua_istable(L, index)) {
        for (lua_Integer i = 1, count = (lua_Integer)lua_rawlen(L, index); i <= count; i++) {
            lua_rawgeti(L, index, i);
            anchor_functions(L, lua_gettop(L), anchor, functions);
            lua_pop(L, 1);
        }
    }
}

/* ---- Converting. Nothing here raises an error or allocates in Lua, so what it makes is always freed. */

typedef struct {
    lua_State *L;
    SC_ARRAY(sc_value *) blocks;
    SC_ARRAY(sc_callback *) callbacks;
    size_t values;
    bool calls;
    sc_error *err;
} converter;

static bool convert(converter *self, int index, int depth, sc_value *value);

static sc_value *new_block(converter *self, size_t count) {
    if (count > MAX_VALUES || (self->values += count) > MAX_VALUES) {
        sc_error_set(self->err, "an action is made from at most %d values, and a table that is used twice counts twice",
                     MAX_VALUES);
        return NULL;
    }
    SC_PUSH(self->blocks, sc_alloc(count + 1, sizeof(sc_value)));
    return self->blocks.items[self->blocks.count - 1];
}

static bool convert_list(converter *self, int index, int depth, sc_value *value) {
    size_t count = lua_rawlen(self->L, index);
    sc_value *items = new_block(self, count);
    if (!items) return false;
    *value = (sc_value){SC_VALUE_LIST, .items = items, .count = count};
    for (size_t i = 0; i < count; i++) {
        lua_rawgeti(self->L, index, (lua_Integer)i + 1);
        if (!convert(self, lua_gettop(self->L), depth + 1, &items[i])) return false;
        lua_pop(self->L, 1);
    }
    return true;
}

static bool convert_table(converter *self, int index, int depth, sc_value *value) {
    lua_State *L = self->L;
    if (depth > MAX_TABLE_DEPTH || !lua_checkstack(L, 8))
        return sc_fail(self->err, "actions may be nested at most %d deep; does a table contain itself?",
                       SC_MAX_ACTION_DEPTH);
    size_t count = 0;
    if (!lua_rawlen(L, index))
        for (lua_pushnil(L); lua_next(L, index); lua_pop(L, 1)) count += 2;
    if (!count) return convert_list(self, index, depth, value);
    sc_value *items = new_block(self, count);
    if (!items) return false;
    *value = (sc_value){SC_VALUE_MAP, .items = items, .count = count};
    for (lua_pushnil(L); lua_next(L, index); lua_pop(L, 1), items += 2) {
        items[0] = sc_lua_to_scalar(L, -2);
        if (items[0].type != SC_VALUE_STRING) *value = (sc_value){SC_VALUE_OTHER, .text = "a table with gaps"};
        if (!convert(self, lua_gettop(L), depth + 1, &items[1])) return false;
    }
    return true;
}

static sc_value convert_function(converter *self, int index) {
    lua_callback *callback = SC_NEW(lua_callback);
    *callback = (lua_callback){{1, call_back, destroy_callback}, sc_lua_script(self->L), lua_topointer(self->L, index)};
    SC_PUSH(self->callbacks, &callback->callback);
    self->calls = true;
    return (sc_value){SC_VALUE_CALLBACK, .callback = &callback->callback};
}

static bool convert(converter *self, int index, int depth, sc_value *value) {
    lua_State *L = self->L;
    if (lua_istable(L, index)) return convert_table(self, index, depth, value);
    sc_action *action = to_action(L, index);
    if (action) {
        *value = (sc_value){SC_VALUE_ACTION, .action = action};
        self->calls |= sc_lua_push_anchor(L, index);
        lua_pop(L, 1);
        return true;
    }
    *value = lua_isfunction(L, index) ? convert_function(self, index) : sc_lua_to_scalar(L, index);
    if (value->type == SC_VALUE_NODE && !sc_engine_node(sc_lua_engine(L), value->node))
        *value = (sc_value){SC_VALUE_OTHER, .text = "a node that has been removed"};
    return true;
}

/* From the first `count` values on the stack; without a name, the first is the action as data. */
static sc_action *build(lua_State *L, const char *name, int count, bool *calls, sc_error *err) {
    converter self = {.L = L, .err = err};
    sc_value few[FEW_ARGUMENTS];
    few[0] = sc_value_string(NULL);
    sc_value *arguments = count <= FEW_ARGUMENTS ? few : new_block(&self, (size_t)count);
    bool converted = arguments != NULL;
    for (int i = 0; converted && i < count; i++) converted = convert(&self, i + 1, 0, &arguments[i]);
    sc_action *action = NULL;
    if (converted)
        action =
            name ? sc_action_build(name, arguments, (size_t)count, NULL, err) : sc_action_parse(arguments, NULL, err);
    if (!action && (!converted || !name)) sc_error_prefix(err, "%s", name ? name : "sc.action");
    for (size_t i = 0; i < self.blocks.count; i++) free(self.blocks.items[i]);
    for (size_t i = 0; i < self.callbacks.count; i++) sc_callback_release(self.callbacks.items[i]);
    free(self.blocks.items);
    free(self.callbacks.items);
    *calls = self.calls;
    return action;
}

/* ---- The constructors. */

static void settle_debt(lua_State *L, ledger *books) {
    size_t limit = (size_t)MAX_HELD_MEGABYTES << 20;
    if (books->debt >= DEBT_STEP_BYTES) {
        int kilobytes = (int)(books->debt / 1024);
        books->debt = 0;
        if (lua_gc(L, LUA_GCISRUNNING) == 1) lua_gc(L, LUA_GCSTEP, kilobytes);
    }
    if (books->held > limit) lua_gc(L, LUA_GCCOLLECT);
    if (books->held > limit) luaL_error(L, "the actions that a scene holds take at most %d MB", MAX_HELD_MEGABYTES);
}

/* Protected, since running out of memory here would leak the action. */
static int push_action(lua_State *L) {
    const box *made = lua_touserdata(L, 1);
    size_t bytes = sc_action_bytes(made->action);
    if (sc_action_is_plain(made->action)) {
        sc_action_embed(lua_newuserdatauv(L, bytes, 0), made->action);
        luaL_setmetatable(L, ACTION);
        return 1;
    }
    *(box *)lua_newuserdatauv(L, sizeof(box), 1) = *made;
    luaL_setmetatable(L, BOXED_ACTION);
    sc_action_retain(made->action);
    made->ledger->held += bytes;
    made->ledger->debt += bytes;
    return 1;
}

/* Upvalues: the ledger, and the action's name or nil. */
static int construct(lua_State *L) {
    int count = lua_gettop(L);
    box made = {.ledger = lua_touserdata(L, lua_upvalueindex(1))};
    const char *name = lua_tostring(L, lua_upvalueindex(2));
    if (!name && count > 1) return luaL_error(L, "sc.action takes one list, such as {\"move_by\", 1, 100, 0}");
    settle_debt(L, made.ledger);

    sc_error err;
    bool calls;
    made.action = build(L, name, count, &calls, &err);
    lua_settop(L, count);
    if (!made.action) return sc_lua_raise(L, &err);
    lua_pushcfunction(L, push_action);
    lua_pushlightuserdata(L, &made);
    int status = lua_pcall(L, 1, 1, 0);
    sc_action_release(made.action);
    if (status != LUA_OK) return lua_error(L);
    if (calls) {
        lua_getfield(L, LUA_REGISTRYINDEX, FUNCTIONS);
        lua_newtable(L);
        for (int i = 1; i <= count; i++) anchor_functions(L, i, count + 3, count + 2);
        lua_setiuservalue(L, count + 1, 1);
        lua_pop(L, 1);
    }
    return 1;
}

static int collect_action(lua_State *L) {
    box *self = luaL_checkudata(L, 1, BOXED_ACTION);
    if (self->action) self->ledger->held -= sc_action_bytes(self->action);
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

/* sc.actions.NAME, for a name that is not there. */
static int refuse_name(lua_State *L) {
    sc_error err;
    sc_action_release(sc_action_build(luaL_tolstring(L, 2, NULL), NULL, 0, NULL, &err));
    return sc_lua_raise(L, &err);
}

static void push_constructor(lua_State *L, int books, const char *name) {
    lua_pushvalue(L, books);
    lua_pushstring(L, name);
    lua_pushcclosure(L, construct, 2);
}

static void set_metafield(lua_State *L, const char *name) {
    lua_newtable(L);
    lua_insert(L, -2);
    lua_setfield(L, -2, name);
    lua_setmetatable(L, -2);
}

void sc_lua_register_weak_table(lua_State *L, const char *name, const char *mode) {
    lua_newtable(L);
    lua_pushstring(L, mode);
    set_metafield(L, "__mode");
    lua_setfield(L, LUA_REGISTRYINDEX, name);
}

void sc_lua_open_actions(lua_State *L) {
    static const luaL_Reg methods[] = {{"__tostring", describe_action}, {0}};
    static const sc_lua_field fields[] = {{"duration", get_duration, NULL}, {0}};
    int module = lua_gettop(L), books = module + 1;
    sc_lua_class(L, ACTION, methods, fields);
    sc_lua_class(L, BOXED_ACTION, methods, fields);
    sc_lua_class(L, BOXED_ACTION, (const luaL_Reg[]){{"__gc", collect_action}, {0}}, NULL);

    sc_lua_register_weak_table(L, FUNCTIONS, "v");

    *(ledger *)lua_newuserdatauv(L, sizeof(ledger), 0) = (ledger){0};
    lua_pushvalue(L, books);
    lua_rawsetp(L, LUA_REGISTRYINDEX, lua_touserdata(L, books)); /* it must outlive every action */
    lua_pushliteral(L, "action");
    push_constructor(L, books, NULL);
    lua_rawset(L, module);

    lua_pushliteral(L, "actions");
    lua_newtable(L);
    for (size_t i = 0; sc_action_kind_name(i); i++) {
        push_constructor(L, books, sc_action_kind_name(i));
        lua_setfield(L, -2, sc_action_kind_name(i));
    }
    lua_pushcfunction(L, refuse_name);
    set_metafield(L, "__index");
    lua_rawset(L, module);
    lua_settop(L, module);
    sc_lua_open_runs(L);
}
