/* What the files of a bot's Lua API share. */
#pragma once

#include <lauxlib.h>
#include <lua.h>

#include "client/bot/bot.h"

#define SC_BOT_CLASS "bot"

/* A bot's script, and the call that it is waiting in. */
typedef struct {
    sc_bot *bot;
    lua_State *thread;
    uint32_t clients;
    sc_random random; /* behind math.random, so that what a bot draws does not depend on the others */
    bool over;
    struct {
        sc_point from, to; /* fractions of the picture */
        int64_t start_us, end_us;
        uint32_t sequence;
        uint64_t connection;
    } gesture;
} sc_actor;

/* Each registers its class. */
void sc_bot_open_methods(lua_State *L);
void sc_bot_open_nodes(lua_State *L);

/* The methods in lua_gestures.c. */
int sc_bot_lua_tap(lua_State *L);
int sc_bot_lua_drag(lua_State *L);
int sc_bot_lua_touch(lua_State *L);

/* ---- The bot that a method is called on. A method that waits yields with a continuation, which looks again at what it
 * is waiting for each time that the bot is resumed. */

sc_actor *sc_bot_check_actor(lua_State *L);
/* For what changes a bot or waits: only its own coroutine may. */
sc_actor *sc_bot_check_self(lua_State *L);
int sc_bot_suspend(lua_State *L, int64_t wake_us, bool curious, lua_KFunction next, lua_KContext context);
/* Once time is up, a script goes no further. */
int sc_bot_park(lua_State *L);

/* ---- Arguments. `what` names one in an error. */

double sc_bot_check_number(lua_State *L, int index, const char *what, double min, double max);
/* Takes seconds, and gives microseconds. */
int64_t sc_bot_check_duration(lua_State *L, int index, const char *what);
const char *sc_bot_check_text(lua_State *L, int index, const char *what, size_t max_size);
/* The index of the string among the choices, or an error that suggests one. */
int sc_bot_check_choice(lua_State *L, int index, const char *what, const char *const *choices, size_t count);
/* Nothing, which it makes an empty table, or a table with no other keys than these. */
void sc_bot_check_options(lua_State *L, int index, const char *const *names, size_t count);

/* ---- Nodes and places. */

/* Pushes the node of that name or path, looking in the overlay first, or nil. */
void sc_bot_push_found(lua_State *L, sc_bot *bot, const char *path);
/* The rectangle that the bot watches; its overlay's, if asked or if it has no stage. */
sc_rect sc_bot_view(sc_bot *bot, bool of_overlay);
/* Takes a name, a node or stage coordinates, moves *index past them, and gives fractions of the picture. A node must be
 * there to be touched. */
sc_point sc_bot_check_target(lua_State *L, sc_bot *bot, int *index, bool *in_overlay);
