/* The hub is the server's end of the broker. To the rest of the server it stands for the fanouts of all the relays: it
 * takes the same messages and frames, and puts the relays' inputs into the same queue. It reads no clock, and never
 * waits for the broker. */
#pragma once

#include "server/broker/channel.h"

typedef struct sc_hub sc_hub;

enum { SC_MAX_RELAYS = 256 };

static inline bool sc_connection_is_relayed(sc_connection_id id) { return id >= SC_RELAY_CONNECTION_IDS; }

/* The queue and the counters must outlive the hub. */
typedef struct {
    uint64_t id; /* This comes from sc_broker_id. */
    int hz;
    sc_broker_port port;
    sc_input_queue *inputs;
    sc_fanout_counters *counters;
} sc_hub_desc;

sc_hub *sc_hub_create(const sc_hub_desc *desc);
/* Tells the relays that the server is shutting down. Accepts NULL. */
void sc_hub_destroy(sc_hub *hub);
/* Takes a packet from the broker, between ticks. */
void sc_hub_receive(sc_hub *hub, sc_bytes packet, int64_t now_us);

/* ---- These are as their namesakes in fanout.h. */

void sc_hub_deliver(sc_hub *hub, sc_connection_id id, const sc_message *message);
/* A relayed connection was last heard when its relay was, since the relay closes those that fall silent. */
bool sc_hub_status(const sc_hub *hub, sc_connection_id id, sc_connection_status *status);
void sc_hub_share(sc_hub *hub, const sc_message *message, bool for_joiners);
/* This also ends the sessions of relays that have fallen silent. */
void sc_hub_begin_tick(sc_hub *hub, uint64_t tick, int64_t due_us);
bool sc_hub_send_delta(sc_hub *hub, uint32_t stream, const sc_buffer *frame);
void sc_hub_send_json_delta(sc_hub *hub, uint32_t stream, const sc_buffer *text, bool complete);
void sc_hub_set_hash(sc_hub *hub, sc_stream_hash hash);
/* Returns false when no relay wants another key frame, or when this tick has had its share of them. */
bool sc_hub_next_key_request(sc_hub *hub, sc_key_frame_request *request);
/* Does nothing if no relay has the stream. */
void sc_hub_supply_key_frame(sc_hub *hub, sc_key_frame_request request, const sc_buffer *frame, bool complete);
/* Publishes the tick: one message for each relay that has something of its own, and then one for all. */
void sc_hub_end_tick(sc_hub *hub);

/* ---- Pages and assets. */

typedef struct {
    uint64_t relay;
    sc_broker_fetch fetch; /* The caller frees the path. */
} sc_relay_fetch;

/* Takes the oldest fetch that a relay has asked for. Answer it with sc_hub_send_piece, at once or later. */
bool sc_hub_take_fetch(sc_hub *hub, sc_relay_fetch *fetch);
void sc_hub_send_piece(sc_hub *hub, uint64_t relay, const sc_broker_piece *piece);

/* ---- For the console and /metrics. */

typedef struct {
    uint64_t id;
    const char *url; /* The relay gives this, and it is valid UTF-8. */
    size_t connections;
    int64_t started_us, heard_us;
    double cpu_share; /* The relay has lately used this share of a core. */
    uint64_t bytes_sent, skips, gaps;
} sc_relay_report;

/* Visits the relays in order of arrival. */
void sc_hub_each_relay(const sc_hub *hub, void (*visit)(void *context, const sc_relay_report *relay), void *context);
bool sc_hub_is_connected(const sc_hub *hub);
const sc_broker_counters *sc_hub_counters(const sc_hub *hub);
