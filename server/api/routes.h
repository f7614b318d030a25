/* The HTTP routes. Each handler answers its request, at once or later. */
#pragma once

#include "server/api/state.h"
#include "shared/json.h"

/* All borrowed for the call. */
typedef struct {
    sc_control *control;
    sc_request *request;
    const char *name; /* what stands in the path for {...}; NULL if the route has none */
    json_t *body;     /* NULL if there is none */
    sc_buffer *text;  /* the body as it was sent, tidied; NULL likewise */
} sc_call_in;

typedef void sc_route_handler(const sc_call_in *call);

/* calls.c. Takes over the call's name and text, parses the text, and calls the handler: `on_tick`, or else as soon as
 * it can. */
void sc_calls_take(sc_call_in call, sc_route_handler *handle, bool on_tick);
/* Keeps a call past its handler's return, counted among those that wait, until it is dropped. */
sc_call_in *sc_calls_keep(const sc_call_in *call);
void sc_calls_drop(sc_call_in *kept);

/* For sc_net_on_request. */
void sc_routes_dispatch(void *context, sc_request *request);

/* An answer that is a JSON object: begin, write its members, send. */
sc_buffer *sc_answer_begin(void);
sc_buffer *sc_answer_begin_at_tick(const sc_call_in *call);
void sc_answer_send(const sc_call_in *call, int status, sc_buffer *out);

/* metrics.c */
void sc_route_metrics(const sc_call_in *call);
/* scene_routes.c */
void sc_route_scene(const sc_call_in *call);
void sc_route_commands(const sc_call_in *call);
void sc_route_reload(const sc_call_in *call);
/* operator_routes.c */
void sc_route_status(const sc_call_in *call);
void sc_route_clients(const sc_call_in *call);
void sc_route_kick(const sc_call_in *call);
void sc_route_identify(const sc_call_in *call);
/* store_routes.c */
void sc_route_keys(const sc_call_in *call);
void sc_route_get(const sc_call_in *call);
void sc_route_put(const sc_call_in *call);
void sc_route_delete(const sc_call_in *call);
/* events.c */
void sc_route_subscribe(const sc_call_in *call);
void sc_route_raise(const sc_call_in *call);
