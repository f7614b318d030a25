/* Implements sc_port. Connections with output wait in one queue, and are written to in order.
 *
 * A write costs microseconds whatever its size, so many connections can need more than a tick for one pass. Then the
 * tick runs on time, and a connection that is still queued keeps its place and gets both frames in one write. */
#include "server/net/private.h"

#include <string.h>

#include "shared/clock.h"

enum {
    FLUSH_US = 3000, /* A flush writes for at most this long, even if ticks are late. */
    SLICE_US = 1000, /* Input is polled after this much writing. */
};

static sc_socket *find(const sc_net *net, sc_connection_id id) {
    uint32_t index = (uint32_t)id;
    sc_socket *socket = index < net->slots.count ? net->slots.items[index].socket : NULL;
    return socket && socket->id == id ? socket : NULL;
}

static size_t waiting(const sc_net *net) { return net->write_queue.count - net->write_queue_head; }

static void write_now(sc_socket *socket) {
    if (socket->state == SC_SOCKET_WEBSOCKET && !socket->blocked && !sc_websocket_write(socket)) sc_socket_drop(socket);
}

static void write_until(sc_net *net, int64_t end_us) {
    do {
        sc_socket *socket = find(net, net->write_queue.items[net->write_queue_head++]);
        if (!socket) continue;
        socket->queued = false;
        write_now(socket);
    } while (waiting(net) && sc_clock_monotonic_us() < end_us);
    if (net->write_queue_head < waiting(net)) return;
    memmove(net->write_queue.items, net->write_queue.items + net->write_queue_head,
            waiting(net) * sizeof(sc_connection_id));
    net->write_queue.count = waiting(net);
    net->write_queue_head = 0;
}

bool sc_net_serve(sc_net *net, int64_t deadline_us) {
    for (int64_t now_us; waiting(net) && (now_us = sc_clock_monotonic_us()) < deadline_us;) {
        write_until(net, SC_MIN(now_us + SLICE_US, deadline_us));
        if (sc_loop_poll(net->loop)) return false;
    }
    net->counts.deferred_writes += waiting(net);
    return sc_loop_run(net->loop, deadline_us);
}

/* ---- The port. */

static void port_send(void *context, sc_connection_id id, sc_buffer *buffer) {
    sc_net *net = context;
    sc_socket *socket = find(net, id);
    if (!socket || socket->state != SC_SOCKET_WEBSOCKET) return;
    sc_outbox_push(&socket->outbox, buffer);
    if (socket->queued || socket->blocked) return;
    socket->queued = true;
    SC_PUSH(net->write_queue, id);
}

static void port_flush(void *context) {
    if (waiting(context)) write_until(context, sc_clock_monotonic_us() + FLUSH_US);
}

/* The connection also keeps its place in the queue, for whatever it is sent next. */
static void port_flush_now(void *context, sc_connection_id id) {
    sc_socket *socket = find(context, id);
    if (socket) write_now(socket);
}

static size_t port_backlog(void *context, sc_connection_id id) {
    const sc_socket *socket = find(context, id);
    return socket && socket->blocked ? socket->outbox.bytes + socket->unwritten : 0;
}

static void port_close(void *context, sc_connection_id id, uint16_t code, const char *reason) {
    sc_socket *socket = find(context, id);
    if (socket) sc_websocket_close(socket, code, reason ? reason : "");
}

sc_port sc_net_port(sc_net *net) {
    return (sc_port){net, port_send, port_flush, port_flush_now, port_backlog, port_close};
}
