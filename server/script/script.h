/* A script is a scene's Lua state, from loading to closing. A reload makes a second script beside the first. */
#pragma once

#include "server/engine/engine.h"

typedef struct sc_script sc_script;

typedef struct {
    sc_engine *engine;
    struct sc_content *content; /* The bindings reach the rest of the server through these three. */
    struct sc_screen_table *screen_table;
    struct sc_scene_io *io;
    const char *folder; /* `require` looks in this folder, if there is one. */
    char *const *args;
    int arg_count;
    int64_t seed;
    sc_script *previous; /* On a reload, sc.keep is copied from this script. */
    void *context;       /* The two hooks below get this context. Either may be NULL. */
    /* This hook hears every error of a callback. `repeated` says that the log already had the error. */
    void (*on_error)(void *context, const char *traceback, bool repeated);
    /* This hook hears of every Lua file that the script reads or looks for, for --watch. */
    void (*on_file)(void *context, const char *path);
} sc_script_desc;

/* Copies the description, but borrows what that points to. */
sc_script *sc_script_create(const sc_script_desc *desc);
/* Runs a file's top level. The error names the file and the line. */
bool sc_script_run_file(sc_script *script, const char *path, sc_error *err);
/* Runs source text as a file's top level, for tests. */
bool sc_script_run_text(sc_script *script, const char *name, const char *source, sc_error *err);
/* Frees the detached nodes that Lua no longer holds. Call it once a tick, after the engine's step. */
void sc_script_end_tick(sc_script *script);
/* Passes the outcome of a load to whatever waits for it in sc.load. `failure` is NULL if the file was read. */
void sc_script_finish_load(sc_script *script, uint64_t id, const char *failure);
/* Collects garbage between ticks, until about `until_us` on the monotonic clock. Returns true if there is more to
 * do. */
bool sc_script_collect(sc_script *script, int64_t until_us);
/* Closes the script. Destroy the engine and the other modules first, since they drop their references into it. Closing
 * runs none of the scene's code, and a binding's __gc must not reach the engine. */
void sc_script_destroy(sc_script *script);

uint64_t sc_script_error_count(const sc_script *script);
size_t sc_script_memory_bytes(const sc_script *script);
