/* The sender never blocks the tick: it sends at once to a numeric address, and has a worker look up a host name. */
#pragma once

#include "server/osc/osc_port.h"

typedef struct sc_osc_sender sc_osc_sender;

/* Opens no socket and starts no thread until it needs one. Replies from where it has sent to go to `replies`, unless
 * that is NULL. */
sc_osc_sender *sc_osc_sender_create(sc_net *net, sc_osc_port *replies);
/* Sends what is waiting first. Accepts NULL. */
void sc_osc_sender_destroy(sc_osc_sender *sender);

/* Sends one packet. A failure is counted, and logged once a minute. */
void sc_osc_sender_send(sc_osc_sender *sender, const sc_endpoint *to, sc_bytes packet);
/* Sends the packets whose hosts have been looked up. Call it once a tick. */
void sc_osc_sender_poll(sc_osc_sender *sender);

typedef struct {
    uint64_t sent, failed;
} sc_osc_sender_counts;

sc_osc_sender_counts sc_osc_sender_count(const sc_osc_sender *sender);
