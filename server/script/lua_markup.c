/* This binding is sc.escape. */
#include <string.h>

#include "server/script/binding.h"

/* A carriage return is escaped too, because the markup parser would turn it into a line feed. */
static int escape_markup(lua_State *L) {
    static const char special[] = "&<>'\"\r";
    static const char *const entities[] = {"&amp;", "&lt;", "&gt;", "&apos;", "&quot;", "&#13;"};
    size_t size;
    const char *text = luaL_checklstring(L, 1, &size);
    luaL_Buffer out;
    luaL_buffinit(L, &out);
    for (size_t i = 0; i < size; i++) {
        const char *found = text[i] ? strchr(special, text[i]) : NULL;
        if (found)
            luaL_addstring(&out, entities[found - special]);
        else
            luaL_addchar(&out, text[i]);
    }
    luaL_pushresult(&out);
    return 1;
}

void sc_lua_open_markup(lua_State *L) { luaL_setfuncs(L, (const luaL_Reg[]){{"escape", escape_markup}, {0}}, 0); }
