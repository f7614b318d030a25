/* The lifetime of sockets: accepting them, passing on their events, enforcing their deadlines, and freeing them. */
#include "server/net/http.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>
#include <utlist.h>

#include "shared/clock.h"

enum {
    ACCEPTS_AT_ONCE = 32,
    LATE_HTTP_INPUT_US = 2000, /* Once the tick is due, HTTP input and TLS handshakes get only this long. */
    CHECK_PERIOD_US = 1000000,
};

static void read_input(sc_socket *socket) {
    bool ended;
    sc_bytes input = sc_socket_read(socket, &ended);
    bool is_http = socket->state <= SC_SOCKET_HTTP;
    if (ended && is_http)
        sc_http_input_ended(socket);
    else if (ended)
        sc_socket_drop(socket);
    else if (input.size && is_http)
        sc_http_read(socket, input);
    else if (input.size && socket->state == SC_SOCKET_WEBSOCKET)
        sc_websocket_read(socket, input);
}

/* Input that is put off stays readable, and so is reported again after the tick. */
static void read_http_input_in_time(sc_socket *socket) {
    sc_net *net = socket->net;
    if (net->http_input_us > LATE_HTTP_INPUT_US) return;
    int64_t start_us = sc_clock_monotonic_us();
    read_input(socket);
    if (start_us > net->deadline_us) net->http_input_us += sc_clock_monotonic_us() - start_us;
}

static void on_socket_event(void *context, bool readable, bool writable) {
    sc_socket *socket = context;
    if (writable && sc_socket_resume_writing(socket)) {
        if (socket->state == SC_SOCKET_HANDSHAKE) readable = true; /* A read continues the TLS handshake. */
        if (socket->state == SC_SOCKET_HTTP && socket->request) sc_response_schedule(socket->request);
        if (socket->id) sc_write_queue_add(socket);
    }
    if (!readable || socket->input_paused || socket->state == SC_SOCKET_CLOSED) return;
    if (socket->state <= SC_SOCKET_HTTP)
        read_http_input_in_time(socket);
    else
        read_input(socket);
}

static bool start_tls(sc_socket *socket) {
    socket->tls = SSL_new(socket->net->tls);
    if (!socket->tls || !SSL_set_fd(socket->tls, socket->descriptor)) return false;
    SSL_set_accept_state(socket->tls);
    return true;
}

static void add_socket(sc_net *net, int descriptor, const char *peer) {
    sc_socket *socket = SC_NEW(sc_socket);
    *socket = (sc_socket){.net = net, .descriptor = descriptor};
    snprintf(socket->peer, sizeof socket->peer, "%s", peer);
    DL_APPEND(net->sockets, socket);
    net->descriptors++;
    net->counts.sockets++;
    sc_socket_set_timeout(socket, SC_HANDSHAKE_SECONDS);
    sc_socket_set_evictable(socket, true);
    socket->watch = sc_loop_watch_socket(net->loop, descriptor, on_socket_event, socket);
    if (!socket->watch || (net->tls && !start_tls(socket))) sc_socket_drop(socket);
    sc_socket_enforce_limit(net);
}

static void on_pending_connections(void *context) {
    sc_net *net = context;
    for (int i = 0; i < ACCEPTS_AT_ONCE; i++) {
        char peer[INET6_ADDRSTRLEN];
        int descriptor = sc_listener_accept(&net->listener, peer);
        if (descriptor >= 0) {
            add_socket(net, descriptor, peer);
            continue;
        }
        if (errno != EMFILE && errno != ENFILE && errno != ENOBUFS && errno != ENOMEM) return;
        sc_net_refuse(net, SC_NET_REFUSED_DESCRIPTORS, "refusing connections: %s", strerror(errno));
        /* The connection stays queued and the listener stays readable, so accepting pauses until the next second. */
        sc_watch_cancel(net->accepting);
        net->accepting = NULL;
        return;
    }
}

void sc_accept_start(sc_net *net) {
    if (!net->accepting && net->listener.descriptor >= 0)
        net->accepting = sc_loop_watch(net->loop, net->listener.descriptor, on_pending_connections, net);
}

static void check_deadline(sc_socket *socket, int64_t now_us) {
    if (now_us < socket->deadline_us) {
        sc_websocket_check(socket, now_us);
        return;
    }
    uint64_t *refusals = socket->net->counts.refusals;
    if (socket->state == SC_SOCKET_HANDSHAKE) refusals[SC_NET_REFUSED_HANDSHAKE]++;
    if (socket->request && socket->awaits_writable) refusals[SC_NET_REFUSED_SLOW_READER]++;
    sc_socket_drop(socket);
}

void sc_accept_check_deadlines(sc_net *net) {
    int64_t now_us = sc_clock_monotonic_us(), late_us = now_us - net->checked_us - CHECK_PERIOD_US;
    net->checked_us = now_us;
    /* A check that is very late means that the server was stalled, and that time is not charged to the peers. */
    int64_t stall_us = late_us > CHECK_PERIOD_US / 2 ? late_us : 0;
    sc_socket *socket, *next;
    DL_FOREACH_SAFE(net->sockets, socket, next) {
        if (!socket->deadline_us) continue;
        socket->deadline_us += stall_us;
        check_deadline(socket, now_us);
    }
}

void sc_accept_free_closed(sc_net *net) {
    for (sc_socket *socket; (socket = net->closed);) {
        DL_DELETE(net->closed, socket);
        sc_request_detach(socket);
        sc_websocket_finish(socket);
        sc_websocket_reader_destroy(socket->reader);
        sc_outbox_finish(&socket->outbox);
        sc_buffer_release(socket->unsent);
        sc_buffer_release(socket->pipelined);
        sc_buffer_release(socket->close_frame);
        SSL_free(socket->tls);
        free(socket);
    }
}
