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
/* operator_routes.c */
sc_route_handler sc_route_status, sc_route_clients, sc_route_kick, sc_route_identify;
/* store_routes.c */
sc_route_handler sc_route_keys, sc_route_get, sc_route_put, sc_route_delete;
/* event_routes.c */
sc_route_handler sc_route_subscribe, sc_route_raise;
