/* Reads HTTP requests with http-parser. A socket has one request in progress, and pipelined ones wait as bytes. */
#include "server/net/http.h"

#include <string.h>

enum {
    MAX_HEAD_BYTES = 16 * 1024,
    SWITCH_PROTOCOL = 2, /* http-parser stops after the head if on_headers_complete returns this. */
};

static int append_to_head(sc_request *request, const char *text, size_t size) {
    if (request->head_complete) return 0; /* The trailers of a chunked body are ignored. */
    sc_buffer_append(request->head_text, text, size);
    return request->head_text->size > MAX_HEAD_BYTES;
}

static int on_target(http_parser *parser, const char *text, size_t size) {
    return append_to_head(parser->data, text, size);
}

/* A name or a value may arrive in parts, so it ends only when the other begins. */
static int append_header_part(sc_request *request, bool is_name, const char *text, size_t size) {
    if (request->in_header_name != is_name) append_to_head(request, "", 1);
    request->in_header_name = is_name;
    return append_to_head(request, text, size);
}

static int on_header_name(http_parser *parser, const char *text, size_t size) {
    return append_header_part(parser->data, true, text, size);
}

static int on_header_value(http_parser *parser, const char *text, size_t size) {
    return append_header_part(parser->data, false, text, size);
}

static int on_head_complete(http_parser *parser) {
    sc_request *request = parser->data;
    append_to_head(request, "", 1);
    request->head_complete = true;
    request->length = parser->flags & F_CONTENTLENGTH && !(parser->flags & F_CHUNKED) ? parser->content_length : 0;
    request->reading = request->length || parser->flags & F_CHUNKED;
    request->keep_alive = http_should_keep_alive(parser);
    parser->upgrade = 0; /* An upgrade that is declined leaves an ordinary request. */
    return sc_http_dispatch(request) ? SWITCH_PROTOCOL : 0;
}

static int on_body(http_parser *parser, const char *bytes, size_t size) {
    sc_request *request = parser->data;
    sc_body_receive(request, (sc_bytes){(const uint8_t *)bytes, size});
    return !sc_request_connected(request);
}

static int on_request_complete(http_parser *parser) {
    sc_request *request = parser->data;
    request->complete = true;
    if (sc_request_connected(request)) sc_body_end(request);
    http_parser_pause(parser, 1);
    return 0;
}

static void refuse_malformed(sc_request *request) {
    bool can_respond = !request->head_complete || request->receive;
    sc_request_abandon_body(request);
    request->reading = request->keep_alive = false;
    request->complete = true;
    if (request->socket->state == SC_SOCKET_HANDSHAKE) request->socket->state = SC_SOCKET_HTTP;
    if (!can_respond)
        sc_response_schedule(request);
    else if (request->head_text->size > MAX_HEAD_BYTES)
        sc_request_refuse(request, 431, NULL, "the URL and headers are larger than the limit of %d bytes",
                          MAX_HEAD_BYTES);
    else
        sc_request_refuse(request, 400, NULL, "the request is malformed: %s",
                          http_errno_description(HTTP_PARSER_ERRNO(&request->parser)));
}

/* Returns the part of the input that follows the request. */
static sc_bytes parse(sc_request *request, sc_bytes input) {
    static const http_parser_settings callbacks = {.on_url = on_target,
                                                   .on_header_field = on_header_name,
                                                   .on_header_value = on_header_value,
                                                   .on_headers_complete = on_head_complete,
                                                   .on_body = on_body,
                                                   .on_message_complete = on_request_complete};
    size_t used = http_parser_execute(&request->parser, &callbacks, (const char *)input.data, input.size);
    enum http_errno fault = HTTP_PARSER_ERRNO(&request->parser);
    if (fault != HPE_OK && fault != HPE_PAUSED && sc_request_connected(request)) refuse_malformed(request);
    return (sc_bytes){input.data + used, input.size - used};
}

void sc_http_read(sc_socket *socket, sc_bytes input) {
    if (!socket->request) socket->request = sc_request_create(socket);
    if (!socket->request->complete) input = parse(socket->request, input);
    if (socket->state == SC_SOCKET_WEBSOCKET) {
        sc_request_detach(socket);
        if (input.size) sc_websocket_read(socket, input);
    } else if (input.size && socket->state == SC_SOCKET_HTTP && socket->request->keep_alive) {
        if (!socket->pipelined) socket->pipelined = sc_buffer_create(input.size);
        sc_buffer_append(socket->pipelined, input.data, input.size);
        sc_socket_pause_input(socket, true);
    }
}

void sc_http_input_ended(sc_socket *socket) {
    const sc_request *request = socket->request;
    /* A peer may end its output after a whole request, and still read the response. */
    if (request && request->complete && !request->streaming)
        sc_socket_pause_input(socket, true);
    else
        sc_socket_drop(socket);
}

void sc_http_next_request(sc_socket *socket) {
    bool keep_alive = socket->request->keep_alive && socket->request->complete;
    sc_request_detach(socket);
    if (!keep_alive) {
        sc_socket_linger(socket);
        return;
    }
    sc_socket_set_timeout(socket, SC_KEEP_ALIVE_SECONDS);
    sc_socket_set_evictable(socket, true);
    sc_socket_pause_input(socket, false);
    sc_buffer *pipelined = socket->pipelined;
    socket->pipelined = NULL;
    if (pipelined) sc_http_read(socket, sc_buffer_bytes(pipelined));
    sc_buffer_release(pipelined);
}
