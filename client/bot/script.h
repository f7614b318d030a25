/* The Lua state that runs a bot script, with a coroutine for each bot. */
#pragma once

#include "client/bot/bot.h"

typedef struct sc_bot_script sc_bot_script;

typedef struct {
    const char *path; /* NULL: the built-in script, which taps and drags at random */
    char **arguments; /* the file's `...` */
    int argument_count;
    uint32_t clients;
    uint64_t seed;
} sc_bot_script_desc;

typedef struct {
    uint32_t returned, failed; /* bots whose function has */
    bool runaway;              /* the run cannot go on */
} sc_bot_script_progress;

/* Runs the file, which must return a function. */
sc_bot_script *sc_bot_script_create(const sc_bot_script_desc *desc, sc_error *err);
/* Before the bots are finished, since finalisers may look at them. */
void sc_bot_script_destroy(sc_bot_script *script);

/* The `actor` for the bot with that index. */
void *sc_bot_script_actor(sc_bot_script *script, uint32_t index);
/* For sc_venue's `resume`; `context` is the script. */
void sc_bot_script_resume(void *context, sc_bot *bot);
sc_bot_script_progress sc_bot_script_about(const sc_bot_script *script);
