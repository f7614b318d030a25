/* Scene I/O is one show's access to the store, events, OSC and TUIO. What the show does through it is held back until
 * it is committed, so that a reload that fails has changed nothing. */
#pragma once

#include "server/api/controls.h"
#include "server/api/event_stream.h"
#include "server/api/json.h"
#include "server/fetch/fetcher.h"
#include "server/kv/kv.h"
#include "server/osc/osc_port.h"
#include "server/osc/sender.h"
#include "server/osc/tuio_port.h"

typedef struct sc_scene_io sc_scene_io;

/* The services last for the whole run of the server, and every show shares them. */
typedef struct {
    sc_kv *kv;
    sc_library *library;
    sc_fetcher *fetcher;
    sc_osc_port *osc_port;     /* This is NULL without --osc. */
    sc_osc_sender *osc_sender; /* This is NULL under --ticks, which opens no socket. */
    sc_tuio_ports *tuio;
} sc_scene_services;

sc_scene_io *sc_scene_io_create(const sc_scene_services *services, sc_event_stream *events, sc_engine *engine);
/* Drops whatever is still held back. It uses neither the engine nor the hooks. Accepts NULL. */
void sc_scene_io_destroy(sc_scene_io *io);
/* Carries out what was held back. From now on everything takes effect at once. */
void sc_scene_io_commit(sc_scene_io *io);
/* Marks the show as replaced, so that it can open no more ports. */
void sc_scene_io_retire(sc_scene_io *io);
sc_engine *sc_scene_io_engine(const sc_scene_io *io);
sc_library *sc_scene_io_library(const sc_scene_io *io);
sc_fetcher *sc_scene_io_fetcher(const sc_scene_io *io);
sc_controls *sc_scene_io_controls(sc_scene_io *io);
/* Returns a new reference to the value in force of a control that has a key, or NULL if it has none. */
json_t *sc_scene_io_control_value(const sc_scene_io *io, const sc_control *control);

/* ---- Calls into the scene. */

/* The script sets these hooks, and each gets `context`. A NULL hook stands for a scene that does not listen. */
typedef struct {
    void *context;
    int (*event)(void *context, const char *name, json_t *payload);
    sc_osc_listener *osc;
    bool (*check)(void *context, const char *key, json_t *value, sc_error *reason);
    void (*stored)(void *context, const char *key, json_t *value);
    bool (*run_control)(void *context, const char *name, sc_buffer *download);
    void (*library_changed)(void *context, const char *name);
} sc_scene_io_hooks;

sc_scene_io_hooks *sc_scene_io_hooks_of(sc_scene_io *io);

/* Returns how many listeners the event had. `payload` may be NULL. */
int sc_scene_io_deliver_event(sc_scene_io *io, const char *name, json_t *payload);
/* Applies an SC_INPUT_OSC_PACKET. */
void sc_scene_io_deliver_osc(sc_scene_io *io, sc_bytes packet);
/* Checks a value that a PUT wants to store, against the key's control and then the scene's own check. */
bool sc_scene_io_check_value(sc_scene_io *io, const char *key, json_t *value, sc_error *reason);
/* Tells the scene that a PUT has stored a value, or with NULL that a DELETE has removed it. */
void sc_scene_io_deliver_stored(sc_scene_io *io, const char *key, json_t *value);
/* Runs the function of a button, or of a download, whose result is appended to `download`. Returns false if the
 * function raised an error. */
bool sc_scene_io_run_control(sc_scene_io *io, const char *name, sc_buffer *download);
/* Tells the scene that a file of the media library was added, replaced or removed. */
void sc_scene_io_deliver_library_change(sc_scene_io *io, const char *name);

/* ---- Calls from the scene. Each takes its own reference to a buffer, and fails past a limit. */

/* The show reads its own writes, even while they are held back. */
sc_kv_value sc_scene_io_get(const sc_scene_io *io, const char *key);
/* Visits each key that sc_scene_io_get finds a value for, in no order. */
void sc_scene_io_each_key(const sc_scene_io *io, void (*visit)(void *context, const char *key), void *context);
/* A NULL text deletes the key. */
bool sc_scene_io_set(sc_scene_io *io, const char *key, sc_buffer *text, sc_error *err);
bool sc_scene_io_emit(sc_scene_io *io, const char *name, sc_buffer *payload, sc_error *err);
bool sc_scene_io_send_osc(sc_scene_io *io, const sc_endpoint *to, sc_buffer *packet, sc_error *err);
/* Logs a warning if no OSC can arrive. Call it when the scene begins to listen for OSC. */
void sc_scene_io_expect_osc(const sc_scene_io *io);
bool sc_scene_io_add_tuio_port(sc_scene_io *io, const sc_tuio_port_desc *desc, sc_error *err);
