/* Sends datagrams without waiting: at once to an address, and through a worker to a name, which takes a lookup. */
#pragma once

#include "server/net/udp.h"

typedef struct sc_sender sc_sender;

/* Opens no socket and starts no thread until it needs one. */
sc_sender *sc_sender_create(void);
/* Sends what is waiting first. Accepts NULL. */
void sc_sender_destroy(sc_sender *sender);

/* A failure is counted, and logged once a minute. */
void sc_sender_send(sc_sender *sender, const sc_endpoint *to, sc_bytes packet);
/* Once a tick. */
void sc_sender_poll(sc_sender *sender);

typedef struct {
    uint64_t sent, failed;
} sc_sender_counts;

sc_sender_counts sc_sender_count(const sc_sender *sender);
