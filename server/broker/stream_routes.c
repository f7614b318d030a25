#include "server/broker/stream_routes.h"

#include <assert.h>

void sc_stream_routes_finish(sc_stream_routes *routes) {
    assert(!routes->by_stream);
    free(routes->requests.items);
}

sc_stream_route *sc_stream_routes_find(const sc_stream_routes *routes, uint32_t stream) {
    sc_stream_route *route;
    HASH_FIND(hh, routes->by_stream, &stream, sizeof stream, route);
    return route;
}

static sc_stream_destination *destination_of(sc_stream_route *route, uint32_t slot) {
    size_t i = 0;
    while (i < route->destinations.count && route->destinations.items[i].slot != slot) i++;
    if (i == route->destinations.count) SC_PUSH(route->destinations, (sc_stream_destination){slot, 0});
    return &route->destinations.items[i];
}

static void subscribe(sc_stream_routes *routes, uint32_t slot, sc_wire_format format, uint32_t stream) {
    sc_stream_route *route = sc_stream_routes_find(routes, stream);
    if (!route) {
        route = SC_NEW(sc_stream_route);
        route->stream = stream;
        HASH_ADD(hh, routes->by_stream, stream, sizeof route->stream, route);
    }
    destination_of(route, slot)->subscribers++;
    route->json_subscribers += format == SC_FORMAT_JSON;
    sc_stream_routes_request_key(routes, (sc_key_frame_request){stream, format});
}

static void unsubscribe(sc_stream_routes *routes, uint32_t slot, sc_wire_format format, uint32_t stream) {
    sc_stream_route *route = sc_stream_routes_find(routes, stream);
    assert(route);
    sc_stream_destination *destination = destination_of(route, slot);
    assert(destination->subscribers);
    route->json_subscribers -= format == SC_FORMAT_JSON;
    if (!--destination->subscribers) *destination = route->destinations.items[--route->destinations.count];
    if (route->destinations.count) return;
    HASH_DEL(routes->by_stream, route);
    free(route->destinations.items);
    free(route);
}

void sc_stream_routes_move(sc_stream_routes *routes, uint32_t slot, sc_wire_format format, uint32_t from, uint32_t to) {
    if (from == to) return;
    if (to) subscribe(routes, slot, format, to);
    if (from) unsubscribe(routes, slot, format, from);
}

void sc_stream_routes_request_key(sc_stream_routes *routes, sc_key_frame_request request) {
    sc_stream_route *route = sc_stream_routes_find(routes, request.stream);
    if (!route || route->requested[request.format]) return;
    route->requested[request.format] = true;
    SC_PUSH(routes->requests, request);
}

bool sc_stream_routes_take_request(sc_stream_routes *routes, sc_key_frame_request *request) {
    for (sc_stream_route *route = NULL; routes->next_request < routes->requests.count;) {
        *request = routes->requests.items[routes->next_request++];
        if (routes->next_request > routes->requests.count / 2) {
            routes->requests.count -= routes->next_request;
            memmove(routes->requests.items, routes->requests.items + routes->next_request,
                    routes->requests.count * sizeof *request);
            routes->next_request = 0;
        }
        if (!(route = sc_stream_routes_find(routes, request->stream))) continue;
        route->requested[request->format] = false;
        return true;
    }
    return false;
}
