/* The server's end of its session with one relay: the connections that the relay holds, the inputs that come from
 * them, and the messages that go to them. This header is private to the hub. */
#pragma once

#include "server/broker/records.h"
#include "server/broker/resend_log.h"
#include "server/broker/stream_routes.h"
#include "server/fanout/forward.h"

typedef struct {
    sc_connection_id id; /* This is the id that the rest of the server knows. */
    uint32_t streams[SC_LAYER_COUNT];
    sc_wire_format format;
    sc_forwarding forwarding;
    UT_hash_handle hh;
} sc_relayed_connection;

typedef struct {
    uint64_t relay, number;
    uint32_t slot; /* The ids of the session's connections have this above SC_RELAY_CONNECTION_IDS. It is never 0. */
    bool ended;    /* The session is kept only until its connections have been reported as closed. */
    uint64_t heard_tick;
    int64_t started_us, heard_us;
    sc_broker_report report; /* The session owns the URL. */
    double cpu_share;
    sc_relayed_connection *connections;

    uint64_t batches_received;
    sc_resend_log sent;
    bool wants_resend;
    sc_buffer *commands, *frames; /* These records go to the relay alone, at the end of this tick. */
} sc_relay_session;

sc_relay_session *sc_relay_session_create(uint64_t relay, uint64_t number, uint32_t slot, int64_t now_us);
/* The session must have no connections. */
void sc_relay_session_destroy(sc_relay_session *session);
sc_relayed_connection *sc_relay_session_find(const sc_relay_session *session, sc_connection_id id);

/* Passes one of the relay's inputs to the queue. Returns false if it is not one that a relay may send. */
bool sc_relay_session_forward(sc_relay_session *session, sc_stream_routes *routes, const sc_forwarder *forwarder,
                              sc_input *input);
/* Queues a message for one of the session's connections. `encoded` is its binary form. */
void sc_relay_session_deliver(sc_relay_session *session, sc_stream_routes *routes, sc_connection_id id,
                              const sc_message *message, sc_bytes encoded);
/* Forgets at most `count` connections, and reports them as closed unless `inputs` is NULL. */
void sc_relay_session_disconnect(sc_relay_session *session, sc_stream_routes *routes, sc_input_queue *inputs,
                                 size_t count);
/* Appends this tick's private message. Returns false, and appends nothing, if there is none. */
bool sc_relay_session_write_private(sc_relay_session *session, uint64_t tick, sc_buffer *out);
