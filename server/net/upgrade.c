/* The checks before a WebSocket. Made here, a refusal can still have a status and a reason. */
#include "server/net/private.h"

#include <string.h>

/* The status to refuse it with, or 0. */
static int check_upgrade(sc_socket *link, const char *host, const char *origin, sc_error *err) {
    char *path = "";
    int path_size = 0;
    if (lws_http_get_uri_and_method(link->wsi, &path, &path_size) != LWSHUMETH_GET) path_size = 0;
    if (!sc_socket_check_host(link, host, err)) return 403;
    if (path_size != 3 || memcmp(path, "/ws", 3) != 0) {
        sc_error_set(err, "the WebSocket is at /ws; a proxy must take its own prefix off the path");
        return 404;
    }
    if (!sc_origins_accept_origin(&link->net->origins, origin, host)) {
        sc_error_set(err, "pages from '%.200s' may not connect; see --public-url and --allow-origin", origin);
        sc_net_refuse(link->net, SC_NET_REFUSED_ORIGIN, "refused a WebSocket: %s", err->message);
        return 403;
    }
    if (!sc_socket_header_has(link, WSI_TOKEN_PROTOCOL, SC_SUBPROTOCOL)) {
        sc_error_set(err, "ask for the subprotocol " SC_SUBPROTOCOL " or " SC_SUBPROTOCOL_JSON);
        sc_net_refuse(link->net, SC_NET_REFUSED_SUBPROTOCOL, "refused a WebSocket: it must %s", err->message);
        return 400;
    }
    return 0;
}

int sc_socket_upgrade(sc_socket *link, char *kind) {
    if (sc_socket_header_has(link, WSI_TOKEN_UPGRADE, "h2c")) {
        /* Java's client offers HTTP/2 this way. libwebsockets cannot be told to decline, but it reads the word again.
         */
        kind[0] = '-';
        return 0;
    }
    /* Any other kind has been answered already, and `kind` is freed. */
    if (!sc_socket_header_has(link, WSI_TOKEN_UPGRADE, "websocket")) return -1;
    char *host = sc_socket_header(link, WSI_TOKEN_HOST), *origin = sc_socket_header(link, WSI_TOKEN_ORIGIN);
    sc_error err;
    int status = check_upgrade(link, host, origin, &err);
    free(host);
    free(origin);
    if (!status) return 0;
    link->state = SC_SOCKET_HTTP;
    sc_buffer *body = sc_response_error(err.message);
    sc_buffer *answer = sc_response_head(&(sc_response){status, .media_type = "application/json"}, false);
    sc_buffer_printf(answer, "Content-Length: %zu\r\n\r\n", body->size);
    sc_buffer_append(answer, body->data, body->size);
    sc_socket_write(link, answer->data, answer->size, LWS_WRITE_HTTP);
    sc_buffer_release(answer);
    sc_buffer_release(body);
    return -1;
}
