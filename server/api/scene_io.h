/* What one show has of the outside world. Until its swap, what it does there is held back, so that a reload that fails
 * has changed nothing. */
#pragma once

#include "server/api/control.h"
#include "server/api/json.h"
#include "server/clients/clients.h"
#include "server/kv/kv.h"
#include "server/net/udp.h"
#include "server/osc/osc.h"

/* How the script hears of things. A NULL payload or value is none. */
typedef struct {
    void *context;
    /* These two return how many listeners there were. */
    int (*event)(void *context, const char *name, json_t *payload);
    int (*osc)(void *context, const sc_osc_message *message);
    /* Before a PUT, and after a PUT or a DELETE. */
    bool (*check)(void *context, const char *key, json_t *value, sc_error *reason);
    void (*stored)(void *context, const char *key, json_t *value);
} sc_scene_io_hooks;

/* All of the functions must be there. */
void sc_scene_io_set_hooks(sc_scene_io *io, sc_scene_io_hooks hooks);

/* Sees the show's own writes, held back or not. */
sc_kv_value sc_scene_io_get(const sc_scene_io *io, const char *key);

/* These take their own references, and fail past a limit. A NULL text deletes the key. */
bool sc_scene_io_set(sc_scene_io *io, const char *key, sc_buffer *text, sc_error *err);
bool sc_scene_io_emit(sc_scene_io *io, const char *name, sc_buffer *payload, sc_error *err);
bool sc_scene_io_send(sc_scene_io *io, const sc_endpoint *to, sc_buffer *packet, sc_error *err);

/* The scene has begun to listen for OSC. Logs a warning if none can come. */
void sc_scene_io_expect_osc(const sc_scene_io *io);

/* A port for TUIO trackers, and where their touches go. */
typedef struct {
    sc_endpoint listen;
    sc_local_desc place; /* without its device and peer */
    double stuck_after;  /* seconds of silence */
} sc_surface_desc;

bool sc_scene_io_add_surface(sc_scene_io *io, const sc_surface_desc *desc, sc_error *err);
