/* The API serves the HTTP routes for the whole run of the server: commands, the store, events, status and metrics. */
#pragma once

#include "server/api/scene_io.h"
#include "server/content/content.h"

typedef struct sc_api sc_api;

/* Everything that the description points to must outlive the API. */
typedef struct {
    sc_net *net; /* This is NULL under --ticks. No route is served then, and no token is read or made. */
    sc_input_queue *inputs;
    sc_clients *clients;
    const sc_hub *hub; /* This is NULL if the server has no broker. */
    sc_scene_services services;
    const char *state_folder, *token_file, *editor_token_file; /* Each of these paths may be NULL. */
    const char *ban_damage;         /* This says what was done about a damaged list of bans, or is NULL. */
    struct sc_downloads *downloads; /* Requests for assets are passed on to this. */
} sc_api_desc;

/* Finds the control token, and starts to take the event loop's HTTP requests. */
sc_api *sc_api_create(const sc_api_desc *desc, sc_error *err);
/* Stops taking requests and lets go of the show. Saves that finish afterwards are still answered. Accepts NULL. */
void sc_api_stop(sc_api *api);
/* Refuses the requests that still wait. Stop the API and destroy every sc_scene_io first. Accepts NULL. */
void sc_api_destroy(sc_api *api);

/* Returns the routes that need no token, which relays fetch from too. */
struct sc_web *sc_api_web(const sc_api *api);
/* The comparison takes constant time. */
bool sc_api_is_control_token(const sc_api *api, const char *token, size_t size);

/* ---- Shows. */

/* Makes the scene I/O of a new show, before its script runs. */
sc_scene_io *sc_api_create_scene_io(sc_api *api, sc_engine *engine);
/* Makes this the show that is served, and commits its scene I/O. Call it before the old show is destroyed, and for the
 * first show before the event loop runs. For every show but the first it emits the event `reloaded`. */
void sc_api_swap(sc_api *api, sc_scene_io *io);

/* ---- The tick. */

/* Posts the requests whose bodies a worker has parsed, and keeps event streams alive. Call it before inputs are
 * applied. */
void sc_api_poll(sc_api *api, int64_t now_us);
/* Runs the route of an SC_INPUT_HTTP_REQUEST. */
void sc_api_apply_request(sc_api *api, const sc_input *input);
/* Tells the scene and the request how a save ended. `id` is that of the SC_INPUT_SAVED. */
void sc_api_finish_save(sc_api *api, uint64_t id, sc_kv_outcome outcome, const char *failure);
/* Answers the request that an SC_INPUT_RELOAD named. `failure` is NULL if the reload worked. */
void sc_api_finish_reload(sc_api *api, uint64_t request_id, const char *failure);
/* Records the tick for the console. Its duration includes sending. */
void sc_api_end_tick(sc_api *api, int64_t duration_us, size_t script_bytes);

/* ---- Errors, which the console lists. */

/* The arguments are those of sc_script_desc.on_error. */
void sc_api_record_script_error(sc_api *api, const char *traceback, bool repeated);
void sc_api_record_failed_reload(sc_api *api, const char *message);
