/* Passes the body of an HTTP request to its handler, in parts or whole. */
#include "server/net/http.h"

#include <assert.h>
#include <inttypes.h>

enum { SMALL_BODY_BYTES = 32 * 1024, MAX_COLLECTING_BYTES = 128 * 1024 * 1024 };

static void refuse_size(sc_request *request) {
    sc_net_refuse(request->socket->net, SC_NET_REFUSED_BODY_SIZE, "refused a body of over %" PRIu64 " bytes for %s",
                  request->max_size, request->path);
    sc_request_abandon_body(request);
    sc_request_refuse(request, 413, NULL, "the body is larger than the limit of %" PRIu64 " bytes", request->max_size);
}

void sc_body_receive(sc_request *request, sc_bytes part) {
    if (!request->reading) return;
    request->arrived += part.size;
    if (!request->receive) {
        if (request->arrived > request->max_size + SC_MAX_DISCARDED_BYTES) sc_socket_drop(request->socket);
    } else if (request->arrived > request->max_size) {
        refuse_size(request);
    } else {
        /* A body that is collected in memory does not get more time as it arrives. */
        if (!request->body) sc_socket_set_timeout(request->socket, SC_PROGRESS_SECONDS);
        request->receive(request->context, request, part, SC_BODY_MORE);
    }
}

void sc_body_end(sc_request *request) {
    sc_body_receiver *receive = request->receive;
    request->reading = false;
    request->receive = NULL;
    /* The time that a handler takes is not the peer's fault. */
    if (request->held_by_handler && !request->streaming) request->socket->deadline_us = 0;
    if (receive)
        receive(request->context, request, (sc_bytes){0}, SC_BODY_DONE);
    else
        sc_response_schedule(request);
}

void sc_request_read_parts(sc_request *request, uint64_t max_size, sc_body_receiver *receive, void *context) {
    assert(request->held_by_handler && request->socket && !request->complete);
    request->max_size = max_size;
    request->receive = receive;
    request->context = context;
    if (request->length > max_size) {
        refuse_size(request);
        return;
    }
    sc_socket_set_evictable(request->socket, false);
    if (!request->reading || !request->expects_continue) return;
    static const uint8_t go_on[] = "HTTP/1.1 100 Continue\r\n\r\n";
    request->expects_continue = false;
    sc_socket_write(request->socket, go_on, sizeof go_on - 1);
}

void sc_request_pause(sc_request *request, bool paused) {
    if (!sc_request_connected(request) || !request->reading) return;
    sc_socket_pause_input(request->socket, paused);
    if (paused)
        request->socket->deadline_us = 0;
    else
        sc_socket_set_timeout(request->socket, SC_PROGRESS_SECONDS);
}

static void collect_part(void *context, sc_request *request, sc_bytes part, sc_body_state state) {
    sc_net *net = request->socket->net;
    sc_buffer *body = request->body;
    net->collecting_bytes += part.size;
    sc_buffer_append(body, part.data, part.size);
    bool too_many =
        state == SC_BODY_MORE && body->size > SMALL_BODY_BYTES && net->collecting_bytes > MAX_COLLECTING_BYTES;
    if (state == SC_BODY_MORE && !too_many) return;
    request->body = NULL;
    net->collecting_bytes -= body->size;
    if (too_many)
        sc_request_refuse(request, 503, "Retry-After: 1\r\n", "too many large bodies are arriving; try again");
    if (state == SC_BODY_DONE) request->done(context, request, sc_buffer_bytes(body));
    sc_buffer_release(body);
}

void sc_request_read_body(sc_request *request, size_t max_size,
                          void (*done)(void *context, sc_request *request, sc_bytes body), void *context) {
    request->done = done;
    request->body = sc_buffer_create(request->length <= max_size ? (size_t)request->length : 0);
    sc_request_read_parts(request, max_size, collect_part, context);
}
