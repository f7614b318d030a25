/* Which relays have subscribers of each stream. The hub learns this from the views that it passes on. */
#pragma once

#include <uthash.h>

#include "server/fanout/fanout.h"
#include "shared/memory.h"

typedef struct {
    uint32_t slot, subscribers;
} sc_stream_destination;

/* A route exists while its stream has a subscriber on some relay. */
typedef struct {
    uint32_t stream;
    uint32_t json_subscribers;
    uint64_t json_until_tick; /* Relays cache a JSON key frame until this tick, and need JSON deltas to add to it. */
    bool requested[SC_FORMAT_COUNT];
    SC_ARRAY(sc_stream_destination) destinations;
    UT_hash_handle hh;
} sc_stream_route;

/* A zeroed table is empty. */
typedef struct {
    sc_stream_route *by_stream;
    SC_ARRAY(sc_key_frame_request) requests;
    size_t next_request;
} sc_stream_routes;

/* The table must have no subscribers. */
void sc_stream_routes_finish(sc_stream_routes *routes);
sc_stream_route *sc_stream_routes_find(const sc_stream_routes *routes, uint32_t stream);
/* Moves one subscriber of the relay in `slot` from one stream to another. Either stream may be 0. A key frame of the
 * new one is requested at once, so that the relay need not ask for it. */
void sc_stream_routes_move(sc_stream_routes *routes, uint32_t slot, sc_wire_format format, uint32_t from, uint32_t to);
void sc_stream_routes_request_key(sc_stream_routes *routes, sc_key_frame_request request);
/* Takes the oldest request whose stream still has a route. */
bool sc_stream_routes_take_request(sc_stream_routes *routes, sc_key_frame_request *request);
