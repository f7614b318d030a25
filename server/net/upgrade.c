/* Checks a WebSocket handshake before libwebsockets accepts it, while a refusal can still have a status and a reason.
 */
#include "server/net/http.h"

#include <string.h>

/* Returns the HTTP status with which to refuse the handshake, or 0 to accept it. */
static int check_upgrade(sc_socket *socket, const char *host, const char *origin, sc_error *err) {
    char *path = "";
    int path_size = 0;
    if (lws_http_get_uri_and_method(socket->wsi, &path, &path_size) != LWSHUMETH_GET) path_size = 0;
    if (!sc_socket_check_host(socket, host, err)) return 403;
    if (path_size != 3 || memcmp(path, "/ws", 3) != 0) {
        sc_error_set(err, "the WebSocket is at /ws; a proxy must take its own prefix off the path");
        return 404;
    }
    if (!sc_origins_accept_origin(&socket->net->origins, origin, host)) {
        sc_error_set(err, "pages from '%.200s' may not connect; see --public-url and --allow-origin", origin);
        sc_net_refuse(socket->net, SC_NET_REFUSED_ORIGIN, "refused a WebSocket: %s", err->message);
        return 403;
    }
    if (!sc_socket_header_has(socket, WSI_TOKEN_PROTOCOL, SC_SUBPROTOCOL)) {
        sc_error_set(err, "ask for the subprotocol " SC_SUBPROTOCOL " or " SC_SUBPROTOCOL_JSON);
        sc_net_refuse(socket->net, SC_NET_REFUSED_SUBPROTOCOL, "refused a WebSocket: it must %s", err->message);
        return 400;
    }
    return 0;
}

int sc_socket_upgrade(sc_socket *socket, char *protocol_name) {
    if (sc_socket_header_has(socket, WSI_TOKEN_UPGRADE, "h2c")) {
        sc_lws_decline_upgrade(protocol_name);
        return 0;
    }
    /* libwebsockets has already refused any other protocol, and has freed `protocol_name`. */
    if (!sc_socket_header_has(socket, WSI_TOKEN_UPGRADE, "websocket")) return -1;
    char *host = sc_socket_header(socket, WSI_TOKEN_HOST), *origin = sc_socket_header(socket, WSI_TOKEN_ORIGIN);
    sc_error err;
    int status = check_upgrade(socket, host, origin, &err);
    free(host);
    free(origin);
    if (!status) return 0;
    socket->state = SC_SOCKET_HTTP;
    sc_buffer *body = sc_response_error(err.message);
    sc_buffer *answer = sc_response_head(&(sc_response){status, .media_type = "application/json"}, false);
    sc_buffer_printf(answer, "Content-Length: %zu\r\n\r\n", body->size);
    sc_buffer_append(answer, body->data, body->size);
    sc_lws_write(socket->wsi, answer->data, answer->size, LWS_WRITE_HTTP);
    sc_buffer_release(answer);
    sc_buffer_release(body);
    return -1;
}
