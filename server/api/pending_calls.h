/* This table holds the calls that have been read and not yet answered, so that inputs can name them by id. It also
 * parses their bodies. jansson takes some 50 ms to parse and free a megabyte, so a worker does both for a large one. */
#pragma once

#include "server/api/call.h"
#include "server/input/queue.h"

typedef struct sc_pending_calls sc_pending_calls;

sc_pending_calls *sc_pending_calls_create(sc_input_queue *inputs);
/* Answers each call that still waits with 503. */
void sc_pending_calls_destroy(sc_pending_calls *pending);

/* Both of these take over the call's name and text, give it an id, and refuse it if its text is not JSON. */

/* Runs the handler at once, or from sc_pending_calls_poll if the body is large. The handler must not change the
 * show. */
void sc_pending_calls_run(sc_pending_calls *pending, sc_api_call call, sc_route_handler *handle);
/* Posts the call as an SC_INPUT_HTTP_REQUEST. Calls are posted in the order in which they came. */
void sc_pending_calls_post(sc_pending_calls *pending, sc_api_call call, uint32_t route);

/* Runs the handler for such an input. If this table does not hold the call, the handler gets one made from the
 * input. */
void sc_pending_calls_apply(sc_pending_calls *pending, struct sc_api *api, const sc_input *input,
                            sc_route_handler *handle);
/* Passes on the calls that the worker has parsed. Call it once a tick. */
void sc_pending_calls_poll(sc_pending_calls *pending);

/* A handler that will answer later retains its call, finds it again by id, and releases it once it has answered. */
void sc_pending_calls_retain(sc_pending_calls *pending, uint64_t id);
/* Returns NULL if no call has that id. */
const sc_api_call *sc_pending_calls_find(const sc_pending_calls *pending, uint64_t id);
void sc_pending_calls_release(sc_pending_calls *pending, uint64_t id);

typedef struct {
    uint64_t bad_json, busy;
} sc_call_refusals;

sc_call_refusals sc_pending_calls_refusals(const sc_pending_calls *pending);
