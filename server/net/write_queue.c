/* The gateway's end of sc_port: connections with something queued wait in one line, and are written to in turn.
 *
 * A write costs microseconds whatever its size, so a crowd can need more than a tick for one round. Then the tick goes
 * ahead on time, and whoever is still waiting keeps its place and gets both frames in one write. */
#include "server/net/private.h"

#include <string.h>

#include "shared/clock.h"

enum {
    FLUSH_US = 3000, /* of writing that a flush does itself, however late the ticks are */
    SLICE_US = 1000, /* of writing between two looks at what has arrived */
};

static sc_socket *find(const sc_net *net, sc_connection_id id) {
    uint32_t index = (uint32_t)id;
    sc_socket *link = index < net->slots.count ? net->slots.items[index].link : NULL;
    return link && link->id == id ? link : NULL;
}

static size_t waiting(const sc_net *net) { return net->turns.count - net->first_turn; }

static void write_now(sc_socket *link) {
    if (link->state == SC_SOCKET_WEBSOCKET && !link->blocked && !sc_websocket_write(link)) sc_socket_drop(link);
}

static void write_until(sc_net *net, int64_t end_us) {
    do {
        sc_socket *link = find(net, net->turns.items[net->first_turn++]);
        if (!link) continue;
        link->listed = false;
        write_now(link);
    } while (waiting(net) && sc_clock_monotonic_us() < end_us);
    if (net->first_turn < waiting(net)) return;
    memmove(net->turns.items, net->turns.items + net->first_turn, waiting(net) * sizeof(sc_connection_id));
    net->turns.count = waiting(net);
    net->first_turn = 0;
}

bool sc_net_serve(sc_net *net, int64_t deadline_us) {
    for (int64_t now_us; waiting(net) && (now_us = sc_clock_monotonic_us()) < deadline_us;) {
        write_until(net, SC_MIN(now_us + SLICE_US, deadline_us));
        if (sc_loop_glance(net->loop)) return false;
    }
    net->counts.deferred_writes += waiting(net);
    return sc_loop_run(net->loop, deadline_us);
}

/* ---- The port. */

static void port_send(void *context, sc_connection_id id, sc_buffer *buffer) {
    sc_net *net = context;
    sc_socket *link = find(net, id);
    if (!link || link->state != SC_SOCKET_WEBSOCKET) return;
    sc_outbox_push(&link->outbox, buffer);
    if (link->listed || link->blocked) return;
    link->listed = true;
    SC_PUSH(net->turns, id);
}

static void port_flush(void *context) {
    if (waiting(context)) write_until(context, sc_clock_monotonic_us() + FLUSH_US);
}

/* It keeps its place in the line too, for whatever it is sent next. */
static void port_hurry(void *context, sc_connection_id id) {
    sc_socket *link = find(context, id);
    if (link) write_now(link);
}

static size_t port_backlog(void *context, sc_connection_id id) {
    const sc_socket *link = find(context, id);
    return link && link->blocked ? link->outbox.bytes + link->unwritten : 0;
}

static void port_close(void *context, sc_connection_id id, uint16_t code, const char *reason) {
    sc_socket *link = find(context, id);
    if (link) sc_websocket_close(link, code, reason ? reason : "");
}

sc_port sc_net_port(sc_net *net) { return (sc_port){net, port_send, port_flush, port_hurry, port_backlog, port_close}; }
