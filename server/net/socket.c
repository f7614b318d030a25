/* The operations on a socket that HTTP and WebSockets have in common. */
#include "server/net/private.h"

#include <string.h>

#include "shared/clock.h"

void sc_socket_drop(sc_socket *socket) {
    socket->state = SC_SOCKET_CLOSED;
    sc_outbox_finish(&socket->outbox);
    sc_lws_close_soon(socket->wsi);
}

void sc_socket_set_timeout(sc_socket *socket, int seconds) {
    socket->deadline_us = sc_clock_monotonic_us() + seconds * INT64_C(1000000);
}

char *sc_socket_header(const sc_socket *socket, enum lws_token_indexes token) {
    int size = lws_hdr_total_length(socket->wsi, token);
    if (size <= 0) return NULL;
    char *text = sc_alloc((size_t)size + 2, 1);
    lws_hdr_copy(socket->wsi, text, size + 2, token);
    return text;
}

bool sc_socket_header_has(const sc_socket *socket, enum lws_token_indexes token, const char *word) {
    char *text = sc_socket_header(socket, token);
    bool found = text && strcasestr(text, word);
    free(text);
    return found;
}

bool sc_socket_check_host(sc_socket *socket, const char *host, sc_error *err) {
    if (sc_origins_accept_host(&socket->net->origins, host)) return true;
    sc_error_set(err, "the Host '%.200s' is not this machine; behind a proxy, give the server --public-url", host);
    sc_net_refuse(socket->net, SC_NET_REFUSED_HOST, "refused a request: %s", err->message);
    return false;
}
