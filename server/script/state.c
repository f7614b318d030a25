#include "server/script/state.h"

sc_script *sc_lua_script(lua_State *L) { return *(sc_script **)lua_getextraspace(L); }
const sc_script_desc *sc_lua_desc(lua_State *L) { return &sc_lua_script(L)->desc; }
struct sc_content *sc_lua_content(lua_State *L) {
    if (!sc_lua_desc(L)->content) luaL_error(L, "this scene cannot load files");
    return sc_lua_desc(L)->content;
}
