#include "server/script/state.h"

sc_script *sc_lua_script(lua_State *L) { return *(sc_script **)lua_getextraspace(L); }
const sc_script_desc *sc_lua_desc(lua_State *L) { return &sc_lua_script(L)->desc; }
bool sc_script_closing(const sc_script *script) { return script->closing; }
