/* A touch, as scripts see it. */
#pragma once

#include "server/engine/handler.h"
#include "server/script/binding.h"

void sc_lua_open_touch_values(lua_State *L);
/* Pushes the touch in the coordinates of that layer. It is the same Lua value in every phase. */
void sc_lua_push_touch(lua_State *L, sc_touch *touch, int layer);
/* Calls sc_script_drop, with the signature that touches and handlers expect. */
void sc_lua_drop_touch_ref(void *script, int64_t ref);
