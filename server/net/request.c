/* Reads the head of an HTTP request, checks it, and hands the request to its handler. */
#include "server/net/http.h"

#include <assert.h>
#include <string.h>

void sc_request_destroy(sc_request *request) {
    assert(!request->socket && !request->held_by_handler);
    free(request->path);
    free(request->query);
    free(request->authorization);
    free(request->cors_origin);
    sc_buffer_release(request->body);
    free(request);
}

void sc_request_detach(sc_socket *socket) {
    sc_request *request = socket->request;
    if (!request) return;
    socket->request = NULL;
    request->socket = NULL;
    if (sc_lws_input_watch_stop(&request->input)) socket->net->input_watches--;
    if (!request->held_by_handler) sc_request_destroy(request);
}

const sc_request_head *sc_request_about(const sc_request *request) { return &request->head; }
bool sc_request_connected(const sc_request *request) {
    return request->socket && request->socket->state != SC_SOCKET_CLOSED;
}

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

/* Reads the headers that say how the body is sent. Returns false if Content-Length is not a number. */
static bool read_framing(sc_request *request, int method) {
    const sc_socket *socket = request->socket;
    char *length = sc_socket_header(socket, WSI_TOKEN_HTTP_CONTENT_LENGTH);
    bool valid = !length || length[strspn(length, "0123456789 ")] == '\0';
    bool unbounded = sc_lws_body_is_unbounded(socket->wsi, method);
    request->length = length && valid ? strtoull(length, NULL, 10) : 0;
    request->is_chunked = unbounded && sc_socket_header_has(socket, WSI_TOKEN_HTTP_TRANSFER_ENCODING, "chunked");
    request->reading = request->length || request->is_chunked;
    request->expects_continue = sc_socket_header_has(socket, WSI_TOKEN_HTTP_EXPECT, "100-continue");
    request->keep_alive = valid && !unbounded && !sc_socket_header_has(socket, WSI_TOKEN_CONNECTION, "close");
    free(length);
    return valid;
}

static char *or_empty(char *text) { return text ? text : sc_copy_text(""); }

static void route(sc_request *request, int method, size_t path_size) {
    sc_socket *socket = request->socket;
    sc_net *net = socket->net;
    char *host = sc_socket_header(socket, WSI_TOKEN_HOST), *origin = sc_socket_header(socket, WSI_TOKEN_ORIGIN);
    if (origin && !strpbrk(origin, "\r\n") && sc_origins_accept_origin(&net->origins, origin, host))
        request->cors_origin = sc_copy_text(origin);
    sc_error err;
    if (!read_framing(request, method)) {
        sc_request_refuse(request, 400, NULL, "Content-Length is not a number");
    } else if (strlen(request->path) != path_size) { /* libwebsockets cuts a path at & or ;. */
        sc_request_refuse(request, 400, NULL, "in a path, write & as %%26 and ; as %%3B");
    } else if (!sc_socket_check_host(socket, host, &err)) {
        sc_request_refuse(request, 403, NULL, "%s", err.message);
    } else if (method == LWSHUMETH_OPTIONS && request->cors_origin) {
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

int sc_http_on_head(sc_socket *socket) {
    if (socket->request || socket->state == SC_SOCKET_CLOSED) return -1;
    char *path = "";
    int path_size = 0, method = lws_http_get_uri_and_method(socket->wsi, &path, &path_size);
    sc_request *request = SC_NEW(sc_request);
    *request = (sc_request){.socket = socket,
                            .path = sc_copy(path, (size_t)path_size),
                            .query = or_empty(sc_socket_header(socket, WSI_TOKEN_HTTP_URI_ARGS)),
                            .authorization = or_empty(sc_socket_header(socket, WSI_TOKEN_HTTP_AUTHORIZATION)),
                            .headers_only = method == LWSHUMETH_HEAD,
                            .held_by_handler = true};
    request->head = (sc_request_head){method_of(method), request->path, request->query, request->authorization,
                                      sc_socket_header_has(socket, WSI_TOKEN_HTTP_ACCEPT_ENCODING, "gzip")};
    socket->request = request;
    socket->state = SC_SOCKET_HTTP;
    socket->net->counts.requests++;
    sc_socket_set_timeout(socket, SC_PROGRESS_SECONDS);
    route(request, method, (size_t)path_size);
    sc_response_watch_input(socket);
    return 0;
}
