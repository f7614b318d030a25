/* The sender never blocks the tick: it sends at once to a numeric address, and through a worker to a host name. */
#pragma once

#include "server/net/udp.h"

typedef struct sc_osc_sender sc_osc_sender;

/* Opens no socket and starts no thread until it needs one. */
sc_osc_sender *sc_osc_sender_create(void);
/* Sends what is waiting first. Accepts NULL. */
void sc_osc_sender_destroy(sc_osc_sender *sender);

/* Sends one packet. A failure is counted, and logged once a minute. */
void sc_osc_sender_send(sc_osc_sender *sender, const sc_endpoint *to, sc_bytes packet);
/* Counts what the worker has sent. Call it once a tick. */
void sc_osc_sender_poll(sc_osc_sender *sender);

typedef struct {
    uint64_t sent, failed;
} sc_osc_sender_counts;

sc_osc_sender_counts sc_osc_sender_count(const sc_osc_sender *sender);
