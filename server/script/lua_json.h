/* Lua values to JSON and back. */
#pragma once

#include "server/api/json.h"
#include "server/script/binding.h"

/* NULL and null are nil. A whole number is an integer, however it was written. */
void sc_lua_push_json(lua_State *L, json_t *value);
/* The same from text. */
void sc_lua_push_json_text(lua_State *L, sc_bytes text);
/* The value as JSON text. Raises no Lua error, and gives NULL for what JSON cannot hold. */
sc_buffer *sc_lua_print_json(lua_State *L, int index, sc_error *err);
