/* Converts the arguments of an action's constructor from Lua values to sc_values, which the engine checks. */
#include "server/script/lua_actions.h"

#define FUNCTIONS "scenecast.action_functions" /* This weak table finds a function by its address. */

enum { MAX_TABLE_DEPTH = 2 * SC_MAX_ACTION_DEPTH, MAX_VALUES = 2 * SC_MAX_ACTION_NUMBERS, FEW_ARGUMENTS = 8 };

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
    if (lua_rawgetp(L, -1, what->function) != LUA_TFUNCTION) return 0; /* The run's node has been collected. */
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

/* A path that `along` follows may be on no stage, and then only the action keeps it alive. */
static bool is_path(lua_State *L, int index) {
    sc_node_id id;
    const sc_node *node = sc_lua_to_node(L, index, &id) ? sc_engine_node(sc_lua_engine(L), id) : NULL;
    return node && sc_node_kind(node) == SC_KIND_PATH;
}

/* Adds the functions and paths in the value at `index` to the anchor. */
static void anchor_functions(lua_State *L, int index, int anchor, int functions) {
    luaL_checkstack(L, 4, "too deep an action");
    if (lua_isfunction(L, index)) {
        lua_pushvalue(L, index);
        lua_rawsetp(L, functions, lua_topointer(L, index));
        lua_pushvalue(L, index);
        lua_rawsetp(L, anchor, lua_topointer(L, index));
    } else if (is_path(L, index)) {
        lua_pushvalue(L, index);
        lua_rawsetp(L, anchor, lua_topointer(L, index));
    } else if (sc_lua_to_action(L, index)) {
        if (sc_lua_push_anchor(L, index))
            lua_rawsetp(L, anchor, lua_topointer(L, -1));
        else
            lua_pop(L, 1);
    } else if (lua_istable(L, index)) {
        for (lua_Integer i = 1, count = (lua_Integer)lua_rawlen(L, index); i <= count; i++) {
            lua_rawgeti(L, index, i);
            anchor_functions(L, lua_gettop(L), anchor, functions);
            lua_pop(L, 1);
        }
    }
}

void sc_lua_make_anchor(lua_State *L, int count) {
    lua_getfield(L, LUA_REGISTRYINDEX, FUNCTIONS);
    lua_newtable(L);
    int anchor = lua_gettop(L), functions = anchor - 1;
    for (int i = 1; i <= count; i++) anchor_functions(L, i, anchor, functions);
    lua_remove(L, functions);
}

/* ---- The conversion raises no error and allocates nothing in Lua, so its own memory is always freed. */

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
    sc_action *action = sc_lua_to_action(L, index);
    if (action) {
        *value = (sc_value){SC_VALUE_ACTION, .action = action};
        self->calls |= sc_lua_push_anchor(L, index);
        lua_pop(L, 1);
        return true;
    }
    *value = lua_isfunction(L, index) ? convert_function(self, index) : sc_lua_to_scalar(L, index);
    if (value->type == SC_VALUE_NODE) self->calls |= is_path(L, index);
    if (value->type == SC_VALUE_NODE && !sc_engine_node(sc_lua_engine(L), value->node))
        *value = (sc_value){SC_VALUE_OTHER, .text = "a node that has been removed"};
    return true;
}

sc_action *sc_lua_build_action(lua_State *L, const char *name, int count, bool *calls, sc_error *err) {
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

void sc_lua_open_action_arguments(lua_State *L) { sc_lua_register_weak_table(L, FUNCTIONS, "v"); }
