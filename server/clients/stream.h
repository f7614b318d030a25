/* The frames of one watched stage: encoded once, and handed to every watcher in the same buffer. */
#pragma once

#include "protocol/encoder.h"
#include "server/clients/line.h"

/* What a joiner is sent: a key frame and the deltas since. */
typedef struct {
    SC_ARRAY(sc_buffer *) frames;
    size_t bytes;
    uint64_t tick;      /* of the key frame */
    uint64_t drop_tick; /* when it is too old to give out */
    uint64_t next_tick; /* no other is built before this */
    bool too_large;     /* the last one was, for JSON */
} sc_catch_up;

struct sc_stream {
    uint32_t id;
    sc_stage *stage;
    sc_encoder *encoder;
    sc_feed *feeds;
    sc_buffer *deltas[SC_FORM_COUNT];
    sc_catch_up catch_ups[SC_FORM_COUNT];
    uint64_t changed_tick; /* of its last delta, or its start */
    bool hashed;
    uint32_t hash;
    sc_buffer *heartbeat; /* shared by the binary watchers that have no other hash to hear */
    uint64_t heartbeat_tick;
    bool busy; /* it is visited in each tick, changed or not */
    sc_stream *prev, *next, *busy_prev, *busy_next;
};

/* 0 if it has none. */
static inline uint32_t sc_feed_stream_id(const sc_feed *feed) { return feed->stream ? feed->stream->id : 0; }

/* Started if need be. It ends by itself soon after its last watcher goes. */
sc_stream *sc_stream_of(sc_clients *audience, sc_stage *stage);
/* Ends it now, because its stage is going. Its watchers are unsettled. */
void sc_stream_end(sc_clients *audience, sc_stream *stream);
/* Does not touch its stage or its watchers, which may be gone. */
void sc_stream_destroy(sc_clients *audience, sc_stream *stream);

void sc_stream_add_feed(sc_stream *stream, sc_feed *feed);
void sc_stream_remove_feed(sc_clients *audience, sc_feed *feed);

/* Sends this tick's deltas. A still stream is not visited. */
void sc_streams_send_deltas(sc_clients *audience);
/* After the deltas: makes the feed live, and returns the bytes that took; 0 if it must wait for a newer key frame, or
 * if its line has been refused. */
size_t sc_stream_catch_up(sc_clients *audience, sc_feed *feed);
/* After the deltas. */
uint32_t sc_stream_state_hash(const sc_clients *audience, sc_stream *stream);
sc_buffer *sc_stream_heartbeat(const sc_clients *audience, sc_stream *stream);
