/* A channel carries messages of any size through a broker that takes only small packets. It splits what it sends and
 * joins what it receives. A message that loses a packet is lost whole. */
#pragma once

#include "server/broker/port.h"
#include "server/broker/records.h"
#include "shared/memory.h"

typedef struct {
    uint64_t messages_sent, messages_received, bytes_sent, bytes_received;
    uint64_t malformed; /* This many packets, messages and batches were dropped as malformed. */
    uint64_t resends;   /* Batches were sent again this many times. */
} sc_broker_counters;

/* The first parts of a sender's latest message. */
typedef struct {
    uint64_t sender, number;
    uint32_t parts;
    sc_buffer *bytes;
} sc_partial_message;

/* Start from {port, id}. */
typedef struct {
    sc_broker_port port;
    uint64_t id;
    sc_broker_counters counters;
    uint64_t sent_count;
    sc_buffer *packet, *joined;
    SC_ARRAY(sc_partial_message) partials;
    int64_t quiet_until_us;
} sc_broker_channel;

void sc_broker_channel_finish(sc_broker_channel *channel);
void sc_broker_channel_send(sc_broker_channel *channel, sc_broker_address to, sc_bytes message);
/* Sends a message of one record. */
void sc_broker_channel_send_record(sc_broker_channel *channel, sc_broker_address to, const sc_broker_record *record);
/* Takes a packet, and returns true if it completes a message of well-formed records. The message is good for as long as
 * the packet is, and until the next call. */
bool sc_broker_channel_receive(sc_broker_channel *channel, sc_bytes packet, uint64_t *sender, sc_bytes *message);
/* Counts something that was dropped, and logs why at most once a minute. */
void sc_broker_channel_refuse(sc_broker_channel *channel, const char *why);
