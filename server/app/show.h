/* A show is what one run of the scene makes. A reload builds a second show beside the first. */
#pragma once

#include "server/api/api.h"
#include "server/clients/screen_table.h"
#include "server/content/content.h"
#include "server/script/script.h"

typedef struct {
    char *folder; /* This is the scene's folder, or NULL if the scene is not a file. */
    sc_content *content;
    sc_engine *engine;
    sc_screen_table *screen_table;
    sc_scene_io *io;
    sc_script *script;
} sc_show;

typedef struct {
    const char *path; /* This names a Lua file. If it is NULL, `text` is run instead. */
    const char *text; /* If this is NULL too, the stage is empty. */
    char *const *args;
    int arg_count;
    int64_t seed;
} sc_scene;

typedef struct {
    const sc_scene *scene;
    sc_clients *clients;
    sc_api *api;
    struct sc_content_service *content_service;
    const char *uploads_folder; /* The media library keeps its files here. This may be NULL. */
    int hz;
    uint64_t first_tick;
    const sc_show *previous; /* This is NULL unless the show is a reload. */
    void *context;           /* The context and the callbacks are as in sc_script_desc. */
    void (*on_error)(void *context, const char *traceback, bool repeated);
    void (*on_file)(void *context, const char *path);
} sc_show_desc;

/* Runs the scene's top level. Returns NULL if that fails, and then nothing outside the show has changed. */
sc_show *sc_show_create(const sc_show_desc *desc, sc_error *err);
/* Destroys all but the show's content, and accepts NULL. Returns the content, which is the caller's to destroy: viewers
 * may still ask for its images. */
sc_content *sc_show_dismantle(sc_show *show);
