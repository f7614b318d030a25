/* The areas of the Lua API. Each has one binding file, and adds its names to the module `sc`, which is at the top of
 * the stack and stays there. To add an area, declare it here and list it in script.c. */
#pragma once

#include <lua.h>

void sc_lua_open_nodes(lua_State *L);
void sc_lua_open_extensions(lua_State *L);
void sc_lua_open_layout(lua_State *L);
void sc_lua_open_modules(lua_State *L);
void sc_lua_open_actions(lua_State *L);
void sc_lua_open_runs(lua_State *L);
void sc_lua_open_time(lua_State *L);
void sc_lua_open_tasks(lua_State *L);
void sc_lua_open_touches(lua_State *L);
void sc_lua_open_content(lua_State *L);
void sc_lua_open_sheets(lua_State *L); /* This area is opened after the actions. */
void sc_lua_open_markup(lua_State *L);
void sc_lua_open_stages(lua_State *L);
void sc_lua_open_clients(lua_State *L);
void sc_lua_open_input(lua_State *L);
void sc_lua_open_questions(lua_State *L);
void sc_lua_open_page(lua_State *L);
void sc_lua_open_events(lua_State *L);
void sc_lua_open_store(lua_State *L);
void sc_lua_open_osc(lua_State *L);
void sc_lua_open_tuio(lua_State *L);
void sc_lua_open_controls(lua_State *L); /* This area is opened after the store. */
void sc_lua_open_playback(lua_State *L); /* This area is opened after the nodes. */
void sc_lua_open_media_library(lua_State *L);
void sc_lua_open_shown(lua_State *L);
void sc_lua_open_json(lua_State *L);
void sc_lua_open_csv(lua_State *L);
void sc_lua_open_calendar(lua_State *L);
void sc_lua_open_fetch(lua_State *L);
