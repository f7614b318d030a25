#include "server/script/binding.h"

void sc_lua_open_time(lua_State *L) { (void)L; }

int sc_lua_on_tick(lua_State *L) { return luaL_error(L, "tick callbacks are not built"); }
