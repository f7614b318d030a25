/* Reads the body of an HTTP request. */
#include "server/net/http.h"

#include <assert.h>

static void refuse_size(sc_request *request) {
    sc_net_refuse(request->socket->net, SC_NET_REFUSED_BODY_SIZE, "refused a body of over %zu bytes for %s",
                  request->max_size, request->path);
    sc_buffer_release(request->body);
    request->body = NULL;
    sc_request_refuse(request, 413, NULL, "the body is larger than the limit of %zu bytes", request->max_size);
}

static void deliver_body(sc_request *request) {
    sc_buffer *body = request->body;
    request->body = NULL;
    request->held_by_handler = true;
    request->done(request->context, request, sc_buffer_bytes(body));
    sc_buffer_release(body);
}

void sc_request_read_body(sc_request *request, size_t max_size,
                          void (*done)(void *context, sc_request *request, sc_bytes body), void *context) {
    assert(request->held_by_handler && request->socket);
    request->max_size = max_size;
    if (request->length > max_size) {
        refuse_size(request);
        return;
    }
    request->held_by_handler = false;
    request->done = done;
    request->context = context;
    request->body = sc_buffer_create((size_t)request->length);
    if (!request->reading) {
        deliver_body(request);
    } else if (request->expects_continue) {
        static const char go_on[] = "HTTP/1.1 100 Continue\r\n\r\n";
        sc_buffer *line = sc_buffer_from(go_on, sizeof go_on - 1);
        request->expects_continue = false;
        if (!sc_lws_write(request->socket->wsi, line->data, line->size, LWS_WRITE_HTTP))
            sc_socket_drop(request->socket);
        sc_buffer_release(line);
    }
}

int sc_http_on_body(sc_socket *socket, sc_bytes part) {
    sc_request *request = socket->request;
    if (socket->state == SC_SOCKET_CLOSED) return -1;
    if (!request || !request->reading) return 0;
    request->arrived += part.size;
    if (request->arrived > SC_MAX_DISCARDED_BYTES) return -1;
    if (request->is_chunked) {
        sc_chunked_read(&request->chunked, part, request->body);
        request->reading = request->chunked.state < SC_CHUNK_DONE;
    } else {
        if (request->body) sc_buffer_append(request->body, part.data, part.size);
        request->reading = request->arrived < request->length;
    }
    if (!request->body) {
        sc_response_start_writing(request);
    } else if (request->body->size > request->max_size) {
        refuse_size(request);
    } else if (request->chunked.state == SC_CHUNK_BROKEN) {
        sc_request_refuse(request, 400, NULL, "the body's chunks are malformed");
    } else if (!request->reading) {
        deliver_body(request);
    }
    sc_response_watch_input(socket);
    return 0;
}
