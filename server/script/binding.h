/* What the files of the Lua API share. Lua errors skip C cleanup, so a binding checks, then calls, then pushes. */
#pragma once

#include <lauxlib.h>
#include <lua.h>

#include "server/engine/node.h"
#include "server/engine/value.h"
#include "server/script/script.h"

/* ---- The areas. Each adds its names to the module `sc`, which is at the top of the stack and stays there. */

void sc_lua_open_nodes(lua_State *L);
void sc_lua_open_actions(lua_State *L);
void sc_lua_open_time(lua_State *L);
void sc_lua_open_touches(lua_State *L);
void sc_lua_open_content(lua_State *L);
void sc_lua_open_clients(lua_State *L);
void sc_lua_open_scene_io(lua_State *L);

/* sc.on("tick", fn [, priority]), with those arguments on the stack. */
int sc_lua_on_tick(lua_State *L);

/* ---- The script behind a state. */

sc_script *sc_lua_script(lua_State *L);
const sc_script_desc *sc_lua_desc(lua_State *L);
static inline sc_engine *sc_lua_engine(lua_State *L) { return sc_lua_desc(L)->engine; }
bool sc_script_closing(const sc_script *script);

/* ---- Classes: userdata with methods and computed fields, where a misspelt name is an error with a suggestion. */

typedef struct {
    const char *name;
    lua_CFunction get; /* the object is at 1 and the name at 2; returns 1 */
    lua_CFunction set; /* the value is at 3; NULL: read-only */
} sc_lua_field;

/* Makes the class, or adds to it. Both lists end with a NULL name and may be NULL; methods named __x are metamethods.
 * The class is the metatable of that name, for luaL_checkudata and luaL_setmetatable. */
void sc_lua_class(lua_State *L, const char *name, const luaL_Reg *methods, const sc_lua_field *fields);
/* Classes that any area may add to: every node; stages alone; and the module itself, whose methods take no self. */
#define SC_LUA_NODE "node"
#define SC_LUA_STAGE "stage"
#define SC_LUA_MODULE "scenecast"

/* ---- Checks. Each raises an error at the script's line that names the function and the argument. */

/* Raises the message as it is, after the line. */
int sc_lua_raise(lua_State *L, const sc_error *err);
/* The same, with the name of the function that was called in front. */
int sc_lua_raise_in_call(lua_State *L, const sc_error *err);
/* A finite number; a string will not do. `what` names it in a field's setter or an option ("timer.interval"), and is
 * NULL for a function's argument. */
double sc_lua_check_number(lua_State *L, int index, const char *what);
double sc_lua_check_range(lua_State *L, int index, const char *what, double min, double max);
bool sc_lua_check_bool(lua_State *L, int index, const char *what);
/* Valid UTF-8 without NUL, of at most `max_size` bytes. */
const char *sc_lua_check_text(lua_State *L, int index, const char *what, size_t max_size);
/* The index of the string among the choices, which end with NULL. */
int sc_lua_check_choice(lua_State *L, int index, const char *what, const char *const *choices);
/* A table whose keys are all among `names`, which end with NULL. */
void sc_lua_check_keys(lua_State *L, int index, const char *what, const char *const *names);
/* The same for an argument. */
static inline void sc_lua_check_options(lua_State *L, int index, const char *const *names) {
    sc_lua_check_keys(L, index, NULL, names);
}
/* Makes that argument the last, and an empty table if it was left out. */
void sc_lua_default_to_table(lua_State *L, int index);
/* One option of such a table, or the fallback if it is nil. */
double sc_lua_number_option(lua_State *L, int table, const char *name, double fallback, double min, double max);
bool sc_lua_bool_option(lua_State *L, int table, const char *name, bool fallback);

/* ---- Nodes. One node is always the same Lua value. */

/* nil for none or a removed one. */
void sc_lua_push_node(lua_State *L, sc_node_id id);
/* A live node. */
sc_node_id sc_lua_check_node(lua_State *L, int index);
/* Whether it is a node, live or not. */
bool sc_lua_to_node(lua_State *L, int index, sc_node_id *id);
sc_stage *sc_lua_check_stage(lua_State *L, int index);

/* The client of that id; nil if the scene knows none. */
void sc_lua_push_client(lua_State *L, uint64_t id);

/* Nil, a boolean, a number, a string or a node as itself; anything else as SC_VALUE_OTHER. */
sc_value sc_lua_to_scalar(lua_State *L, int index);
/* Scalars, and lists of them. */
void sc_lua_push_value(lua_State *L, const sc_value *value);

/* ---- Lua values that C holds on to. */

typedef int64_t sc_ref; /* never reused; 0: none */

/* Keeps the value at `index` until it is dropped or its owner is collected. `owner` is the stack index of a node, or 0
 * for the script. Tying a callback to its node lets a detached node be freed even if the callback mentions it. */
sc_ref sc_lua_keep(lua_State *L, int index, int owner);
/* Pushes the value, or nil once it is gone, and says which. */
bool sc_lua_push_kept(lua_State *L, sc_ref ref);
/* Raises no error and runs no script, so it is safe anywhere, in an observer too. Accepts 0. */
void sc_script_drop(sc_script *script, sc_ref ref);

/* Puts a new weak table in the registry under that name. `mode` is "k" or "v". */
void sc_lua_register_weak_table(lua_State *L, const char *name, const char *mode);

/* ---- Entering Lua. */

/* The one way in from C: calls `body` protected, with `argument` as light userdata at index 1. It pushes a callback and
 * its arguments, and uses lua_call. An error is counted and logged with its traceback, a runaway is stopped, and false
 * is returned. Calls may nest. */
bool sc_script_call(sc_script *script, lua_CFunction body, void *argument);
/* lua_resume under the same guard, from inside a binding or a `body`. An error is reported with the coroutine's own
 * traceback; the status is returned. */
int sc_lua_resume(lua_State *L, lua_State *coroutine, int argument_count, int *result_count);

/* Named lists of listeners, in order of arrival. */
/* Adds the function at `index` to a list and pushes a handle with :cancel(). */
void sc_lua_listen(lua_State *L, const char *list, int index);
bool sc_lua_has_listeners(lua_State *L, const char *list);
/* Calls each listener with the values at the top of the stack, and pops them. One's error is reported and the rest
 * still run. Returns how many there were. */
int sc_lua_fire(lua_State *L, const char *list, int argument_count);
/* Lets sc.on take this name; its listeners are the list of the same name. */
void sc_lua_declare_event(lua_State *L, const char *name);
