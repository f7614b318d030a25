/* node:run and its relatives, and the runs that they return. */
#include "server/script/lua_actions.h"

#define RUN "run"
#define TAGGED_RUNS "scenecast.tagged_runs" /* This weak table lets find_run return the value that node:run did. */

enum { NODE_VALUE = 1, TAG_VALUE }; /* A run has these user values. */

static sc_tag check_tag(lua_State *L, int index, bool required) {
    if (lua_isinteger(L, index)) return (sc_tag){SC_TAG_INTEGER, lua_tointeger(L, index), NULL};
    if (required && lua_isnoneornil(L, index)) luaL_argerror(L, index, "a tag is an integer or a string, not nil");
    sc_tag tag;
    sc_error err;
    sc_value value = sc_lua_to_scalar(L, index);
    if (!sc_tag_parse(&value, &tag, &err)) luaL_argerror(L, index, err.message);
    return tag;
}

/* ---- A run holds references to Lua values until it ends. */

static void on_ended(sc_run_listener *listener, sc_run_ending ending) {
    sc_lua_run run = *(sc_lua_run *)listener;
    free(listener);
    sc_script_drop(run.script, run.anchor);
    sc_script_drop(run.script, run.removed_node);
    if (run.task) sc_lua_end_play(run.script, run.engine, run.task, ending);
}

/* The script takes over the node and the anchor, which the node would no longer keep. */
static int keep_past_removal(lua_State *L) {
    sc_lua_run *run = lua_touserdata(L, 1);
    sc_lua_push_kept(L, run->anchor);
    sc_ref anchor = sc_lua_keep(L, -1, 0);
    sc_script_drop(run->script, run->anchor);
    run->anchor = anchor;
    sc_lua_push_node(L, run->removed_id);
    run->removed_node = sc_lua_keep(L, -1, 0);
    return 0;
}

static void on_removing(sc_run_listener *listener, sc_node_id node) {
    sc_lua_run *run = (sc_lua_run *)listener;
    if (!run->anchor || !sc_engine_node(run->engine, node)) return;
    sc_script_drop(run->script, run->removed_node);
    run->removed_node = 0;
    run->removed_id = node;
    sc_script_call(run->script, keep_past_removal, run);
}

sc_run_id sc_lua_start_run(lua_State *L, bool replace, int task) {
    sc_lua_run kept = {{on_ended, on_removing}, .script = sc_lua_script(L), .engine = sc_lua_engine(L)};
    sc_node_id node = sc_lua_check_node(L, 1);
    sc_run_desc desc = {sc_lua_check_action(L, 2), check_tag(L, 3, replace), replace};
    if (sc_lua_push_anchor(L, 2)) kept.anchor = sc_lua_keep(L, lua_gettop(L), 1);
    lua_pop(L, 1);
    if (task) kept.task = sc_lua_keep(L, task, 0);

    sc_run_id run;
    sc_error err;
    if (!sc_run_start(kept.engine, node, &desc, &run, &err)) {
        sc_script_drop(kept.script, kept.anchor);
        sc_script_drop(kept.script, kept.task);
        luaL_argerror(L, 2, err.message);
    }
    if (kept.anchor || kept.task) sc_run_listen(kept.engine, run, sc_copy(&kept, sizeof kept));
    return run;
}

/* ---- Runs. */

/* Pushes the value of a run of the node at index 1. */
static void push_run(lua_State *L, sc_run_id id, int tag) {
    bool tagged = !lua_isnil(L, tag);
    if (tagged) {
        lua_getfield(L, LUA_REGISTRYINDEX, TAGGED_RUNS);
        if (lua_rawgeti(L, -1, id.index) == LUA_TUSERDATA &&
            ((const sc_run_id *)lua_touserdata(L, -1))->serial == id.serial)
            return;
        lua_pop(L, 1);
    }
    *(sc_run_id *)lua_newuserdatauv(L, sizeof id, 2) = id;
    luaL_setmetatable(L, RUN);
    lua_pushvalue(L, 1);
    lua_setiuservalue(L, -2, NODE_VALUE);
    if (!tagged) return;
    lua_pushvalue(L, tag);
    lua_setiuservalue(L, -2, TAG_VALUE);
    lua_pushvalue(L, -1);
    lua_rawseti(L, -3, id.index);
}

static sc_run_id check_run(lua_State *L) { return *(const sc_run_id *)luaL_checkudata(L, 1, RUN); }

static int run_stop(lua_State *L) {
    sc_run_stop(sc_lua_engine(L), check_run(L));
    return 0;
}

static int run_finish(lua_State *L) {
    sc_error err;
    if (sc_run_finish(sc_lua_engine(L), check_run(L), &err)) return 0;
    sc_error_prefix(&err, "run:finish");
    return sc_lua_raise(L, &err);
}

static int get_node(lua_State *L) {
    lua_getiuservalue(L, 1, NODE_VALUE);
    return 1;
}

static int get_tag(lua_State *L) {
    lua_getiuservalue(L, 1, TAG_VALUE);
    return 1;
}

static int get_done(lua_State *L) {
    lua_pushboolean(L, sc_run_done(sc_lua_engine(L), check_run(L)));
    return 1;
}

static int get_speed(lua_State *L) {
    lua_pushnumber(L, sc_run_speed(sc_lua_engine(L), check_run(L)));
    return 1;
}

static int set_speed(lua_State *L) {
    sc_run_set_speed(sc_lua_engine(L), check_run(L), sc_lua_check_range(L, 3, "run.speed", 0, SC_MAX_RATE));
    return 0;
}

/* ---- Nodes. */

static int start(lua_State *L, bool replace) {
    lua_settop(L, 3);
    push_run(L, sc_lua_start_run(L, replace, 0), 3);
    return 1;
}

static int node_run(lua_State *L) { return start(L, false); }
static int node_replace(lua_State *L) { return start(L, true); }

static int node_find_run(lua_State *L) {
    sc_node_id node = sc_lua_check_node(L, 1);
    sc_run_id run = sc_node_find_run(sc_lua_engine(L), node, check_tag(L, 2, true));
    if (run.index)
        push_run(L, run, 2);
    else
        lua_pushnil(L);
    return 1;
}

static int node_stop_tag(lua_State *L) {
    sc_node_id node = sc_lua_check_node(L, 1);
    sc_node_stop_tag(sc_lua_engine(L), node, check_tag(L, 2, true));
    return 0;
}

static int node_stop_all(lua_State *L) {
    sc_node_stop_all(sc_lua_engine(L), sc_lua_check_node(L, 1));
    return 0;
}

static int node_pause(lua_State *L) {
    sc_node_set_paused(sc_lua_engine(L), sc_lua_check_node(L, 1), true);
    return 0;
}

static int node_resume(lua_State *L) {
    sc_node_set_paused(sc_lua_engine(L), sc_lua_check_node(L, 1), false);
    return 0;
}

static int get_running(lua_State *L) {
    lua_pushinteger(L, (lua_Integer)sc_node_running(sc_lua_engine(L), sc_lua_check_node(L, 1)));
    return 1;
}

static int get_paused(lua_State *L) {
    lua_pushboolean(L, sc_engine_node(sc_lua_engine(L), sc_lua_check_node(L, 1))->flags & SC_NODE_PAUSED);
    return 1;
}

/* ---- Every node at once. */

static int pause_all(lua_State *L) {
    sc_engine *engine = sc_lua_engine(L);
    /* The list lies in Lua's memory, so it must be large enough never to grow. */
    sc_node_list nodes = {.capacity = sc_actions_count(engine)};
    nodes.items = lua_newuserdatauv(L, nodes.capacity * sizeof *nodes.items, 0);
    sc_actions_unpaused(engine, &nodes);
    lua_createtable(L, (int)nodes.count, 0);
    lua_Integer count = 0;
    for (size_t i = 0; i < nodes.count; i++) {
        sc_lua_push_node(L, nodes.items[i]);
        if (lua_isnil(L, -1)) {
            lua_pop(L, 1);
            continue;
        }
        lua_rawseti(L, -2, ++count);
        sc_node_set_paused(engine, nodes.items[i], true);
    }
    return 1;
}

static sc_node_id node_in_list(lua_State *L, lua_Integer place) {
    sc_node_id node = SC_NO_NODE;
    lua_rawgeti(L, 1, place);
    if (!sc_lua_to_node(L, -1, &node))
        luaL_argerror(L, 1, lua_pushfstring(L, "item %I: expected a node, got %s", place, luaL_typename(L, -1)));
    lua_pop(L, 1);
    return node;
}

static int resume_all(lua_State *L) {
    luaL_argexpected(L, lua_istable(L, 1), 1, "the list of nodes from sc.pause_all");
    sc_engine *engine = sc_lua_engine(L);
    lua_Integer count = (lua_Integer)lua_rawlen(L, 1);
    for (lua_Integer i = 1; i <= count; i++) node_in_list(L, i);
    for (lua_Integer i = 1; i <= count; i++) {
        sc_node_id node = node_in_list(L, i);
        if (sc_engine_node(engine, node)) sc_node_set_paused(engine, node, false);
    }
    return 0;
}

static int stop_all(lua_State *L) {
    sc_actions_stop_all(sc_lua_engine(L));
    return 0;
}

void sc_lua_open_runs(lua_State *L) {
    static const luaL_Reg run_methods[] = {{"stop", run_stop}, {"finish", run_finish}, {0}};
    static const sc_lua_field run_fields[] = {{"node", get_node, NULL},
                                              {"tag", get_tag, NULL},
                                              {"done", get_done, NULL},
                                              {"speed", get_speed, set_speed},
                                              {0}};
    static const luaL_Reg node_methods[] = {{"run", node_run},           {"replace", node_replace},
                                            {"find_run", node_find_run}, {"stop_tag", node_stop_tag},
                                            {"stop_all", node_stop_all}, {"pause", node_pause},
                                            {"resume", node_resume},     {0}};
    static const sc_lua_field node_fields[] = {{"running", get_running, NULL}, {"paused", get_paused, NULL}, {0}};
    static const luaL_Reg functions[] = {
        {"pause_all", pause_all}, {"resume_all", resume_all}, {"stop_all", stop_all}, {0}};
    sc_lua_class(L, RUN, run_methods, run_fields);
    sc_lua_class(L, SC_LUA_NODE, node_methods, node_fields);
    sc_lua_class(L, SC_LUA_MODULE, functions, NULL);
    sc_lua_register_weak_table(L, TAGGED_RUNS, "v");
}
