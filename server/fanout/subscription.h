/* The streams that a fanout sends, their subscribers, and the key frames that it keeps for those who join them. */
#pragma once

#include "server/fanout/connection.h"

/* A cached key frame, followed by the deltas since. It is in use from when it is supplied until `expiry_tick`. */
typedef struct sc_key_frame_cache {
    SC_ARRAY(sc_buffer *) frames;
    size_t bytes;
    uint64_t tick, expiry_tick;
    bool too_large; /* The key frame could not be written, so there are no frames. */
    struct sc_key_frame_cache *prev, *next;
} sc_key_frame_cache;

struct sc_fanout_stream {
    sc_subscription *subscriptions;
    uint64_t changed_tick; /* The stream had its last delta, or was opened, in this tick. */
    bool hashed;           /* `hash` describes the stream after that delta. */
    uint32_t id;
    sc_key_frame_cache caches[SC_FORMAT_COUNT];
    uint64_t next_request_tick[SC_FORMAT_COUNT];
    sc_stream_hash hash;
    sc_buffer *heartbeat; /* The binary subscribers that have no other hash to hear share this message. */
    uint64_t heartbeat_tick;
    UT_hash_handle hh;
};

typedef struct {
    sc_fanout_stream *by_id;
    sc_key_frame_cache *caches; /* These are the caches in use, in order of expiry. */
    SC_ARRAY(uint32_t) emptied; /* In a relay, the streams with these ids have lost their last subscriber. */
    /* All streams together may still send this much. Below 0 it is a debt, which the next ticks pay off. */
    int64_t spare_key_bytes, spare_json_bytes;
} sc_stream_table;

/* Makes one layer of the connection follow the stream, which may be NULL. */
void sc_subscription_set(sc_fanout *fanout, sc_subscription *subscription, sc_fanout_stream *stream);
/* Stops the subscription's deltas until it has been sent a new key frame. */
void sc_subscription_interrupt(sc_fanout *fanout, sc_subscription *subscription);
void sc_subscription_interrupt_all(sc_fanout *fanout, sc_connection *connection);

/* Closes the streams of a relay that have no subscribers. The server has stopped sending their frames. */
void sc_subscription_close_unused(sc_fanout *fanout);

void sc_key_frame_cache_append(sc_key_frame_cache *cache, sc_buffer *frame);
void sc_key_frame_cache_clear(sc_fanout *fanout, sc_key_frame_cache *cache);
