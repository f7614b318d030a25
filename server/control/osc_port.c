/* The port of --osc. The socket is emptied as packets arrive, and a tick delivers all that has come, so a stream builds
 * up no queue; a packet, and so a bundle, is never split between ticks. */
#include "server/control/state.h"

#include <string.h>

#include "shared/log.h"
#include "shared/text.h"

/* One address may not fill the inbox's lane and keep a cue out. */
enum { MAX_PACKETS_OF_A_STREAM = 512 };

static void note_unknown(sc_control *control, const char *address) {
    sc_outside *outside = control->outside;
    control->refusals[SC_CONTROL_REFUSED_OSC_UNKNOWN]++;
    size_t count = outside->unknown_addresses.count;
    if (count == SC_MAX_UNKNOWN_ADDRESSES) return;
    if (sc_text_index(address, (const char *const *)outside->unknown_addresses.items, count) >= 0) return;
    SC_PUSH(outside->unknown_addresses, sc_copy_text(address));
    sc_log_warning("no sc.on_osc matches the OSC address %.200s%s", address,
                   count + 1 == SC_MAX_UNKNOWN_ADDRESSES ? "; further unknown addresses are only counted" : "");
}

static void deliver(void *context, const sc_osc_message *message) {
    sc_control *control = context;
    const sc_outside_hooks *hooks = &control->outside->hooks;
    control->osc_messages++;
    if (!hooks->osc(hooks->context, message)) note_unknown(control, message->address);
}

static void open_letter(void *context, void *payload, size_t size, bool apply) {
    if (apply) sc_osc_read((sc_bytes){payload, size}, deliver, context, NULL);
}

static void hash_address(void *context, const sc_osc_message *message) {
    uint32_t *stream = context, hash;
    HASH_FNV(message->address, strlen(message->address), hash);
    *stream = *stream * 31 + hash;
}

static void receive(void *context, sc_bytes packet, const sc_endpoint *from) {
    sc_control *control = context;
    uint32_t stream = 0;
    sc_error err;
    if (!sc_osc_read(packet, hash_address, &stream, &err)) {
        sc_control_refuse(control, SC_CONTROL_REFUSED_OSC_MALFORMED, "dropped a malformed OSC packet from %s: %s",
                          from->host, err.message);
        return;
    }
    uint16_t *count = &control->osc_packets_this_tick[stream % SC_OSC_STREAMS];
    void *letter = *count < MAX_PACKETS_OF_A_STREAM
                       ? sc_inbox_post(control->desc.inbox, SC_LANE_OSC, open_letter, control, packet.size)
                       : NULL;
    if (!letter) {
        sc_control_refuse(control, SC_CONTROL_REFUSED_OSC_FLOOD, "dropping OSC from %s: too much in one tick",
                          from->host);
        return;
    }
    memcpy(letter, packet.data, packet.size);
    ++*count;
    control->osc_arrived = true;
}

bool sc_osc_port_open(sc_control *control, const char *where, sc_error *err) {
    sc_endpoint endpoint;
    if (!sc_endpoint_parse(where, "127.0.0.1", &endpoint, err)) return sc_fail_within(err, "--osc");
    control->osc_port = sc_udp_listen(control->desc.gateway, &endpoint, "OSC", receive, control, err);
    return control->osc_port != NULL;
}

void sc_osc_port_tick(sc_control *control) {
    if (control->osc_arrived) memset(control->osc_packets_this_tick, 0, sizeof control->osc_packets_this_tick);
    control->osc_arrived = false;
}
