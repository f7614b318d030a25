/* This header is private to server/api. It declares the handlers that the table in routes.c lists. */
#pragma once

#include "server/api/commands.h"
#include "server/api/state.h"

/* Takes an HTTP request from the event loop. The context is the sc_api. */
void sc_routes_dispatch(void *context, sc_request *request);

/* metrics.c */
sc_route_handler sc_route_metrics;
/* scene_routes.c */
sc_route_handler sc_route_scene, sc_route_commands, sc_route_reload;
/* status_route.c */
sc_route_handler sc_route_status;
/* client_routes.c */
sc_route_handler sc_route_clients, sc_route_kick, sc_route_identify;
/* ban_routes.c */
sc_route_handler sc_route_bans, sc_route_lift_ban;
/* store_routes.c */
sc_route_handler sc_route_keys, sc_route_get, sc_route_put, sc_route_delete;
/* Checks the call's body and saves it under the key, or deletes the key if `has_value` is false. The call is answered
 * once the disk has the change. */
void sc_store_save(const sc_api_call *call, const char *key, bool has_value);
/* capture_routes.c */
sc_route_handler sc_route_capture;
/* Answers the calls whose captures have come or failed. */
void sc_capture_routes_poll(sc_api *api);
void sc_capture_routes_finish(sc_api *api);
/* control_routes.c */
sc_route_handler sc_route_controls, sc_route_control, sc_route_set_control;
/* media_routes.c */
sc_route_handler sc_route_media_list, sc_route_media_file, sc_route_media_upload, sc_route_media_delete;
/* Resumes the uploads that were paused for the disk. */
void sc_media_routes_poll(sc_api *api);
/* Refuses the requests that still wait. */
void sc_media_routes_finish(sc_api *api);
/* event_routes.c */
sc_route_handler sc_route_subscribe, sc_route_raise;
