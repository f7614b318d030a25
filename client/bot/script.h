/* One Lua state runs the bot script, with a coroutine for each bot. */
#pragma once

#include "client/bot/bot.h"

typedef struct sc_bot_script sc_bot_script;

typedef struct {
    const char *path; /* NULL means the built-in script, which taps and drags at random. */
    char **arguments; /* The file receives these as `...`. */
    int argument_count;
    uint32_t clients;
    uint64_t seed;
} sc_bot_script_desc;

typedef struct {
    uint32_t returned, failed; /* These count the bots whose function has returned or failed. */
    bool runaway;              /* The script passed a limit, so the run cannot go on. */
} sc_bot_script_progress;

/* Runs the file, which must return a function. */
sc_bot_script *sc_bot_script_create(const sc_bot_script_desc *desc, sc_error *err);
/* Call this before the bots are finished, since Lua finalisers may use them. */
void sc_bot_script_destroy(sc_bot_script *script);

/* Returns the `task` of the bot with that index. */
void *sc_bot_script_task(sc_bot_script *script, uint32_t index);
/* This is sc_bot_context's `resume`, and `context` is the script. */
void sc_bot_script_resume(void *context, sc_bot *bot);
sc_bot_script_progress sc_bot_script_about(const sc_bot_script *script);
