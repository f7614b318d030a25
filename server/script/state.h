/* The state of the Lua host, for the host's own files and the bindings of nodes. Other bindings use binding.h. */
#pragma once

#include "server/script/binding.h"
#include "server/script/collector.h"
#include "server/script/guard.h"

enum { SC_REMEMBERED_ERRORS = 256 };
#define SC_LUA_MODULE_KEY "the module" /* The registry holds `sc` under this key. */

struct sc_script {
    lua_State *L;
    lua_State *scratch; /* This idle thread has stack room at any moment, whatever is running. */
    sc_script_desc desc;
    sc_script_guard guard;
    sc_script_collector collector;
    bool closing;
    int call_depth;

    int nodes, holders, anchors; /* These are registry references; see refs.c and node_values.c. */
    sc_ref last_ref;
    SC_ARRAY(uint64_t) valued; /* This set holds the indices of the nodes that have been given a Lua value. */
    uint64_t orphan_cycle;     /* Orphans were last looked for after this many cycles of the collector. */

    uint64_t error_count;
    uint64_t error_place; /* This hashes where the latest error was raised, or is 0 if that is unknown. */
    uint64_t logged_places[SC_REMEMBERED_ERRORS];
    size_t logged_count;
    int64_t next_second_node_log_us;
};

/* Returns a registry reference to a new table whose values are weak. */
int sc_lua_weak_table(lua_State *L);
/* Pushes the table of values that live as long as the node at `owner` does, or as the script if `owner` is 0. */
void sc_lua_push_anchors(lua_State *L, int owner);
/* A node's userdata has these user values. */
enum { SC_LUA_NODE_DATA = 1, SC_LUA_NODE_ANCHORS, SC_LUA_NODE_PARENT, SC_LUA_NODE_VALUES = SC_LUA_NODE_PARENT };

/* Calls the function under the arguments, and drops its results. On failure the message is left on the stack. */
bool sc_lua_call_traced(lua_State *L, int argument_count, int budget_ms);
/* Calls like sc_lua_call_traced, but counts, logs and pops a failure. */
bool sc_lua_call_reported(lua_State *L, int argument_count);
/* Rewords the message at the top of L's stack, if the function at that level of `thread` raised it because of a common
 * mistake that it does not name. */
void sc_lua_explain_error(lua_State *L, lua_State *thread, int level);

/* Pushes a class's table of names. A name stands for a method, an sc_lua_field, or, as light userdata, an sc_field. */
void sc_lua_push_members(lua_State *L, const char *class_name);
/* These two read or write the member at the top of the stack, above the arguments of __index or __newindex. The member
 * may also be a property from node:extend. */
int sc_lua_get_member(lua_State *L);
int sc_lua_set_member(lua_State *L, const char *class_name);
/* Raises the error for the unknown key at index 2, choosing from the keys of the `tables` at the top of the stack. */
int sc_lua_no_member(lua_State *L, const char *class_name, int tables);

/* Replaces the library functions through which a script could get out of the guard's reach. */
void sc_lua_open_guarded_library(lua_State *L);
void sc_lua_open_guarded_patterns(lua_State *L);
void sc_lua_open_node_values(lua_State *L);
void sc_lua_open_listeners(lua_State *L);
void sc_lua_open_files(lua_State *L);
/* Pushes the file as a function, or raises an error. */
void sc_lua_load_file(lua_State *L, const char *path);
/* Pushes a copy of the plain values in the old script's sc.keep. */
void sc_lua_carry_keep(lua_State *L, sc_script *previous);
/* Updates a node's value after a change of parent, so that a tree's Lua values live and die together. */
void sc_lua_relink_node(lua_State *L, int index);
/* Pushes the value for a node that is about to be made. The value comes first, so that running out of memory leaks no
 * node. */
sc_node_id *sc_lua_new_node_value(lua_State *L);
void sc_lua_register_node(lua_State *L, int index);
/* Checks for a node, which may have been removed. */
sc_node_id sc_lua_check_node_value(lua_State *L, int index);
/* Removes the detached nodes whose Lua values have been collected. */
void sc_script_remove_orphans(sc_script *script);
void sc_lua_open_node_fields(lua_State *L);
/* These two push what node:extend gave a node: the table of all its members, or the member that a key names. They push
 * nothing and return false if there is none. */
bool sc_lua_push_extensions(lua_State *L, int node);
bool sc_lua_push_extension(lua_State *L, int node, int key);
/* Runs the callbacks of node:on_layout for the nodes whose layout has changed in this tick. */
void sc_lua_run_layout(sc_script *script);
