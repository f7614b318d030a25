/* The port of --osc. The socket is emptied as packets arrive, and a tick delivers all that has come, so a stream builds
 * up no queue; a packet, and so a bundle, is never split between ticks. */
#include "server/api/state.h"

#include <string.h>

#include "shared/log.h"
#include "shared/text.h"

/* One address may not take all of a tick's share and keep a cue waiting. */
enum { STREAM_BYTES_A_TICK = SC_UDP_BYTES_A_TICK / 4 };

static void note_unknown(sc_control *control, const char *address) {
    sc_scene_io *io = control->io;
    control->refusals[SC_CONTROL_REFUSED_OSC_UNKNOWN]++;
    size_t count = io->unknown_addresses.count;
    if (count == SC_MAX_UNKNOWN_ADDRESSES) return;
    if (sc_text_index(address, (const char *const *)io->unknown_addresses.items, count) >= 0) return;
    SC_PUSH(io->unknown_addresses, sc_copy_text(address));
    sc_log_warning("no sc.on_osc matches the OSC address %.200s%s", address,
                   count + 1 == SC_MAX_UNKNOWN_ADDRESSES ? "; further unknown addresses are only counted" : "");
}

static void deliver(void *context, const sc_osc_message *message) {
    sc_control *control = context;
    const sc_scene_io_hooks *hooks = &control->io->hooks;
    control->osc_messages++;
    if (!hooks->osc(hooks->context, message)) note_unknown(control, message->address);
}

static void open_letter(void *context, void *payload, size_t size, bool apply) {
    if (apply) sc_osc_read((sc_bytes){payload, size}, deliver, context, NULL);
}

static uint32_t *bytes_of_stream(sc_control *control, sc_bytes packet) {
    sc_bytes address = sc_osc_first_address(packet);
    uint32_t hash;
    HASH_FNV(address.data, address.size, hash);
    return &control->osc_bytes_this_tick[hash % SC_OSC_STREAMS];
}

static bool refuse_flood(sc_control *control, const sc_endpoint *from) {
    sc_control_refuse(control, SC_CONTROL_REFUSED_OSC_FLOOD, "dropping OSC from %s: too much in one tick", from->host);
    return false;
}

static bool receive(void *context, sc_bytes packet, const sc_endpoint *from) {
    sc_control *control = context;
    uint32_t *stream_bytes = bytes_of_stream(control, packet);
    if (*stream_bytes >= STREAM_BYTES_A_TICK) return refuse_flood(control, from);
    *stream_bytes += (uint32_t)sc_udp_weight(packet);
    control->osc_arrived = true;
    sc_error err;
    if (!sc_osc_read(packet, NULL, NULL, &err)) {
        sc_control_refuse(control, SC_CONTROL_REFUSED_OSC_MALFORMED, "dropped a malformed OSC packet from %s: %s",
                          from->host, err.message);
        return true;
    }
    void *letter = sc_inbox_post(control->desc.inbox, SC_LANE_OSC, open_letter, control, packet.size);
    if (!letter) return refuse_flood(control, from);
    memcpy(letter, packet.data, packet.size);
    return true;
}

bool sc_osc_port_open(sc_control *control, const char *where, sc_error *err) {
    sc_endpoint endpoint;
    if (!sc_endpoint_parse(where, "127.0.0.1", &endpoint, err)) return sc_fail_within(err, "--osc");
    control->osc_port = sc_udp_listen(control->desc.net, &endpoint, "OSC", receive, control, err);
    return control->osc_port != NULL;
}

void sc_osc_port_tick(sc_control *control) {
    sc_udp_tick(control->osc_port);
    if (control->osc_arrived) memset(control->osc_bytes_this_tick, 0, sizeof control->osc_bytes_this_tick);
    control->osc_arrived = false;
}
