/* The Lua host, as the bindings (lua_*.c) see it. The host never calls a binding by name: script.c opens each area, and
 * the area registers its classes and events here.
 *
 * A Lua error skips C cleanup, so a binding first checks its arguments, then calls the server, then pushes its
 * results. */
#pragma once

#include <lauxlib.h>
#include <lua.h>

#include "server/engine/node.h"
#include "server/engine/value.h"
#include "server/script/areas.h"
#include "server/script/script.h"

/* ---- These functions find the script that a Lua state belongs to. */

sc_script *sc_lua_script(lua_State *L);
const sc_script_desc *sc_lua_desc(lua_State *L);
static inline sc_engine *sc_lua_engine(lua_State *L) { return sc_lua_desc(L)->engine; }
/* Raises an error if the script runs without content. */
struct sc_content *sc_lua_content(lua_State *L);

/* ---- A class is a userdata with methods and computed fields. A misspelt member raises an error with a suggestion. */

typedef struct {
    const char *name;
    lua_CFunction get; /* The getter finds the object at 1 and the name at 2, and returns 1. */
    lua_CFunction set; /* The setter also finds the value at 3. A read-only field has none. */
} sc_lua_field;

/* Creates the class, or adds members to it. Both lists end with a NULL name and may be NULL; methods named __x are
 * metamethods. The class is the metatable of that name, for luaL_checkudata and luaL_setmetatable. */
void sc_lua_class(lua_State *L, const char *name, const luaL_Reg *methods, const sc_lua_field *fields);
/* Adds a namespace, such as sc.store, to the module at the top of the stack. Its functions take no self, and calling
 * one with a colon raises an error that says so. */
void sc_lua_add_namespace(lua_State *L, const char *name, const luaL_Reg *functions);
/* Pushes a zeroed userdata that owns C resources, so that an error cannot leak them. `finish` is its finalizer. */
void *sc_lua_new_owner(lua_State *L, size_t size, lua_CFunction finish);

/* Any area may add to these classes: every node, stages alone, and the module `sc`, whose methods take no self. */
#define SC_LUA_NODE "node"
#define SC_LUA_STAGE "stage"
#define SC_LUA_MODULE "scenecast"

/* ---- Each check raises an error at the script's line, naming the function and the argument. `what` names the value in
 * a setter or an option ("timer.interval"), and is NULL for a function's argument. */

/* Raises the error's message, prefixed with the script's line. */
int sc_lua_raise(lua_State *L, const sc_error *err);
/* Raises the error's message, prefixed with the line and the name of the function that was called. */
int sc_lua_raise_in_call(lua_State *L, const sc_error *err);
/* Checks for a finite number. A numeric string is refused. */
double sc_lua_check_number(lua_State *L, int index, const char *what);
double sc_lua_check_range(lua_State *L, int index, const char *what, double min, double max);
bool sc_lua_check_bool(lua_State *L, int index, const char *what);
/* Checks for valid UTF-8 without NUL, of at most `max_size` bytes. */
const char *sc_lua_check_text(lua_State *L, int index, const char *what, size_t max_size);
/* Returns the index of the string among the choices, which end with NULL. */
int sc_lua_check_choice(lua_State *L, int index, const char *what, const char *const *choices);
/* Checks for a table whose keys are all among `names`, which end with NULL. */
void sc_lua_check_keys(lua_State *L, int index, const char *what, const char *const *names);
/* Checks the keys of a table that is a function's argument. */
static inline void sc_lua_check_options(lua_State *L, int index, const char *const *names) {
    sc_lua_check_keys(L, index, NULL, names);
}
/* Makes that argument the last, and an empty table if it was left out. */
void sc_lua_default_to_table(lua_State *L, int index);
/* Replaces a nil on the stack with an empty table. */
void sc_lua_nil_to_table(lua_State *L, int index);

/* ---- Each of these returns one option of a table, or the fallback if the option is nil. An error names the option. */

bool sc_lua_has_option(lua_State *L, int table, const char *name);
double sc_lua_number_option(lua_State *L, int table, const char *name, double fallback, double min, double max);
double sc_lua_whole_option(lua_State *L, int table, const char *name, double fallback, double min, double max);
bool sc_lua_bool_option(lua_State *L, int table, const char *name, bool fallback);
/* The fallback is NULL. The option is left on the stack, so that its text lasts. */
const char *sc_lua_text_option(lua_State *L, int table, const char *name, size_t max_size);
/* Reads the option `stage`. The fallback is the main stage. */
sc_stage *sc_lua_stage_option(lua_State *L, int table);

/* ---- One node is always the same Lua value. */

/* Pushes the node, or nil if the id names no live node. */
void sc_lua_push_node(lua_State *L, sc_node_id id);
/* Checks for a node that has not been removed. */
sc_node_id sc_lua_check_node(lua_State *L, int index);
/* Returns whether the value is a node, live or removed. */
bool sc_lua_to_node(lua_State *L, int index, sc_node_id *id);
sc_stage *sc_lua_check_stage(lua_State *L, int index);

/* Pushes the client with that id, or nil if the scene knows none. This function is in lua_clients.c. */
void sc_lua_push_client(lua_State *L, uint64_t id);

/* ---- These functions convert plain values. A whole number becomes a Lua integer, so that 440 does not print as
 * 440.0. */

/* Converts nil, a boolean, a number, a string or a node. Any other value becomes SC_VALUE_OTHER. */
sc_value sc_lua_to_scalar(lua_State *L, int index);
/* Pushes a scalar, a list or a map. */
void sc_lua_push_value(lua_State *L, const sc_value *value);
/* Returns 1, so that a getter can end with this call. */
int sc_lua_push_number(lua_State *L, double number);
/* These three set a field of the table at the top of the stack. A NULL text sets nil. */
void sc_lua_set_number(lua_State *L, const char *name, double number);
void sc_lua_set_bool(lua_State *L, const char *name, bool value);
void sc_lua_set_text(lua_State *L, const char *name, const char *text);

/* Pushes a module as `require` returns it. This function is in lua_modules.c. */
void sc_lua_require(lua_State *L, const char *name);

/* ---- C holds a Lua value through a reference. */

typedef int64_t sc_ref; /* References are never reused, and 0 means none. */

/* Keeps the value at `index` until it is dropped or its owner is collected. `owner` is the stack index of a node, or 0
 * for the script. Tying a callback to its node lets a detached node be freed even if the callback mentions it. */
sc_ref sc_lua_keep(lua_State *L, int index, int owner);
/* Pushes the kept value, or nil once it is gone. Returns whether the value was there. */
bool sc_lua_push_kept(lua_State *L, sc_ref ref);
/* Drops a reference, which may be 0. Dropping raises no error and runs no script, so it is safe in an observer. */
void sc_script_drop(sc_script *script, sc_ref ref);

/* Puts a new weak table in the registry under that name. `mode` is "k" or "v". */
void sc_lua_register_weak_table(lua_State *L, const char *name, const char *mode);

/* ---- C enters Lua only through these functions. */

/* Calls `body` in protected mode, with `argument` as light userdata at index 1. The body pushes a callback and its
 * arguments, and uses lua_call. After an error or a runaway, the traceback is logged and counted, and the result is
 * false. Calls may nest. */
bool sc_script_call(sc_script *script, lua_CFunction body, void *argument);
/* Resumes a coroutine under the same guard, from inside a binding or a `body`, and returns lua_resume's status. An
 * error is reported with the coroutine's own traceback. */
int sc_lua_resume(lua_State *L, lua_State *coroutine, int argument_count, int *result_count);

/* ---- A continuation gets the result of work that ends later. It is the function that the script gave or, if it gave
 * none, the task that made the call, which then waits. These functions are in lua_tasks.c. */

/* Keeps the function at `index`, or the running task if that argument is nil. Otherwise it raises an error that names
 * `function`. Call it after the other checks. If the work then cannot start, drop the reference and raise an error. */
sc_ref sc_lua_keep_continuation(lua_State *L, int index, const char *function);
/* A binding ends with `return sc_lua_await(L, index)`, which suspends the task if the script gave no function. */
int sc_lua_await(lua_State *L, int index);
/* Passes the values at the top of the stack to the continuation, pops them, and drops the reference. Call it from the
 * body of an sc_script_call, after the binding has returned. */
void sc_lua_continue(lua_State *L, sc_ref continuation, int count);

/* ---- Listeners are kept in named lists, in the order in which they were added. */

/* Adds the function at `index` to a list and pushes a handle with :cancel(). */
void sc_lua_listen(lua_State *L, const char *list, int index);
bool sc_lua_has_listeners(lua_State *L, const char *list);
/* Calls each listener with the values at the top of the stack, and pops them. An error in one listener is reported, and
 * the rest still run. Returns how many listeners were called. */
int sc_lua_fire(lua_State *L, const char *list, int argument_count);
/* Lets sc.on take this name. The event's listeners are the list of the same name. */
void sc_lua_declare_event(lua_State *L, const char *name);
/* Lets sc.on take this name, and passes the whole call to `subscribe`, which keeps the listener in its own way. */
void sc_lua_declare_custom_event(lua_State *L, const char *name, lua_CFunction subscribe);
