/* A fake broker, and real relays on it. The broker takes only small packets, and loses some if it is told to. */
#pragma once

#include "server/relay/uplink.h"
#include "shared/random.h"

enum { SIM_MAX_RELAYS = 3 };

typedef struct {
    SC_ARRAY(sc_buffer *) packets;
} sim_mailbox;

typedef struct {
    uint64_t id;
    sc_uplink *uplink; /* This is NULL while the relay is down. */
    sim_mailbox mailbox;
    int64_t clock_offset_us;
    int64_t stopped_until_us; /* Until then the relay does nothing, and its packets pile up. */
} sim_relay;

typedef struct {
    sc_random random;
    uint32_t loss_per_mille;
    bool down;
    uint64_t lost, published_bytes;
    sim_mailbox to_server;
    sim_relay relays[SIM_MAX_RELAYS];
} sim_broker;

sc_broker_port sim_broker_port(sim_broker *broker);
void sim_broker_finish(sim_broker *broker);
/* Passes each waiting packet to `receive`. */
void sim_mailbox_empty(sim_mailbox *mailbox, void (*receive)(void *context, sc_bytes packet), void *context);

void sim_relay_start(sim_broker *broker, sim_relay *relay, sc_port port);
/* Ends the relay without a word to the server. */
void sim_relay_kill(sim_broker *broker, sim_relay *relay);
/* Has the relay take its packets and send what is due, unless it is down or stopped. */
void sim_relay_run(sim_relay *relay, int64_t now_us);
