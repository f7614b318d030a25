/* Lua values to JSON and back. */
#pragma once

#include "server/api/json.h"
#include "server/script/binding.h"

/* Pushes a JSON value. NULL and null become nil, and a whole number becomes an integer however it was written. */
void sc_lua_push_json(lua_State *L, json_t *value);
/* Parses JSON text and pushes its value. */
void sc_lua_push_json_text(lua_State *L, sc_bytes text);
/* Returns the value as JSON text, or NULL with an error if JSON cannot hold it. No Lua error is raised. */
sc_buffer *sc_lua_print_json(lua_State *L, int index, sc_error *err);

/* These two are sc.json.decode and sc.json.encode. */
int sc_lua_decode_json(lua_State *L);
int sc_lua_encode_json(lua_State *L);
