#include "server/osc/tuio_port.h"

#include <stdio.h>
#include <string.h>

#include "server/osc/osc.h"
#include "server/osc/tuio.h"
#include "shared/memory.h"
#include "shared/rate_limited_log.h"

enum { MAX_TRACKERS = 16, LEAVE_US = 60 * 1000000, REBIND_US = 1000000 };
/* These are the default silences, for a tracker that repeats its state and for one that sends only changes. */
enum { REPEATING_STUCK_S = 3, QUIET_STUCK_S = 60 };

typedef struct {
    char name[sizeof(((sc_tuio_frame *)0)->source) + sizeof(sc_endpoint)];
    sc_client_id client;
    sc_tuio_cursors cursors;
    bool heard; /* A packet has come since the last tick. */
    int64_t heard_us;
} tracker;

typedef struct {
    sc_tuio_ports *owner;
    uint64_t id; /* Inputs name the port by this id, because a reload may close it while they wait. */
    sc_tuio_port_desc desc;
    sc_udp_port *socket;
    int64_t next_bind_us; /* This is 0 until a bind has failed. */
    SC_ARRAY(tracker) trackers;
} tuio_port;

struct sc_tuio_ports {
    sc_net *net;
    sc_input_queue *inputs;
    sc_clients *clients;
    SC_ARRAY(tuio_port *) ports;
    uint64_t last_id;
    sc_tuio_counts counts;
    int64_t next_malformed_log_us, next_flood_log_us;
};

/* ---- Trackers. These functions run the scene's callbacks, which may add a port but cannot remove one. */

static void drop_tracker(tuio_port *port, size_t index) {
    sc_client_id client = port->trackers.items[index].client;
    port->trackers.items[index] = port->trackers.items[--port->trackers.count];
    sc_clients_remove_local(port->owner->clients, client);
}

static bool evict_idle_tracker(tuio_port *port) {
    if (port->trackers.count < MAX_TRACKERS) return true;
    const tracker *all = port->trackers.items, *idlest = NULL;
    for (const tracker *t = all; t < all + MAX_TRACKERS; t++)
        if (!t->cursors.count && !t->heard && (!idlest || t->heard_us < idlest->heard_us)) idlest = t;
    if (idlest) drop_tracker(port, (size_t)(idlest - all));
    return idlest != NULL;
}

/* A tracker that gives no source name is identified by its host and UDP port. One that sends bare messages is
 * identified by its host alone, because a command-line tool sends each from a new UDP port. */
static void name_tracker(tracker *t, const sc_tuio_frame *frame, const sc_endpoint *from, sc_bytes packet) {
    if (frame->source[0])
        snprintf(t->name, sizeof t->name, "%s (%s)", from->host, frame->source);
    else if (sc_osc_is_bundle(packet))
        snprintf(t->name, sizeof t->name, "%s (port %d)", from->host, from->port);
    else
        snprintf(t->name, sizeof t->name, "%s", from->host);
}

static tracker *find_tracker(tuio_port *port, const sc_tuio_frame *frame, const sc_endpoint *from, sc_bytes packet) {
    tracker wanted = {0};
    name_tracker(&wanted, frame, from, packet);
    for (size_t i = 0; i < port->trackers.count; i++)
        if (strcmp(port->trackers.items[i].name, wanted.name) == 0) return &port->trackers.items[i];
    if (!evict_idle_tracker(port)) return NULL;
    SC_PUSH(port->trackers, wanted);
    return &port->trackers.items[port->trackers.count - 1];
}

/* Gives the tracker a client if it has none. A tracker that was kicked joins again as a new client. */
static bool ensure_client(tuio_port *port, tracker *t) {
    if (t->client && sc_clients_touch_local(port->owner->clients, t->client, SC_MOVED, NULL, 0)) return true;
    sc_local_desc place = port->desc.place;
    place.device = "tuio";
    place.peer = t->name;
    t->cursors = (sc_tuio_cursors){0};
    t->client = sc_clients_add_local(port->owner->clients, &place);
    return t->client != 0;
}

static void apply_frame(tuio_port *port, tracker *t, const sc_tuio_frame *frame) {
    static const sc_phase order[] = {SC_ENDED, SC_MOVED, SC_BEGAN};
    sc_tuio_changes changes;
    t->heard = true;
    if (!ensure_client(port, t)) return;
    sc_tuio_apply(&t->cursors, frame, &changes);
    for (const sc_phase *phase = order; phase < order + SC_COUNT(order); phase++)
        if (changes.counts[*phase])
            sc_clients_touch_local(port->owner->clients, t->client, *phase, changes.fingers[*phase],
                                   changes.counts[*phase]);
}

static void count_flood(sc_tuio_ports *ports, const char *host, const char *cause) {
    ports->counts.flooded++;
    sc_log_warning_rate_limited(&ports->next_flood_log_us, "dropping TUIO from %s: %s", host, cause);
}

void sc_tuio_ports_apply(sc_tuio_ports *ports, const sc_input *input) {
    tuio_port *port = NULL;
    for (size_t i = 0; i < ports->ports.count; i++)
        if (ports->ports.items[i]->id == input->packet.listener) port = ports->ports.items[i];
    if (!port) return;
    sc_endpoint from = {.port = (int)input->packet.port};
    snprintf(from.host, sizeof from.host, "%s", input->packet.host);
    sc_tuio_frame frame;
    sc_error err;
    if (!sc_tuio_read(input->packet.bytes, &frame, &err)) {
        ports->counts.malformed++;
        sc_log_warning_rate_limited(&ports->next_malformed_log_us, "dropped a malformed TUIO packet from %s: %s",
                                    from.host, err.message);
        return;
    }
    if (!frame.has_cursors) return;
    ports->counts.frames++;
    tracker *t = find_tracker(port, &frame, &from, input->packet.bytes);
    if (t) {
        apply_frame(port, t, &frame);
        return;
    }
    sc_error_set(&err, "its port has %d trackers", MAX_TRACKERS);
    count_flood(ports, from.host, err.message);
}

static double allowed_silence_s(const tuio_port *port, const tracker *t) {
    if (port->desc.stuck_after) return port->desc.stuck_after;
    return t->cursors.count && !t->cursors.repeats ? QUIET_STUCK_S : REPEATING_STUCK_S;
}

static void check_trackers(tuio_port *port, int64_t now_us) {
    for (size_t i = port->trackers.count; i-- > 0;) {
        tracker *t = &port->trackers.items[i];
        if (t->heard) t->heard_us = now_us;
        t->heard = false;
        if ((double)(now_us - t->heard_us) / 1e6 <= allowed_silence_s(port, t)) continue;
        if (t->cursors.count)
            sc_clients_touch_local(port->owner->clients, t->client, SC_CANCELLED, t->cursors.fingers, t->cursors.count);
        t->cursors.count = 0;
        t->cursors.sequence = 0;
        if (now_us - t->heard_us > LEAVE_US) drop_tracker(port, i);
    }
}

/* ---- Ports. */

static bool receive(void *context, sc_bytes packet, const sc_endpoint *from) {
    const tuio_port *port = context;
    sc_input input = {SC_INPUT_TUIO_PACKET,
                      .packet = {.listener = port->id, .host = from->host, .port = from->port, .bytes = packet}};
    if (sc_input_queue_push(port->owner->inputs, SC_QUOTA_TUIO, &input)) return true;
    count_flood(port->owner, from->host, "too much in one tick");
    return false;
}

static void bind_port(tuio_port *port, int64_t now_us) {
    sc_error err;
    port->socket = sc_udp_listen(port->owner->net, &port->desc.listen, "TUIO", receive, port, &err);
    if (port->socket) return;
    if (!port->next_bind_us) sc_log_error("%s; trying again every second", err.message);
    port->next_bind_us = now_us + REBIND_US;
}

static tuio_port *append_port(sc_tuio_ports *ports, const sc_tuio_port_desc *desc) {
    tuio_port *port = SC_NEW(tuio_port);
    *port = (tuio_port){ports, ++ports->last_id, .desc = *desc};
    SC_PUSH(ports->ports, port);
    return port;
}

static void close_ports_from(sc_tuio_ports *ports, size_t first) {
    while (ports->ports.count > first) {
        tuio_port *port = ports->ports.items[--ports->ports.count];
        sc_udp_close(port->socket);
        free(port->trackers.items);
        free(port);
    }
}

void sc_tuio_ports_add(sc_tuio_ports *ports, const sc_tuio_port_desc *desc) {
    if (ports->net) bind_port(append_port(ports, desc), 0);
}

/* Returns the index of the first port from `start` on that listens at the endpoint, or the number of ports. */
static size_t find_port(const sc_tuio_ports *ports, size_t start, const sc_endpoint *listen) {
    for (; start < ports->ports.count; start++) {
        const sc_endpoint *its = &ports->ports.items[start]->desc.listen;
        if (its->port == listen->port && strcmp(its->host, listen->host) == 0) break;
    }
    return start;
}

void sc_tuio_ports_replace(sc_tuio_ports *ports, const sc_tuio_port_desc *descs, size_t count) {
    if (!ports->net) return;
    for (size_t i = 0; i < count; i++) {
        size_t found = find_port(ports, i, &descs[i].listen);
        if (found == ports->ports.count) append_port(ports, &descs[i]);
        tuio_port *port = ports->ports.items[found];
        ports->ports.items[found] = ports->ports.items[i];
        ports->ports.items[i] = port;
        port->desc = descs[i];
        port->trackers.count = 0; /* A reload ends the trackers' clients. */
    }
    close_ports_from(ports, count);
    for (size_t i = 0; i < count; i++)
        if (!ports->ports.items[i]->socket) bind_port(ports->ports.items[i], 0);
}

void sc_tuio_ports_tick(sc_tuio_ports *ports, int64_t now_us) {
    for (size_t i = 0; i < ports->ports.count; i++) {
        tuio_port *port = ports->ports.items[i];
        if (!port->socket && now_us >= port->next_bind_us) bind_port(port, now_us);
        sc_udp_tick(port->socket);
        check_trackers(port, now_us);
    }
}

sc_tuio_counts sc_tuio_ports_count(const sc_tuio_ports *ports) { return ports->counts; }

sc_tuio_ports *sc_tuio_ports_create(sc_net *net, sc_input_queue *inputs, sc_clients *clients) {
    sc_tuio_ports *ports = SC_NEW(sc_tuio_ports);
    *ports = (sc_tuio_ports){.net = net, .inputs = inputs, .clients = clients};
    return ports;
}

void sc_tuio_ports_destroy(sc_tuio_ports *ports) {
    if (!ports) return;
    close_ports_from(ports, 0);
    free(ports->ports.items);
    free(ports);
}
