/* The bindings of clients and of screens share these functions. */
#pragma once

#include "server/clients/screen_table.h"
#include "server/script/binding.h"

#define SC_LUA_CLIENT "client" /* Any area may add to this class. */
/* Checks that the first argument is a client, which may have left. */
sc_client *sc_lua_check_client(lua_State *L);

/* Registers sc.screen, sc.screens and sc.wall. */
void sc_lua_open_screens(lua_State *L);

/* Reads the options x, y, width and height. With none of them the rectangle has no width; a size that is left out
 * reaches to the stage's far edge. */
sc_rect sc_lua_rect_option(lua_State *L, int table, const sc_stage *stage);
/* Reads the option `rotate`, as 0, 90, 180 or 270. */
int sc_lua_rotate_option(lua_State *L, int table, int fallback);
/* Pushes a list of the clients, or of those on one screen. */
void sc_lua_push_clients(lua_State *L, const char *screen);

static inline sc_screen_table *sc_lua_screen_table(lua_State *L) { return sc_lua_desc(L)->screen_table; }
