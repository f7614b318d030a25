/* These functions convert a screen's options `offline` and `notices` to and from its offline list. */
#pragma once

#include "server/clients/offline_list.h"
#include "server/script/binding.h"

/* Reads the two options and loads their files. The list belongs to a value that this pushes, so that an error cannot
 * leak it. To keep the list, move it out and zero it. */
sc_offline_list *sc_lua_offline_options(lua_State *L, int table);
/* Sets the two options in the table at the top of the stack. */
void sc_lua_set_offline_options(lua_State *L, const sc_offline_list *list);
