/* This is the UDP port of --osc. Packets are read as they arrive, and each becomes one input, so a stream builds up no
 * backlog and a bundle is never split between ticks. */
#pragma once

#include "server/input/queue.h"
#include "server/net/udp.h"
#include "server/osc/osc.h"

typedef struct sc_osc_port sc_osc_port;

typedef struct {
    const char *where; /* This is "PORT" or "HOST:PORT", or NULL for no port. */
    bool patterns;     /* Wildcards in incoming addresses are matched. */
    bool time_tags;    /* A bundle waits for its time. */
} sc_osc_options;

sc_osc_port *sc_osc_port_open(sc_net *net, sc_input_queue *inputs, const sc_osc_options *options, int hz,
                              sc_error *err);
/* Takes a packet that has arrived, here or on the sender's socket. Returns false if it was dropped as a flood. */
bool sc_osc_port_receive(sc_osc_port *port, sc_bytes packet, const sc_endpoint *from);

/* A listener returns how many of the scene's handlers matched the message. */
typedef int sc_osc_listener(void *context, const sc_osc_message *message);

/* Gives each message of the packet to the listener, and logs once each address that nothing handles. */
void sc_osc_port_apply(sc_osc_port *port, sc_bytes packet, sc_osc_listener *listener, void *context);

typedef struct {
    uint64_t messages, unknown;  /* These messages were applied, and of those, these had no handler. */
    uint64_t malformed, flooded; /* These packets were dropped. */
} sc_osc_counts;

/* The functions below accept NULL, which stands for a server without --osc. */

void sc_osc_port_close(sc_osc_port *port);
/* Renews the port's quotas, and queues the bundles that are due by the next tick. Call it once a tick, after the inputs
 * are applied. */
void sc_osc_port_tick(sc_osc_port *port);
/* Lets the unknown addresses be logged again, since a new show has other handlers. */
void sc_osc_port_forget_unknown(sc_osc_port *port);
sc_osc_counts sc_osc_port_count(const sc_osc_port *port);
