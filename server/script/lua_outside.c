#include "server/script/binding.h"

void sc_lua_open_outside(lua_State *L) { (void)L; }
