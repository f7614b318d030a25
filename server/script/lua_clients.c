#include "server/script/binding.h"

void sc_lua_open_clients(lua_State *L) { (void)L; }
