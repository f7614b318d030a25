#include "server/osc/osc_port.h"

#include <string.h>
#include <uthash.h>

#include "server/osc/pattern.h"
#include "server/osc/schedule.h"
#include "shared/memory.h"
#include "shared/rate_limited_log.h"
#include "shared/text.h"

enum {
    ADDRESS_QUOTA_BYTES = SC_UDP_BYTES_A_TICK / 4, /* A stream to one address must leave room in the tick for a cue. */
    ADDRESS_BUCKETS = 1024,
    MAX_UNKNOWN_ADDRESSES = 256,
    NOTICEABLE_DELAY_US = 50000,
};

struct sc_osc_port {
    sc_udp_port *socket;
    sc_input_queue *inputs;
    sc_osc_options options;
    int64_t tick_us;
    sc_osc_schedule schedule;
    bool time_tag_logged;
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

static bool queue_packet(sc_osc_port *port, sc_bytes packet, const sc_endpoint *from) {
    sc_input input = {SC_INPUT_OSC_PACKET, .packet = {.host = from->host, .port = from->port, .bytes = packet}};
    return sc_input_queue_push(port->inputs, SC_QUOTA_OSC, &input);
}

/* Queues the scheduled bundles that are due by `time_us`. Those that the queue has no room for wait a tick longer. */
static void queue_due(sc_osc_port *port, int64_t time_us) {
    for (const sc_scheduled_packet *first; (first = port->schedule.packets) && first->due_us <= time_us &&
                                           queue_packet(port, sc_buffer_bytes(first->bundle), &first->from);)
        sc_osc_schedule_remove_first(&port->schedule);
}

/* Returns true if the packet has a time tag in the future, and has been dealt with. */
static bool hold_for_time_tag(sc_osc_port *port, sc_bytes packet, const sc_endpoint *from) {
    if (port->time_tag_logged) return false;
    int64_t unix_us = sc_clock_unix_us(), now_us = sc_clock_monotonic_us(), delay_us = sc_osc_delay_us(packet, unix_us);
    if (!port->options.time_tags && delay_us > NOTICEABLE_DELAY_US) {
        sc_log_warning("an OSC bundle from %s is meant for %.1f s from now, but is applied at once; --osc-time-tags "
                       "makes such bundles wait",
                       from->host, (double)delay_us / 1e6);
        port->time_tag_logged = true;
    }
    if (!port->options.time_tags || !delay_us) return false;
    sc_error err;
    if (!sc_osc_schedule_add(&port->schedule, packet, from, unix_us, now_us, &err)) {
        port->counts.flooded++;
        sc_log_warning_rate_limited(&port->next_flood_log_us, "dropping OSC from %s: %s", from->host, err.message);
    }
    queue_due(port, now_us);
    return true;
}

bool sc_osc_port_receive(sc_osc_port *port, sc_bytes packet, const sc_endpoint *from) {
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
    return hold_for_time_tag(port, packet, from) || queue_packet(port, packet, from) || refuse_flood(port, from);
}

static bool receive(void *port, sc_bytes packet, const sc_endpoint *from) {
    return sc_osc_port_receive(port, packet, from);
}

void sc_osc_port_tick(sc_osc_port *port) {
    if (!port) return;
    sc_udp_tick(port->socket);
    if (port->schedule.packets) queue_due(port, sc_clock_monotonic_us() + port->tick_us);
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
    sc_log_warning("no sc.on_osc matches the OSC address %.200s%s%s", address,
                   !port->options.patterns && sc_osc_has_wildcards(address) ? " (its wildcards need --osc-patterns)"
                                                                            : "",
                   count + 1 == MAX_UNKNOWN_ADDRESSES ? "; further unknown addresses are only counted" : "");
}

static void dispatch_message(void *context, const sc_osc_message *message) {
    const osc_dispatch *dispatch = context;
    dispatch->port->counts.messages++;
    sc_osc_message marked = *message;
    marked.is_pattern = dispatch->port->options.patterns && sc_osc_has_wildcards(message->address);
    if (!dispatch->listener(dispatch->context, &marked)) count_unknown(dispatch->port, message->address);
}

void sc_osc_port_apply(sc_osc_port *port, sc_bytes packet, sc_osc_listener *listener, void *context) {
    sc_osc_read(packet, dispatch_message, &(osc_dispatch){port, listener, context}, NULL);
}

void sc_osc_port_forget_unknown(sc_osc_port *port) {
    while (port && port->unknown_addresses.count) free(port->unknown_addresses.items[--port->unknown_addresses.count]);
}

sc_osc_counts sc_osc_port_count(const sc_osc_port *port) { return port ? port->counts : (sc_osc_counts){0}; }

/* ---- Opening and closing. */

sc_osc_port *sc_osc_port_open(sc_net *net, sc_input_queue *inputs, const sc_osc_options *options, int hz,
                              sc_error *err) {
    sc_endpoint endpoint;
    if (!sc_endpoint_parse(options->where, "127.0.0.1", &endpoint, err)) {
        sc_error_prefix(err, "--osc");
        return NULL;
    }
    sc_osc_port *port = SC_NEW(sc_osc_port);
    port->inputs = inputs;
    port->options = *options;
    port->tick_us = 1000000 / hz;
    port->socket = sc_udp_listen(net, &endpoint, "OSC", receive, port, err);
    if (port->socket) return port;
    free(port);
    return NULL;
}

void sc_osc_port_close(sc_osc_port *port) {
    if (!port) return;
    sc_udp_close(port->socket);
    while (port->schedule.packets) sc_osc_schedule_remove_first(&port->schedule);
    sc_osc_port_forget_unknown(port);
    free(port->unknown_addresses.items);
    free(port);
}
