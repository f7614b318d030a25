/* What the bindings of actions, runs, timers and tasks share. */
#pragma once

#include "server/engine/actions.h"
#include "server/engine/scheduler.h"
#include "server/script/binding.h"

/* ---- The functions that an action calls are held by its anchor, which is a Lua table, and not by C. Whoever runs the
 * action keeps the anchor, on behalf of the node. */

/* Returns NULL if the value is not an action. */
sc_action *sc_lua_to_action(lua_State *L, int index);
sc_action *sc_lua_check_action(lua_State *L, int index);
/* Pushes the anchor of the action at `index`, or nil if the action calls nothing. Returns whether it has an anchor. */
bool sc_lua_push_anchor(lua_State *L, int index);

void sc_lua_open_action_arguments(lua_State *L);
/* Builds an action from the first `count` values on the stack, and returns a new reference. Without a name, the first
 * value is the action as data. Building raises no error, and may leave values on the stack. *calls says whether the
 * action needs an anchor. */
sc_action *sc_lua_build_action(lua_State *L, const char *name, int count, bool *calls, sc_error *err);
/* Pushes a new anchor for the action that was built from those values. */
void sc_lua_make_anchor(lua_State *L, int count);

/* ---- Runs. */

typedef struct {
    sc_run_listener listener;
    sc_script *script;
    sc_engine *engine;
    sc_ref anchor;
    sc_ref task;         /* This task is waiting in node:play. */
    sc_ref removed_node; /* The calls that follow remove_self get this node. */
    sc_node_id removed_id;
} sc_lua_run;

/* Runs the action at index 2 on the node at 1, with the tag at 3. `task` is the index of a task to wake, or 0. */
sc_run_id sc_lua_start_run(lua_State *L, bool replace, int task);

/* ---- Timers and tasks. */

typedef struct {
    sc_script *script;
    lua_CFunction body;
    sc_ref kept;
} sc_lua_timer;

/* Returns a callback that runs `body` with an sc_lua_timer, and drops `kept` when it is released. */
sc_timer_callback sc_lua_timer_callback(sc_script *script, lua_CFunction body, sc_ref kept);

/* Wakes a task whose run has ended, now or as soon as scripts may run, and drops the reference. */
void sc_lua_end_play(sc_script *script, sc_engine *engine, sc_ref kept, sc_run_ending ending);
