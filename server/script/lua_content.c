#include "server/script/binding.h"

void sc_lua_open_content(lua_State *L) { (void)L; }
