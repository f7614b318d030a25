#include "server/osc/osc_port.h"

#include <string.h>
#include <uthash.h>

#include "shared/memory.h"
#include "shared/rate_limited_log.h"
#include "shared/text.h"

enum {
    ADDRESS_QUOTA_BYTES = SC_UDP_BYTES_A_TICK / 4, /* A stream to one address must leave room in the tick for a cue. */
    ADDRESS_BUCKETS = 1024,
    MAX_UNKNOWN_ADDRESSES = 256,
};

struct sc_osc_port {
    sc_udp_port *socket;
    sc_input_queue *inputs;
    uint32_t bytes_this_tick[ADDRESS_BUCKETS]; /* The index is a hash of a packet's first address. */
    bool received_this_tick;
    SC_ARRAY(char *) unknown_addresses; /* These addresses have been logged. */
    sc_osc_counts counts;
    int64_t next_malformed_log_us, next_flood_log_us;
};

/* ---- Receiving packets. */

static uint32_t *quota_used_by(sc_osc_port *port, sc_bytes packet) {
    sc_bytes address = sc_osc_first_address(packet);
    uint32_t hash;
    HASH_FNV(address.data, address.size, hash);
    return &port->bytes_this_tick[hash % ADDRESS_BUCKETS];
}

static bool refuse_flood(sc_osc_port *port, const sc_endpoint *from) {
    port->counts.flooded++;
    sc_log_warning_rate_limited(&port->next_flood_log_us, "dropping OSC from %s: too much in one tick", from->host);
    return false;
}

static bool receive(void *context, sc_bytes packet, const sc_endpoint *from) {
    sc_osc_port *port = context;
    uint32_t *used = quota_used_by(port, packet);
    if (*used >= ADDRESS_QUOTA_BYTES) return refuse_flood(port, from);
    *used += (uint32_t)sc_udp_weight(packet);
    port->received_this_tick = true;
    sc_error err;
    if (!sc_osc_read(packet, NULL, NULL, &err)) {
        port->counts.malformed++;
        sc_log_warning_rate_limited(&port->next_malformed_log_us, "dropped a malformed OSC packet from %s: %s",
                                    from->host, err.message);
        return true;
    }
    sc_input input = {SC_INPUT_OSC_PACKET, .packet = {.host = from->host, .port = from->port, .bytes = packet}};
    return sc_input_queue_push(port->inputs, SC_QUOTA_OSC, &input) || refuse_flood(port, from);
}

void sc_osc_port_tick(sc_osc_port *port) {
    if (!port) return;
    sc_udp_tick(port->socket);
    if (port->received_this_tick) memset(port->bytes_this_tick, 0, sizeof port->bytes_this_tick);
    port->received_this_tick = false;
}

/* ---- Applying packets. */

typedef struct {
    sc_osc_port *port;
    sc_osc_listener *listener;
    void *context;
} osc_dispatch;

static void count_unknown(sc_osc_port *port, const char *address) {
    port->counts.unknown++;
    size_t count = port->unknown_addresses.count;
    if (count == MAX_UNKNOWN_ADDRESSES) return;
    if (sc_text_index(address, (const char *const *)port->unknown_addresses.items, count) >= 0) return;
    SC_PUSH(port->unknown_addresses, sc_copy_text(address));
    sc_log_warning("no sc.on_osc matches the OSC address %.200s%s", address,
                   count + 1 == MAX_UNKNOWN_ADDRESSES ? "; further unknown addresses are only counted" : "");
}

static void dispatch_message(void *context, const sc_osc_message *message) {
    const osc_dispatch *dispatch = context;
    dispatch->port->counts.messages++;
    if (!dispatch->listener(dispatch->context, message)) count_unknown(dispatch->port, message->address);
}

void sc_osc_port_apply(sc_osc_port *port, sc_bytes packet, sc_osc_listener *listener, void *context) {
    sc_osc_read(packet, dispatch_message, &(osc_dispatch){port, listener, context}, NULL);
}

void sc_osc_port_forget_unknown(sc_osc_port *port) {
    while (port && port->unknown_addresses.count) free(port->unknown_addresses.items[--port->unknown_addresses.count]);
}

sc_osc_counts sc_osc_port_count(const sc_osc_port *port) { return port ? port->counts : (sc_osc_counts){0}; }

/* ---- Opening and closing. */

sc_osc_port *sc_osc_port_open(sc_net *net, sc_input_queue *inputs, const char *where, sc_error *err) {
    sc_endpoint endpoint;
    if (!sc_endpoint_parse(where, "127.0.0.1", &endpoint, err)) {
        sc_error_prefix(err, "--osc");
        return NULL;
    }
    sc_osc_port *port = SC_NEW(sc_osc_port);
    port->inputs = inputs;
    port->socket = sc_udp_listen(net, &endpoint, "OSC", receive, port, err);
    if (port->socket) return port;
    free(port);
    return NULL;
}

void sc_osc_port_close(sc_osc_port *port) {
    if (!port) return;
    sc_udp_close(port->socket);
    sc_osc_port_forget_unknown(port);
    free(port->unknown_addresses.items);
    free(port);
}
