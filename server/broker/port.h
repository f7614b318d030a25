/* The interface between the broker and the layers above. sc_nats implements it, and so does the simulation. A broker
 * may lose a packet, but it keeps the order of each sender's packets. */
#pragma once

#include "shared/bytes.h"

/* A packet goes to the show's server, to all its relays, or to the one relay whose id is the address. */
typedef uint64_t sc_broker_address;
enum { SC_TO_SERVER, SC_TO_ALL_RELAYS, SC_FIRST_BROKER_ID };

/* Makes the id of a server or a relay from 64 random bits. Each run of a program has a new one. */
static inline uint64_t sc_broker_id(uint64_t random) { return (random >> 12) + SC_FIRST_BROKER_ID; }

typedef struct {
    void *context;
    /* Copies the packet, and never blocks. It drops the packet if the broker is out of reach or too far behind. */
    void (*publish)(void *context, sc_broker_address to, sc_bytes packet);
    /* Returns the size of the largest packet that the broker takes, or 0 while it is out of reach. */
    size_t (*max_packet_size)(void *context);
} sc_broker_port;
