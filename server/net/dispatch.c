/* Checks a request whose head has arrived, and then opens a WebSocket or calls the request handler. */
#include "server/net/http.h"

#include <openssl/evp.h>
#include <openssl/sha.h>
#include <string.h>

/* RFC 6455 has the server hash the client's key with this constant. */
#define WEBSOCKET_GUID "258EAFA5-E914-47DA-95CA-C5AB0DC85B11"

/* Returns the first of our subprotocols in a comma-separated list, or NULL. */
static const char *choose_subprotocol(const char *list) {
    static const char *const ours[] = {SC_SUBPROTOCOL, SC_SUBPROTOCOL_JSON};
    for (size_t size; list && *(list += strspn(list, ", \t")); list += size) {
        size = strcspn(list, ", \t");
        for (size_t i = 0; i < SC_COUNT(ours); i++)
            if (size == strlen(ours[i]) && memcmp(list, ours[i], size) == 0) return ours[i];
    }
    return NULL;
}

static void write_handshake(sc_socket *socket, const char *key, const char *subprotocol) {
    char *salted = sc_format("%.*s" WEBSOCKET_GUID, (int)strcspn(key, " \t"), key);
    uint8_t digest[SHA_DIGEST_LENGTH], accept[2 * SHA_DIGEST_LENGTH];
    EVP_EncodeBlock(accept, SHA1((const uint8_t *)salted, strlen(salted), digest), sizeof digest);
    char *head = sc_format("HTTP/1.1 101 Switching Protocols\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
                           "Sec-WebSocket-Accept: %s\r\nSec-WebSocket-Protocol: %s\r\n\r\n",
                           accept, subprotocol);
    sc_socket_write(socket, (const uint8_t *)head, strlen(head));
    free(head);
    free(salted);
}

static void upgrade_to_websocket(sc_request *request) {
    sc_socket *socket = request->socket;
    const char *origin = sc_request_header(request, "Origin"), *key = sc_request_header(request, "Sec-WebSocket-Key");
    const char *subprotocol = choose_subprotocol(sc_request_header(request, "Sec-WebSocket-Protocol"));
    sc_error err;
    request->keep_alive = false;
    if (request->parser.method != HTTP_GET || request->reading || strcmp(request->path, "/ws") != 0) {
        sc_request_refuse(request, 404, NULL, "the WebSocket is at /ws; a proxy must take its own prefix off the path");
    } else if (origin && !request->cors_origin) {
        sc_error_set(&err, "pages from '%.200s' may not connect; see --public-url and --allow-origin", origin);
        sc_net_refuse(socket->net, SC_NET_REFUSED_ORIGIN, "refused a WebSocket: %s", err.message);
        sc_request_refuse(request, 403, NULL, "%s", err.message);
    } else if (!subprotocol) {
        sc_error_set(&err, "ask for the subprotocol " SC_SUBPROTOCOL " or " SC_SUBPROTOCOL_JSON);
        sc_net_refuse(socket->net, SC_NET_REFUSED_SUBPROTOCOL, "refused a WebSocket: it must %s", err.message);
        sc_request_refuse(request, 400, NULL, "%s", err.message);
    } else if (!key || !sc_request_header_has(request, "Sec-WebSocket-Version", "13")) {
        sc_request_refuse(request, 426, "Sec-WebSocket-Version: 13\r\n",
                          "a WebSocket needs Sec-WebSocket-Key and Sec-WebSocket-Version: 13");
    } else {
        sc_request_release(request);
        write_handshake(socket, key, subprotocol);
        if (socket->state != SC_SOCKET_CLOSED) sc_websocket_open(socket, strcmp(subprotocol, SC_SUBPROTOCOL_JSON) == 0);
    }
}

static sc_method method_of(unsigned method) {
    switch (method) {
    case HTTP_GET:
    case HTTP_HEAD: return SC_GET;
    case HTTP_POST: return SC_POST;
    case HTTP_PUT: return SC_PUT;
    case HTTP_DELETE: return SC_DELETE;
    default: return SC_OTHER_METHOD;
    }
}

static const char *or_empty(const char *text) { return text ? text : ""; }

static void call_handler(sc_request *request) {
    sc_net *net = request->socket->net;
    net->counts.requests++;
    request->head = (sc_request_head){method_of(request->parser.method), request->path, or_empty(request->query),
                                      or_empty(sc_request_header(request, "Authorization")),
                                      sc_request_header_has(request, "Accept-Encoding", "gzip")};
    if (request->parser.method == HTTP_OPTIONS && request->cors_origin)
        sc_request_respond(
            request, &(sc_response){204, .headers = "Access-Control-Allow-Methods: GET, POST, PUT, DELETE\r\n"
                                                    "Access-Control-Allow-Headers: Authorization, Content-Type\r\n"
                                                    "Access-Control-Max-Age: 600\r\n"});
    else if (strcmp(request->path, "/ws") == 0)
        sc_request_refuse(request, 426, "Upgrade: websocket\r\n",
                          "this is a WebSocket; a proxy must pass on the Upgrade and Connection headers");
    else if (net->on_request)
        net->on_request(net->request_context, request);
    else
        sc_request_refuse(request, 503, NULL, "the server is not taking requests");
}

static void refuse_host(sc_request *request, const char *host) {
    sc_error err;
    sc_error_set(&err, "the Host '%.200s' is not this machine; behind a proxy, give the server --public-url", host);
    sc_net_refuse(request->socket->net, SC_NET_REFUSED_HOST, "refused a request: %s", err.message);
    sc_request_refuse(request, 403, NULL, "%s", err.message);
}

bool sc_http_dispatch(sc_request *request) {
    sc_socket *socket = request->socket;
    const sc_origins *origins = &socket->net->origins;
    if (request->parser.method == HTTP_CONNECT) {
        sc_socket_drop(socket);
        return false;
    }
    socket->state = SC_SOCKET_HTTP;
    sc_socket_set_timeout(socket, SC_PROGRESS_SECONDS);
    sc_socket_set_evictable(socket, true);
    request->held_by_handler = true;
    request->headers_only = request->parser.method == HTTP_HEAD;
    request->expects_continue = sc_request_header_has(request, "Expect", "100-continue");
    const char *host = sc_request_header(request, "Host"), *origin = sc_request_header(request, "Origin");
    const char *upgrade = or_empty(sc_request_header(request, "Upgrade"));
    if (origin && sc_origins_accept_origin(origins, origin, host)) request->cors_origin = origin;

    if (!sc_origins_accept_host(origins, host))
        refuse_host(request, host);
    else if (!sc_target_decode(request, (const char *)request->head_text->data))
        sc_request_refuse(request, 400, NULL, "the path must be UTF-8 text, without %%00");
    else if (strcasestr(upgrade, "websocket"))
        upgrade_to_websocket(request);
    else if (*upgrade && !strcasestr(upgrade, "h2c")) /* Java's client offers HTTP/2, and does without. */
        sc_request_refuse(request, 403, NULL, "the only upgrade is to a WebSocket");
    else
        call_handler(request);
    return socket->state == SC_SOCKET_WEBSOCKET;
}
