/* Implements sc_port. Connections with output wait in a queue, and are written to in order, screens first.
 *
 * A write costs microseconds whatever its size, so many connections can need more than a tick for one pass. Then the
 * tick runs on time, and a connection that is still queued keeps its place and gets both frames in one write. */
#include "server/net/private.h"

#include <string.h>

#include "shared/clock.h"

enum {
    FLUSH_US = 3000,   /* A flush writes for this long, even if ticks are late. */
    SCREENS_US = 8000, /* Screens may take this much longer, which is enough for about a thousand. */
};

static sc_socket *find(const sc_net *net, sc_connection_id id) {
    uint32_t index = (uint32_t)id;
    sc_socket *socket = index < net->slots.count ? net->slots.items[index].socket : NULL;
    return socket && socket->id == id ? socket : NULL;
}

static size_t length(const sc_write_queue *queue) { return queue->ids.count - queue->head; }

size_t sc_write_queue_length(const sc_net *net) { return length(&net->screen_queue) + length(&net->crowd_queue); }

void sc_write_queue_add(sc_socket *socket) {
    if (socket->queued || socket->awaits_writable) return;
    socket->queued = true;
    sc_write_queue *queue = socket->is_screen ? &socket->net->screen_queue : &socket->net->crowd_queue;
    SC_PUSH(queue->ids, socket->id);
}

static void write_until(sc_net *net, sc_write_queue *queue, int64_t end_us) {
    if (!length(queue)) return;
    do {
        sc_socket *socket = find(net, queue->ids.items[queue->head++]);
        if (!socket) continue;
        socket->queued = false;
        sc_websocket_write(socket);
    } while (length(queue) && sc_clock_monotonic_us() < end_us);
    if (queue->head < length(queue)) return;
    memmove(queue->ids.items, queue->ids.items + queue->head, length(queue) * sizeof(sc_connection_id));
    queue->ids.count = length(queue);
    queue->head = 0;
}

void sc_write_queue_run(sc_net *net, int64_t end_us) {
    write_until(net, &net->screen_queue, end_us + SCREENS_US);
    write_until(net, &net->crowd_queue, end_us);
}

/* ---- The port. */

static void port_send(void *context, sc_connection_id id, sc_buffer *buffer) {
    sc_socket *socket = find(context, id);
    if (!socket || socket->state != SC_SOCKET_WEBSOCKET) return;
    sc_outbox_push(&socket->outbox, buffer);
    sc_write_queue_add(socket);
}

static void port_flush(void *context) { sc_write_queue_run(context, sc_clock_monotonic_us() + FLUSH_US); }

/* The connection also keeps its place in the queue, for whatever it is sent next. */
static void port_flush_now(void *context, sc_connection_id id) {
    sc_socket *socket = find(context, id);
    if (socket) sc_websocket_write(socket);
}

static size_t port_backlog(void *context, sc_connection_id id) {
    const sc_socket *socket = find(context, id);
    return socket && socket->backlogged ? socket->outbox.bytes + (socket->unsent ? socket->unsent->size : 0) : 0;
}

static void port_close(void *context, sc_connection_id id, uint16_t code, const char *reason) {
    sc_socket *socket = find(context, id);
    if (!socket) return;
    sc_websocket_close(socket, code, reason ? reason : "");
    sc_write_queue_add(socket);
}

static void port_admit(void *context, sc_connection_id id, bool is_screen) {
    sc_socket *socket = find(context, id);
    if (!socket || socket->state != SC_SOCKET_WEBSOCKET) return;
    sc_socket_set_evictable(socket, false);
    if (is_screen == socket->is_screen) return;
    socket->is_screen = is_screen;
    /* The socket joins its new queue at once. An entry left in the old one only causes an early write. */
    socket->queued = false;
    sc_write_queue_add(socket);
}

sc_port sc_net_port(sc_net *net) {
    return (sc_port){net, port_send, port_flush, port_flush_now, port_backlog, port_close, port_admit};
}
