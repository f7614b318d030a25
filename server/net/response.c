/* Builds and writes HTTP responses. */
#include "server/net/http.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/socket.h>

#include "shared/json.h"

enum { MAX_STREAM_BACKLOG_BYTES = 4 * 1024 * 1024 };

static const char *phrase(int status) {
    switch (status) {
    case 200: return "OK";
    case 204: return "No Content";
    case 308: return "Permanent Redirect";
    case 400: return "Bad Request";
    case 401: return "Unauthorized";
    case 403: return "Forbidden";
    case 404: return "Not Found";
    case 405: return "Method Not Allowed";
    case 413: return "Content Too Large";
    case 422: return "Unprocessable Content";
    case 426: return "Upgrade Required";
    case 500: return "Internal Server Error";
    case 503: return "Service Unavailable";
    case 507: return "Insufficient Storage";
    default: return "Error";
    }
}

sc_buffer *sc_response_head(const sc_response *response, bool keep_alive) {
    sc_buffer *head = sc_buffer_create(512);
    sc_buffer_printf(head, "HTTP/1.1 %d %s\r\nCache-Control: %s\r\nX-Content-Type-Options: nosniff\r\n%s%s",
                     response->status, phrase(response->status), response->caching ? response->caching : "no-store",
                     keep_alive ? "" : "Connection: close\r\n", response->headers ? response->headers : "");
    if (response->media_type) sc_buffer_printf(head, "Content-Type: %s\r\n", response->media_type);
    return head;
}

sc_buffer *sc_response_error(const char *message) {
    sc_buffer *body = sc_buffer_create(128);
    sc_json_open(body, NULL, '{');
    sc_json_text(body, "error", message);
    sc_buffer_printf(body, "}\n");
    return body;
}

static void queue_head(sc_request *request, const sc_response *response) {
    if (request->reading && (request->expects_continue || request->length > SC_MAX_DISCARDED_BYTES))
        request->reading = request->keep_alive = false;
    sc_buffer *head = sc_response_head(response, request->keep_alive);
    if (request->cors_origin) sc_buffer_printf(head, "Access-Control-Allow-Origin: %s\r\n", request->cors_origin);
    sc_buffer_printf(head, "Vary: Origin\r\n");
    sc_buffer *body = response->body;
    if (!request->streaming && response->status != 204)
        sc_buffer_printf(head, "Content-Length: %zu\r\n", body ? body->size : 0);
    sc_buffer_printf(head, "\r\n");
    if (request->headers_only) body = NULL;
    bool inline_body = body && body->size <= SC_PIECE_BYTES / 2;
    if (inline_body) sc_buffer_append(head, body->data, body->size);
    sc_outbox_push(&request->socket->outbox, head);
    if (body && !inline_body) sc_outbox_push(&request->socket->outbox, body);
    sc_buffer_release(head);
}

void sc_response_start_writing(sc_request *request) {
    if (request->reading) return;
    if (!request->socket->deadline_us) sc_socket_set_timeout(request->socket, SC_PROGRESS_SECONDS);
    lws_callback_on_writable(request->socket->wsi);
}

void sc_request_end(sc_request *request) {
    request->held_by_handler = false;
    request->answered = true;
    if (!request->socket)
        sc_request_destroy(request);
    else if (sc_request_connected(request))
        sc_response_start_writing(request);
}

void sc_request_respond(sc_request *request, const sc_response *response) {
    if (sc_request_connected(request)) queue_head(request, response);
    sc_request_end(request);
}

void sc_request_refuse(sc_request *request, int status, const char *headers, const char *format, ...) {
    char message[sizeof(sc_error)];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    sc_buffer *body = sc_response_error(message);
    sc_request_respond(request, &(sc_response){status, "application/json", .headers = headers, .body = body});
    sc_buffer_release(body);
}

void sc_request_stream(sc_request *request, const char *media_type) {
    request->streaming = true;
    request->keep_alive = false; /* Closing the connection is what ends a stream. */
    if (!sc_request_connected(request)) return;
    /* The extra header keeps nginx from holding events back. */
    queue_head(request, &(sc_response){200, media_type, .headers = "X-Accel-Buffering: no\r\n"});
    request->answered = request->headers_only;
    sc_response_start_writing(request);
}

void sc_request_write(sc_request *request, sc_buffer *piece) {
    if (!sc_request_connected(request) || request->headers_only) return;
    sc_socket *socket = request->socket;
    if (socket->outbox.bytes > MAX_STREAM_BACKLOG_BYTES) {
        sc_net_refuse(socket->net, SC_NET_REFUSED_SLOW_READER, "dropped a subscriber that stopped reading");
        sc_socket_drop(socket);
        return;
    }
    sc_outbox_push(&socket->outbox, piece);
    sc_response_start_writing(request);
}

static int finish_transaction(sc_socket *socket) {
    bool keep_alive = socket->request->keep_alive && sc_lws_can_keep_alive(socket->wsi);
    sc_request_detach(socket);
    sc_socket_set_timeout(socket, SC_KEEP_ALIVE_SECONDS + SC_HANDSHAKE_SECONDS);
    return !keep_alive || lws_http_transaction_completed(socket->wsi) ? -1 : 0;
}

int sc_http_on_writable(sc_socket *socket) {
    sc_request *request = socket->request;
    if (socket->state == SC_SOCKET_CLOSED) return -1;
    if (!request || request->reading) return 0;
    sc_outbox *outbox = &socket->outbox;
    for (int piece = 0; piece < SC_PIECES_AT_ONCE && !sc_outbox_empty(outbox); piece++) {
        if (lws_partial_buffered(socket->wsi)) break;
        sc_buffer *buffer = outbox->buffers.items[outbox->first];
        size_t size = SC_MIN(buffer->size - outbox->offset, (size_t)SC_PIECE_BYTES);
        if (!sc_lws_write(socket->wsi, buffer->data + outbox->offset, size, LWS_WRITE_HTTP)) return -1;
        sc_outbox_advance(outbox, size);
        socket->net->counts.http_bytes_sent += size;
    }
    socket->deadline_us = 0;
    sc_lws_cancel_timeouts(socket->wsi, request->streaming || !sc_outbox_empty(outbox));
    if (!sc_outbox_empty(outbox) || lws_partial_buffered(socket->wsi))
        sc_response_start_writing(request);
    else if (request->answered)
        return finish_transaction(socket);
    return 0;
}

static void on_unexpected_input(void *context) {
    sc_socket *socket = context;
    sc_request *request = socket->request;
    bool sent = request->answered && sc_outbox_empty(&socket->outbox) && !lws_partial_buffered(socket->wsi);
    if (!sent) {
        char unwanted[4096];
        ssize_t size = recv(request->input.descriptor, unwanted, sizeof unwanted, 0);
        if (size < 0 && errno == EAGAIN) return;
        request->keep_alive = false;
        if (size > 0) return;
    }
    /* Either the next request has come, or the peer has finished and gets what can be written at once. */
    if (sc_http_on_writable(socket) == 0 && !socket->request) return;
    sc_request_detach(socket);
    sc_socket_drop(socket);
}

void sc_response_watch_input(sc_socket *socket) {
    sc_request *request = socket->request;
    if (request->reading || request->input.watch) return;
    if (sc_lws_input_watch_start(&request->input, socket->wsi, socket->net->loop, on_unexpected_input, socket))
        socket->net->input_watches++;
}
