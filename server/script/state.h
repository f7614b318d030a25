/* The inside of a script, for the files that host it. Bindings use binding.h. */
#pragma once

#include "server/script/binding.h"
#include "server/script/guard.h"

enum { SC_REMEMBERED_ERRORS = 256 };
#define SC_LUA_MODULE_KEY "the module" /* where the registry holds `sc` */

struct sc_script {
    lua_State *L;
    lua_State *scratch; /* an idle thread: stack room that is there at any moment, whatever is running */
    sc_script_desc desc;
    sc_guard guard;
    bool closing;
    int call_depth;

    int nodes, holders, anchors; /* registry references; see keep.c and lua_node_value.c */
    sc_ref last_ref;
    SC_ARRAY(sc_node_id) orphans; /* detached nodes whose Lua values were collected */

    uint64_t error_count;
    uint64_t error_place; /* a hash of where the latest error was raised; 0: unknown */
    uint64_t logged_places[SC_REMEMBERED_ERRORS];
    size_t logged_count;
};

/* A new table whose values are weak, as a registry reference. */
int sc_lua_weak_table(lua_State *L);
/* Pushes the table of values that live as long as the node at `owner` does, or as the script if `owner` is 0. */
void sc_lua_push_anchors(lua_State *L, int owner);
/* A node's user values. */
enum { SC_LUA_NODE_DATA = 1, SC_LUA_NODE_ANCHORS, SC_LUA_NODE_PARENT, SC_LUA_NODE_VALUES = SC_LUA_NODE_PARENT };

/* Calls what is under the arguments, dropping its results. On failure the message is left on the stack. */
bool sc_lua_call_traced(lua_State *L, int argument_count, int budget_ms);
/* The same, but a failure is counted, logged and popped. */
bool sc_lua_call_reported(lua_State *L, int argument_count);

/* Pushes a class's table of names. A name stands for a method, an sc_lua_field, or, as light userdata, an sc_field. */
void sc_lua_push_members(lua_State *L, const char *class_name);
/* Carry out a read or write of the member at the top of the stack, with the usual arguments below it. */
int sc_lua_get_member(lua_State *L);
int sc_lua_set_member(lua_State *L, const char *class_name);
/* Raises the error for the unknown key at index 2, choosing from the keys of the `tables` at the top of the stack. */
int sc_lua_no_member(lua_State *L, const char *class_name, int tables);

/* Replaces the library functions through which a script could get out of the guard's reach. */
void sc_lua_open_guarded_library(lua_State *L);
void sc_lua_open_node_values(lua_State *L);
void sc_lua_open_listeners(lua_State *L);
void sc_lua_open_files(lua_State *L);
/* Pushes the file as a function, or raises an error. */
void sc_lua_load_file(lua_State *L, const char *path);
/* Pushes a copy of the plain values in the old script's sc.keep. */
void sc_lua_carry_keep(lua_State *L, sc_script *previous);
/* Follows a change of parent, so that a tree's Lua values live and die together. */
void sc_lua_relink_node(lua_State *L, int index);
/* The pushed value of a node that has just been made. It is made first, so that running out of memory leaks nothing. */
sc_node_id *sc_lua_new_node_value(lua_State *L);
void sc_lua_register_node(lua_State *L, int index);
/* Like sc_lua_check_node, but it may have been removed. */
sc_node_id sc_lua_check_node_value(lua_State *L, int index);
/* Removes the detached nodes whose Lua values have been collected. */
void sc_script_remove_orphans(sc_script *script);
void sc_lua_open_node_fields(lua_State *L);
