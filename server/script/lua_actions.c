#include "server/script/binding.h"

void sc_lua_open_actions(lua_State *L) { (void)L; }
