/* The ways in from outside, for a whole run: HTTP routes, the store, OSC, TUIO and metrics. */
#pragma once

#include "server/content/content.h"
#include "server/engine/engine.h"
#include "server/net/net.h"

typedef struct sc_control sc_control;
/* What one show has of all this: see outside.h. */
typedef struct sc_scene_io sc_scene_io;

typedef struct {
    sc_net *net; /* NULL under --ticks: then no socket is opened, and no token is read or made */
    struct sc_clients *clients;
    struct sc_inbox *inbox;
    const char *state_folder; /* --state, --token-file and --osc as typed; each may be NULL */
    const char *token_file;
    const char *osc;
    const char *join_url; /* what sc.join_url gives, with any key; may be NULL */
    void *context;
    /* Reloads now, between ticks, and says how it went. */
    bool (*reload)(void *context, sc_error *err);
    /* Of the current show or of one just replaced. NULL if there is none. */
    const sc_asset *(*find_asset)(void *context, sc_asset_id id);
} sc_control_desc;

/* Opens the store and the OSC port, finds the token, and takes over the gateway's requests. Copies the strings. */
sc_control *sc_control_create(const sc_control_desc *desc, sc_error *err);
/* Finishes the store's writes. Destroy the inbox's contents and every sc_scene_io first, the audience and the gateway
 * afterwards. Accepts NULL. */
void sc_control_destroy(sc_control *control);

/* For the console's preview. Takes constant time. */
bool sc_control_token_matches(const sc_control *control, const char *token, size_t size);

/* ---- Shows. */

/* Before the script runs. Its store writes, emits, OSC sends and port binds are held back until the swap. */
sc_scene_io *sc_scene_io_create(sc_control *control, sc_engine *engine);
/* Before the show's script is destroyed; it does not touch the engine. Accepts NULL. */
void sc_scene_io_destroy(sc_scene_io *io);
/* Makes this the show that is served, and lets go what it held back. Call it for the first show too, before the first
 * sc_net_serve, and before the old show is destroyed. For any but the first it emits `reloaded`. */
void sc_control_swap(sc_control *control, sc_scene_io *io);

/* ---- Each tick. */

/* Just after the inbox is drained. */
void sc_control_begin_tick(sc_control *control, int64_t now_us);

/* After the frames are flushed. The duration is of the whole tick, sending included. */
void sc_control_end_tick(sc_control *control, int64_t duration_us, size_t script_bytes);

/* ---- For the console and the metrics. */

/* What sc_script_desc.on_error is given. */
void sc_control_note_error(sc_control *control, const char *traceback, bool repeated);
/* Every reload that fails, whoever asked for it. */
void sc_control_note_failed_reload(sc_control *control, const char *message);
