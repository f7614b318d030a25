/* A scene's Lua state, from loading to closing. A reload makes a second one beside the first. */
#pragma once

#include "server/engine/engine.h"

typedef struct sc_script sc_script;

typedef struct {
    sc_engine *engine;
    struct sc_content *content; /* these three are the rooms behind the API's other areas */
    struct sc_screen_table *screen_table;
    struct sc_scene_io *io;
    const char *folder; /* where `require` looks; NULL: nowhere */
    char *const *args;
    int arg_count;
    int64_t seed;
    sc_script *previous; /* on a reload: where sc.keep comes from */
    void *context;       /* for the two below, which may be NULL */
    /* Every error of a callback. `repeated` says that it has been logged before and was not logged again. */
    void (*on_error)(void *context, const char *traceback, bool repeated);
    /* Every Lua file that it reads or tries to, for --watch. */
    void (*on_file)(void *context, const char *path);
} sc_script_desc;

/* Copies the description, but borrows what that points to. */
sc_script *sc_script_create(const sc_script_desc *desc);
/* Runs a file's top level. The error names the file and the line. */
bool sc_script_run_file(sc_script *script, const char *path, sc_error *err);
/* The same from memory, for tests. */
bool sc_script_run_text(sc_script *script, const char *name, const char *source, sc_error *err);
/* Once a tick, after the engine's step: frees the detached nodes that Lua has let go of. */
void sc_script_end_tick(sc_script *script);
/* Destroy the engine and the rooms first, since they hand back what they hold of the script. Closing runs none of the
 * scene's code, and a binding's __gc must not reach the engine: sc_script_closing tells it when. */
void sc_script_destroy(sc_script *script);

uint64_t sc_script_error_count(const sc_script *script);
size_t sc_script_memory_bytes(const sc_script *script);
