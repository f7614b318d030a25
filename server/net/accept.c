/* The lifetime of sockets: accepting them, enforcing their deadlines, and freeing them. */
#include "server/net/http.h"

#include <errno.h>
#include <unistd.h>
#include <utlist.h>

#include "shared/clock.h"

enum { ACCEPTS_AT_ONCE = 32 };

static void adopt(sc_net *net, int descriptor) {
    struct lws *wsi = lws_adopt_socket_vhost(net->vhost, descriptor);
    if (!wsi) return; /* libwebsockets has closed the descriptor. */
    sc_socket *socket = SC_NEW(sc_socket);
    *socket = (sc_socket){.net = net, .wsi = wsi};
    sc_socket_set_timeout(socket, SC_HANDSHAKE_SECONDS);
    lws_set_opaque_user_data(wsi, socket);
    DL_APPEND(net->sockets, socket);
    net->counts.sockets++;
}

static void refuse_for_descriptors(sc_net *net) {
    sc_net_refuse(net, SC_NET_REFUSED_DESCRIPTORS,
                  "refusing connections: %zu are open, and the limit on open files allows no more",
                  (size_t)net->counts.sockets);
}

static void on_pending_connections(void *context) {
    sc_net *net = context;
    for (int i = 0; i < ACCEPTS_AT_ONCE; i++) {
        int descriptor = sc_listener_accept(&net->listener);
        if (descriptor < 0) {
            if (errno != EMFILE && errno != ENFILE && errno != ENOBUFS && errno != ENOMEM) return;
            /* The connection stays queued and the listener stays readable, so accepting pauses until the next second.
             */
            refuse_for_descriptors(net);
            sc_watch_cancel(net->accepting);
            net->accepting = NULL;
            return;
        }
        if (net->counts.sockets + net->input_watches < net->max_sockets) {
            adopt(net, descriptor);
        } else {
            refuse_for_descriptors(net);
            close(descriptor);
        }
    }
}

void sc_accept_start(sc_net *net) {
    if (!net->accepting && net->listener.descriptor >= 0)
        net->accepting = sc_loop_watch(net->loop, net->listener.descriptor, on_pending_connections, net);
}

static void check_socket(sc_socket *socket, int64_t now_us) {
    if (socket->state == SC_SOCKET_CLOSED) sc_socket_drop(socket);
    if (socket->state == SC_SOCKET_CLOSED || !socket->deadline_us) return;
    if (now_us < socket->deadline_us) {
        sc_websocket_check(socket, now_us);
        return;
    }
    uint64_t *refusals = socket->net->counts.refusals;
    if (socket->state == SC_SOCKET_HANDSHAKE) refusals[SC_NET_REFUSED_HANDSHAKE]++;
    if (socket->request && socket->outbox.bytes) refusals[SC_NET_REFUSED_SLOW_READER]++;
    sc_socket_drop(socket);
}

void sc_accept_check_deadlines(sc_net *net) {
    int64_t now_us = sc_clock_monotonic_us();
    sc_socket *socket;
    DL_FOREACH(net->sockets, socket) check_socket(socket, now_us);
}

void sc_socket_destroy(sc_socket *socket) {
    sc_net *net = socket->net;
    socket->state = SC_SOCKET_CLOSED;
    sc_request_detach(socket);
    sc_websocket_finish(socket);
    sc_outbox_finish(&socket->outbox);
    DL_DELETE(net->sockets, socket);
    net->counts.sockets--;
    free(socket);
}
