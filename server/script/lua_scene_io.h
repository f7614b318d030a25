/* These helpers serve the bindings that reach outside the scene: events, the store and OSC. */
#pragma once

#include "server/api/scene_io.h"
#include "server/script/binding.h"

/* This table in the registry holds the checks of controls, by their keys. They run before those of sc.store.check. */
#define SC_LUA_CONTROL_CHECKS "control checks"

/* Raises an error if the script runs without scene I/O. */
sc_scene_io *sc_lua_scene_io(lua_State *L);
/* Returns the hooks for an area to fill in, with their context set to the script, or NULL without scene I/O. */
sc_scene_io_hooks *sc_lua_scene_io_hooks(lua_State *L);

/* Checks an argument that names an event, a key or a pattern. `what` says which in the error. */
const char *sc_lua_check_label(lua_State *L, int index, const char *what);
/* Releases the bytes, which may be NULL, and then raises the error unless `done`. Returns 0. */
int sc_lua_release_or_raise(lua_State *L, sc_buffer *bytes, bool done, const sc_error *err);
/* Adds argument 2 to the listeners called `prefix` followed by `name`, and pushes its handle. Returns 1. */
int sc_lua_listen_to(lua_State *L, const char *prefix, const char *name);

/* These two set and push one field of a table in the registry, which is made on first use. */
void sc_lua_registry_set(lua_State *L, const char *table, const char *key, int value);
int sc_lua_registry_get(lua_State *L, const char *table, const char *key);
