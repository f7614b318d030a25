/* The files of a bot's Lua API share these declarations. */
#pragma once

#include <lauxlib.h>
#include <lua.h>

#include "client/bot/bot.h"

#define SC_BOT_CLASS "bot"

/* A task is one bot's coroutine, with the state of the gesture that it is waiting in. */
typedef struct {
    sc_bot *bot;
    lua_State *thread;
    uint32_t clients;
    sc_random random; /* This generator backs math.random, so that one bot's numbers do not depend on the others. */
    bool over;
    struct {
        sc_point from, to; /* These are fractions of the picture. */
        int64_t start_us, end_us;
        uint32_t sequence;
        uint64_t connection;
    } gesture;
} sc_bot_task;

/* Each of these registers its Lua class. */
void sc_bot_open_methods(lua_State *L);
void sc_bot_open_nodes(lua_State *L);

/* These methods are defined in lua_gestures.c. */
int sc_bot_lua_tap(lua_State *L);
int sc_bot_lua_drag(lua_State *L);
int sc_bot_lua_touch(lua_State *L);

/* These are defined in lua_input.c. */
int sc_bot_lua_key(lua_State *L);
int sc_bot_lua_type(lua_State *L);
int sc_bot_lua_wheel(lua_State *L);
int sc_bot_lua_gamepad(lua_State *L);
int sc_bot_lua_answer(lua_State *L);
/* Pushes the open question as a table, or nil. */
void sc_bot_push_question(lua_State *L, sc_bot *bot);

/* ---- These find the bot that a method is called on. A method that waits yields with a continuation, which checks its
 * condition again each time the bot is resumed. */

sc_bot_task *sc_bot_check_task(lua_State *L);
/* Raises an error unless the caller is the bot's own coroutine, as it must be to change the bot or to wait. */
sc_bot_task *sc_bot_check_self(lua_State *L);
int sc_bot_suspend(lua_State *L, int64_t wake_us, bool wake_on_message, lua_KFunction next, lua_KContext context);
/* Suspends the script for good, which is what happens to every script when the run's time is up. */
int sc_bot_park(lua_State *L);

/* ---- These check arguments. `what` names the argument in an error. */

double sc_bot_check_number(lua_State *L, int index, const char *what, double min, double max);
/* Reads seconds, and returns microseconds. */
int64_t sc_bot_check_duration(lua_State *L, int index, const char *what);
const char *sc_bot_check_text(lua_State *L, int index, const char *what, size_t max_size);
/* Returns the string's index among the choices, or raises an error that suggests one. */
int sc_bot_check_choice(lua_State *L, int index, const char *what, const char *const *choices, size_t count);
/* Checks that the argument is a table with no other keys than `names`. A missing argument becomes an empty table. */
void sc_bot_check_options(lua_State *L, int index, const char *const *names, size_t count);

/* ---- Nodes and places. */

/* Pushes the node of that name or path, looking in the overlay first, or nil. */
void sc_bot_push_found(lua_State *L, sc_bot *bot, const char *path);
/* Returns the rectangle that the bot watches, or its overlay's if `of_overlay` is set or there is no stage. */
sc_rect sc_bot_view(sc_bot *bot, bool of_overlay);
/* Reads a name, a node or stage coordinates, moves *index past them, and returns fractions of the picture. A node must
 * be visible and within the bot's view. */
sc_point sc_bot_check_target(lua_State *L, sc_bot *bot, int *index, bool *in_overlay);
