/* What one show has of the outside world. Until its swap, what it does there is held back, so that a reload that fails
 * has changed nothing. */
#pragma once

#include "server/audience/audience.h"
#include "server/control/control.h"
#include "server/control/json.h"
#include "server/control/kv.h"
#include "server/control/osc.h"
#include "server/control/udp.h"

/* How the script hears of things. A NULL payload or value is none. */
typedef struct {
    void *context;
    /* These two return how many listeners there were. */
    int (*event)(void *context, const char *name, json_t *payload);
    int (*osc)(void *context, const sc_osc_message *message);
    /* Before a PUT, and after a PUT or a DELETE. */
    bool (*check)(void *context, const char *key, json_t *value, sc_error *reason);
    void (*stored)(void *context, const char *key, json_t *value);
} sc_outside_hooks;

/* All of the functions must be there. */
void sc_outside_set_hooks(sc_outside *outside, sc_outside_hooks hooks);

/* Sees the show's own writes, held back or not. */
sc_kv_value sc_outside_get(const sc_outside *outside, const char *key);

/* These take their own references, and fail past a limit. A NULL text deletes the key. */
bool sc_outside_set(sc_outside *outside, const char *key, sc_buffer *text, sc_error *err);
bool sc_outside_emit(sc_outside *outside, const char *name, sc_buffer *payload, sc_error *err);
bool sc_outside_send(sc_outside *outside, const sc_endpoint *to, sc_buffer *packet, sc_error *err);

/* The scene has begun to listen for OSC. Logs a warning if none can come. */
void sc_outside_expect_osc(const sc_outside *outside);

/* A port for TUIO trackers, and where their touches go. */
typedef struct {
    sc_endpoint listen;
    sc_local_desc place; /* without its device and peer */
    double stuck_after;  /* seconds of silence */
} sc_surface_desc;

bool sc_outside_add_surface(sc_outside *outside, const sc_surface_desc *desc, sc_error *err);
