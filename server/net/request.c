/* HTTP requests. */
#include "server/net/private.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "server/net/chunked.h"

enum {
    PATIENCE_SECONDS = 30, /* for a body to arrive, and for a response to make any progress */
    /* Closing on unread bytes resets the connection, and the sender may never see why. So an unwanted body is read and
     * thrown away before the answer, up to this size. */
    MAX_DISCARDED_BYTES = 64 * 1024 * 1024,
    MAX_STREAM_BACKLOG_BYTES = 4 * 1024 * 1024,
};

struct sc_request {
    sc_socket *link; /* NULL once the connection has gone */
    sc_request_head head;
    char *path, *query, *authorization;
    char *shared_with; /* its Origin, if that page may read the answer */
    bool headers_only, keep_alive, expects_continue;
    bool owed;     /* a handler still holds it */
    bool answered; /* all of the response is in the outbox */
    bool streaming;

    sc_watch *guard; /* see guard_input */
    int guard_descriptor;

    bool reading; /* more of the body is to come */
    bool is_chunked;
    sc_chunked chunked;
    uint64_t length, arrived;
    size_t max_size;
    sc_buffer *body; /* NULL if nobody wants it */
    void (*done)(void *context, sc_request *request, sc_bytes body);
    void *context;
};

static void free_request(sc_request *request) {
    free(request->path);
    free(request->query);
    free(request->authorization);
    free(request->shared_with);
    sc_buffer_release(request->body);
    free(request);
}

void sc_request_orphan(sc_socket *link) {
    sc_request *request = link->request;
    if (!request) return;
    link->request = NULL;
    request->link = NULL;
    if (request->guard) {
        sc_watch_cancel(request->guard);
        close(request->guard_descriptor);
        link->net->guards--;
    }
    if (!request->owed) free_request(request);
}

const sc_request_head *sc_request_about(const sc_request *request) { return &request->head; }
bool sc_request_connected(const sc_request *request) { return request->link && request->link->state != SC_SOCKET_GONE; }

/* ---- Answering. */

static void queue_head(sc_request *request, const sc_response *response) {
    if (request->reading && (request->expects_continue || request->length > MAX_DISCARDED_BYTES))
        request->reading = request->keep_alive = false;
    sc_buffer *head = sc_response_head(response, request->keep_alive);
    if (request->shared_with) sc_buffer_printf(head, "Access-Control-Allow-Origin: %s\r\n", request->shared_with);
    sc_buffer_printf(head, "Vary: Origin\r\n");
    sc_buffer *body = response->body;
    if (!request->streaming && response->status != 204)
        sc_buffer_printf(head, "Content-Length: %zu\r\n", body ? body->size : 0);
    sc_buffer_printf(head, "\r\n");
    if (request->headers_only) body = NULL;
    bool inline_body = body && body->size <= SC_PIECE_BYTES / 2;
    if (inline_body) sc_buffer_append(head, body->data, body->size);
    sc_outbox_push(&request->link->outbox, head);
    if (body && !inline_body) sc_outbox_push(&request->link->outbox, body);
    sc_buffer_release(head);
}

static void start_writing(sc_request *request) {
    if (request->reading) return;
    if (!request->link->deadline_us) sc_socket_allow(request->link, PATIENCE_SECONDS);
    lws_callback_on_writable(request->link->wsi);
}

void sc_request_end(sc_request *request) {
    request->owed = false;
    request->answered = true;
    if (!request->link)
        free_request(request);
    else if (sc_request_connected(request))
        start_writing(request);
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
    request->keep_alive = false; /* the close is what ends it */
    if (!sc_request_connected(request)) return;
    /* The extra header keeps nginx from holding events back. */
    queue_head(request, &(sc_response){200, media_type, .headers = "X-Accel-Buffering: no\r\n"});
    request->answered = request->headers_only;
    start_writing(request);
}

void sc_request_write(sc_request *request, sc_buffer *piece) {
    if (!sc_request_connected(request) || request->headers_only) return;
    sc_socket *link = request->link;
    if (link->outbox.bytes > MAX_STREAM_BACKLOG_BYTES) {
        sc_net_refuse(link->net, SC_NET_REFUSED_SLOW_READER, "dropped a subscriber that stopped reading");
        sc_socket_drop(link);
        return;
    }
    sc_outbox_push(&link->outbox, piece);
    start_writing(request);
}

static int finish_transaction(sc_socket *link) {
    /* Bytes that came with this request belong to a pipelined one, whose body would send libwebsockets 4.1 round a
     * loop for ever. It only says whether any connection has such bytes, but closing is always allowed. */
    bool keep_alive = link->request->keep_alive && lws_service_adjust_timeout(link->net->context, 1, 0) != 0;
    sc_request_orphan(link);
    sc_socket_allow(link, SC_KEEP_ALIVE_SECONDS + SC_HANDSHAKE_SECONDS);
    return !keep_alive || lws_http_transaction_completed(link->wsi) ? -1 : 0;
}

static int on_writable(sc_socket *link) {
    sc_request *request = link->request;
    if (link->state == SC_SOCKET_GONE) return -1;
    if (!request || request->reading) return 0;
    sc_outbox *outbox = &link->outbox;
    for (int piece = 0; piece < SC_PIECES_AT_ONCE && !sc_outbox_empty(outbox); piece++) {
        if (lws_partial_buffered(link->wsi)) break;
        sc_buffer *buffer = outbox->buffers.items[outbox->first];
        size_t size = SC_MIN(buffer->size - outbox->offset, (size_t)SC_PIECE_BYTES);
        if (!sc_socket_write(link, buffer->data + outbox->offset, size, LWS_WRITE_HTTP)) return -1;
        sc_outbox_advance(outbox, size);
        link->net->counts.http_bytes_sent += size;
    }
    link->deadline_us = 0;
    lws_set_timeout(link->wsi, NO_PENDING_TIMEOUT, 0);
    /* libwebsockets closes a connection that has held its headers for six minutes. */
    if (request->streaming || !sc_outbox_empty(outbox)) lws_http_headers_detach(link->wsi);
    if (!sc_outbox_empty(outbox) || lws_partial_buffered(link->wsi))
        start_writing(request);
    else if (request->answered)
        return finish_transaction(link);
    return 0;
}

static void on_unexpected_input(void *context) {
    sc_socket *link = context;
    sc_request *request = link->request;
    bool sent = request->answered && sc_outbox_empty(&link->outbox) && !lws_partial_buffered(link->wsi);
    if (!sent) {
        char unwanted[4096];
        ssize_t size = recv(request->guard_descriptor, unwanted, sizeof unwanted, 0);
        if (size < 0 && errno == EAGAIN) return;
        request->keep_alive = false;
        if (size > 0) return;
    }
    /* Either the next request has come, or the peer has finished and gets what can be written at once. */
    if (on_writable(link) == 0 && !link->request) return;
    sc_request_orphan(link);
    sc_socket_drop(link);
}

/* Between a request and the end of its response libwebsockets polls the socket but does not read it, and so would spin
 * on a peer that has closed or says more. This takes that input, through a second descriptor. */
static void guard_input(sc_socket *link) {
    sc_request *request = link->request;
    if (request->reading || request->guard) return;
    int descriptor = fcntl(lws_get_socket_fd(link->wsi), F_DUPFD_CLOEXEC, 0);
    if (descriptor < 0) return;
    request->guard_descriptor = descriptor;
    request->guard = sc_loop_watch(link->net->loop, descriptor, on_unexpected_input, link);
    if (request->guard)
        link->net->guards++;
    else
        close(descriptor);
}

/* ---- Bodies. */

static void refuse_size(sc_request *request) {
    sc_net_refuse(request->link->net, SC_NET_REFUSED_BODY_SIZE, "refused a body of over %zu bytes for %s",
                  request->max_size, request->path);
    sc_buffer_release(request->body);
    request->body = NULL;
    sc_request_refuse(request, 413, NULL, "the body is larger than the limit of %zu bytes", request->max_size);
}

static void deliver_body(sc_request *request) {
    sc_buffer *body = request->body;
    request->body = NULL;
    request->owed = true;
    request->done(request->context, request, sc_buffer_bytes(body));
    sc_buffer_release(body);
}

void sc_request_read_body(sc_request *request, size_t max_size,
                          void (*done)(void *context, sc_request *request, sc_bytes body), void *context) {
    request->max_size = max_size;
    if (request->length > max_size) {
        refuse_size(request);
        return;
    }
    request->owed = false;
    request->done = done;
    request->context = context;
    request->body = sc_buffer_create((size_t)request->length);
    if (!request->reading) {
        deliver_body(request);
    } else if (request->expects_continue) {
        static const char go_on[] = "HTTP/1.1 100 Continue\r\n\r\n";
        sc_buffer *line = sc_buffer_from(go_on, sizeof go_on - 1);
        request->expects_continue = false;
        if (!sc_socket_write(request->link, line->data, line->size, LWS_WRITE_HTTP)) sc_socket_drop(request->link);
        sc_buffer_release(line);
    }
}

static int on_body(sc_socket *link, sc_bytes part) {
    sc_request *request = link->request;
    if (link->state == SC_SOCKET_GONE) return -1;
    if (!request || !request->reading) return 0;
    request->arrived += part.size;
    if (request->arrived > MAX_DISCARDED_BYTES) return -1;
    if (request->is_chunked) {
        sc_chunked_read(&request->chunked, part, request->body);
        request->reading = request->chunked.state < SC_CHUNK_DONE;
    } else {
        if (request->body) sc_buffer_append(request->body, part.data, part.size);
        request->reading = request->arrived < request->length;
    }
    if (!request->body) {
        start_writing(request);
    } else if (request->body->size > request->max_size) {
        refuse_size(request);
    } else if (request->chunked.state == SC_CHUNK_BROKEN) {
        sc_request_refuse(request, 400, NULL, "the body's chunks are malformed");
    } else if (!request->reading) {
        deliver_body(request);
    }
    guard_input(link);
    return 0;
}

/* ---- Heads. */

static sc_method method_of(int method) {
    switch (method) {
    case LWSHUMETH_GET:
    case LWSHUMETH_HEAD: return SC_GET;
    case LWSHUMETH_POST: return SC_POST;
    case LWSHUMETH_PUT: return SC_PUT;
    case LWSHUMETH_DELETE: return SC_DELETE;
    default: return SC_OTHER_METHOD;
    }
}

/* False if the length is not a number. */
static bool read_framing(sc_request *request, int method) {
    const sc_socket *link = request->link;
    char *length = sc_socket_header(link, WSI_TOKEN_HTTP_CONTENT_LENGTH);
    bool valid = !length || length[strspn(length, "0123456789 ")] == '\0';
    /* Without a length libwebsockets takes all that follows one of these for its body, so no request can follow. */
    bool endless = !length && (method == LWSHUMETH_POST || method == LWSHUMETH_PUT || method == LWSHUMETH_PATCH);
    request->length = length && valid ? strtoull(length, NULL, 10) : 0;
    request->is_chunked = endless && sc_socket_header_has(link, WSI_TOKEN_HTTP_TRANSFER_ENCODING, "chunked");
    request->reading = request->length || request->is_chunked;
    request->expects_continue = sc_socket_header_has(link, WSI_TOKEN_HTTP_EXPECT, "100-continue");
    request->keep_alive = valid && !endless && !sc_socket_header_has(link, WSI_TOKEN_CONNECTION, "close");
    free(length);
    return valid;
}

static char *or_empty(char *text) { return text ? text : sc_copy_text(""); }

static void route(sc_request *request, int method, size_t path_size) {
    sc_socket *link = request->link;
    sc_net *net = link->net;
    char *host = sc_socket_header(link, WSI_TOKEN_HOST), *origin = sc_socket_header(link, WSI_TOKEN_ORIGIN);
    if (origin && !strpbrk(origin, "\r\n") && sc_origins_accept_origin(&net->origins, origin, host))
        request->shared_with = sc_copy_text(origin);
    sc_error err;
    if (!read_framing(request, method)) {
        sc_request_refuse(request, 400, NULL, "Content-Length is not a number");
    } else if (strlen(request->path) != path_size) { /* libwebsockets cuts the path there */
        sc_request_refuse(request, 400, NULL, "in a path, write & as %%26 and ; as %%3B");
    } else if (!sc_socket_check_host(link, host, &err)) {
        sc_request_refuse(request, 403, NULL, "%s", err.message);
    } else if (method == LWSHUMETH_OPTIONS && request->shared_with) {
        sc_request_respond(
            request, &(sc_response){204, .headers = "Access-Control-Allow-Methods: GET, POST, PUT, DELETE\r\n"
                                                    "Access-Control-Allow-Headers: Authorization, Content-Type\r\n"
                                                    "Access-Control-Max-Age: 600\r\n"});
    } else if (strcmp(request->path, "/ws") == 0) {
        sc_request_refuse(request, 426, "Upgrade: websocket\r\n",
                          "this is a WebSocket; a proxy must pass on the Upgrade and Connection headers");
    } else if (net->on_request) {
        net->on_request(net->request_context, request);
    } else {
        sc_request_refuse(request, 503, NULL, "the server is not taking requests");
    }
    free(host);
    free(origin);
}

static int on_head(sc_socket *link) {
    if (link->request || link->state == SC_SOCKET_GONE) return -1;
    char *path = "";
    int path_size = 0, method = lws_http_get_uri_and_method(link->wsi, &path, &path_size);
    sc_request *request = SC_NEW(sc_request);
    *request = (sc_request){.link = link,
                            .path = sc_copy(path, (size_t)path_size),
                            .query = or_empty(sc_socket_header(link, WSI_TOKEN_HTTP_URI_ARGS)),
                            .authorization = or_empty(sc_socket_header(link, WSI_TOKEN_HTTP_AUTHORIZATION)),
                            .headers_only = method == LWSHUMETH_HEAD,
                            .owed = true};
    request->head = (sc_request_head){method_of(method), request->path, request->query, request->authorization,
                                      sc_socket_header_has(link, WSI_TOKEN_HTTP_ACCEPT_ENCODING, "gzip")};
    link->request = request;
    link->state = SC_SOCKET_HTTP;
    link->net->counts.requests++;
    sc_socket_allow(link, PATIENCE_SECONDS);
    route(request, method, (size_t)path_size);
    guard_input(link);
    return 0;
}

int sc_http_callback(struct lws *wsi, enum lws_callback_reasons reason, void *user, void *in, size_t size) {
    (void)user;
    switch (reason) {
    case LWS_CALLBACK_HTTP:
    case LWS_CALLBACK_HTTP_BODY:
    case LWS_CALLBACK_HTTP_WRITEABLE:
    case LWS_CALLBACK_HTTP_CONFIRM_UPGRADE:
    case LWS_CALLBACK_CLOSED_HTTP:
    case LWS_CALLBACK_WSI_DESTROY: break;
    case LWS_CALLBACK_RAW_ADOPT:                             /* what it makes of CONNECT */
    case LWS_CALLBACK_FILTER_PROTOCOL_CONNECTION: return -1; /* this protocol is no WebSocket's */
    default: return 0;                                       /* some of these come with a stand-in for a `wsi` */
    }
    sc_socket *link = lws_get_opaque_user_data(wsi);
    if (!link) return 0;
    switch (reason) {
    case LWS_CALLBACK_HTTP: return on_head(link);
    case LWS_CALLBACK_HTTP_BODY: return on_body(link, (sc_bytes){in, size});
    case LWS_CALLBACK_HTTP_WRITEABLE: return on_writable(link);
    case LWS_CALLBACK_HTTP_CONFIRM_UPGRADE: return sc_socket_upgrade(link, in);
    case LWS_CALLBACK_CLOSED_HTTP: sc_request_orphan(link); return 0;
    default:
        lws_set_opaque_user_data(wsi, NULL);
        sc_socket_destroy(link);
        return 0;
    }
}
