/* One WebSocket connection, from the port's OPENED event until the first tick after it has closed. */
#pragma once

#include <uthash.h>

#include "server/fanout/fanout.h"
#include "server/fanout/forward.h"
#include "shared/memory.h"

typedef struct sc_connection sc_connection;

/* A subscription is a connection's place among the subscribers of one stream. */
typedef struct sc_subscription {
    sc_connection *connection;
    struct sc_subscription *prev, *next;
    bool live;                /* The connection has been sent a key frame and every delta since. */
    sc_fanout_stream *stream; /* NULL means that this layer shows nothing. */
    uint64_t oldest_key_tick; /* A key frame from before this tick would take the client back in time. */
    uint64_t hashed_tick;     /* This is one more than the tick of the last hash that the client was told. */
} sc_subscription;

/* These flags say what a connection is waiting to be sent. */
typedef enum {
    SC_PENDING_CLOCK = 1,
    SC_PENDING_VIEW = 2,
    SC_PENDING_SHARED = 4,
    SC_PENDING_KEY_FRAME = 8, /* At least one subscription is not live. */
    SC_PENDING_TOUCHED = 16,
    SC_PENDING_HEARTBEAT = 32,
    SC_PENDING_BACKLOG_CHECK = 64,
    SC_PENDING_BEFORE_FRAMES = SC_PENDING_CLOCK | SC_PENDING_VIEW | SC_PENDING_SHARED,
} sc_pending;

/* What backpressure.c knows of how well a connection keeps up. */
typedef struct {
    uint64_t framed_tick;   /* The connection was last sent a frame in this tick. */
    uint64_t unacked_tick;  /* No frame that it has yet to acknowledge is older than this. */
    size_t unchecked_bytes; /* This much has been queued since its backlog was last checked. */
    bool unacked;
    bool behind;
    uint64_t acked_tick, behind_tick, keyed_tick;
    size_t key_bytes; /* Key frames of this size may still be on their way, which excuses some lag. */
    size_t last_backlog;
} sc_progress;

/* What receive.c knows of what a connection has sent. */
typedef struct {
    int64_t heard_us;
    uint64_t heard_tick;
    double used_messages, used_bytes; /* These leak away at the rates that a connection is allowed. */
    sc_forwarding forwarding;
    bool acknowledged;
    uint32_t status_digest; /* A relay last passed on a status with this digest and this ready tick. */
    uint64_t ready_tick;
} sc_inflow;

/* A connection with a rate still gets every frame, but they are held and written together. */
typedef struct {
    uint32_t rate; /* The connection is written to this many times a second. 0 means in every tick. */
    uint32_t slot; /* While `prev` is not NULL, it is in this slot of the table's `releases`. */
    SC_ARRAY(sc_buffer *) held;
    sc_connection *prev, *next;
} sc_pacing;

struct sc_connection {
    /* The fields that each delta touches come first, so that they share a cache line. */
    sc_connection_id socket; /* This is the port's id for the connection. */
    bool greeted, admitted, closed, hidden;
    sc_wire_format format;
    sc_progress progress;
    sc_pacing pacing;
    sc_subscription subscriptions[SC_LAYER_COUNT];
    sc_connection_id id; /* Inputs name the connection by this id, which counts from 1 and so stays small. */
    bool is_screen;

    unsigned pending;        /* This is a set of sc_pending. */
    unsigned pending_shared; /* This has a bit for each shared message that the connection has yet to be sent. */
    sc_buffer *pending_view; /* The view is kept in binary form until it has been sent. */
    uint64_t view_tick;
    uint64_t announced_tick; /* It was last sent a view or a shared message in this tick. */
    uint64_t pong_heartbeat_tick;
    uint64_t complete_tick; /* While it is not up to date, this is the last tick of which it has had every frame. */
    uint64_t touch_seq, touch_tick;

    sc_inflow inflow;
    int64_t opened_us;
    char peer[48];

    UT_hash_handle hh, socket_hh;
    uint32_t wheel_slot;
    sc_connection *wheel_prev, *wheel_next, *pending_prev, *pending_next, *closed_next;
};

typedef struct {
    sc_connection *by_id, *by_socket;
    sc_connection **wheel;      /* The timer wheel has a list for each tick of a second. */
    sc_connection **releases;   /* For each tick of a second, these connections have their held frames written. */
    uint64_t next_release_tick; /* The turns of all earlier ticks are over. */
    sc_connection *pending;     /* These connections are waiting to be sent something. */
    sc_connection *closed;      /* These connections are freed when the next tick begins. */
    uint64_t opened_count;
    size_t greeted_count;
    int64_t last_opened_us;
    SC_ARRAY(sc_buffer *) scratch; /* Short messages reuse these buffers; `scratch_used` were filled in this tick. */
    size_t scratch_used;
    uint64_t log_period_tick; /* The allowance of log lines was last renewed in this tick. */
    int logged_lines;
} sc_connection_table;

/* A hidden or slow connection is sent no frames. */
static inline bool sc_connection_is_paused(const sc_connection *connection) {
    return connection->hidden || connection->progress.behind;
}

static inline bool sc_connection_has_all_frames(const sc_connection *connection) {
    return !sc_connection_is_paused(connection) && !(connection->pending & SC_PENDING_KEY_FRAME);
}

void sc_connection_open(sc_fanout *fanout, const sc_connection_event *event);
/* Both return NULL if the connection has closed. */
sc_connection *sc_connection_find(const sc_fanout *fanout, sc_connection_id id);
sc_connection *sc_connection_of_socket(const sc_fanout *fanout, sc_connection_id socket);
/* The connection must have no subscriptions. */
void sc_connection_destroy(sc_fanout *fanout, sc_connection *connection);
/* Moves the connection to the slot `phase % hz` of the timer wheel. */
void sc_connection_schedule(sc_fanout *fanout, sc_connection *connection, uint64_t phase);

/* Adds to the connection's sc_pending flags, and has it visited by the passes of the tick. */
void sc_connection_add_pending(sc_fanout *fanout, sc_connection *connection, unsigned pending);
/* Stops those visits, and leaves the flags as they are. */
void sc_connection_unlist_pending(sc_fanout *fanout, sc_connection *connection);

void sc_message_write_as(sc_buffer *out, sc_wire_format format, const sc_message *message);
/* Returns the message in the connection's format, in a buffer that is reused in a later tick. */
sc_buffer *sc_connection_encode(sc_fanout *fanout, const sc_connection *connection, const sc_message *message);
/* Queues the buffer, behind any frames that were being held. */
void sc_connection_send(sc_fanout *fanout, sc_connection *connection, sc_buffer *buffer);
/* Holds the buffer until the connection's rate allows the next write. */
void sc_connection_send_paced(sc_fanout *fanout, sc_connection *connection, sc_buffer *buffer);
/* Queues the held frames of the connections whose turn has come. */
void sc_connection_release_due(sc_fanout *fanout);
void sc_connection_send_message(sc_fanout *fanout, sc_connection *connection, const sc_message *message);
/* Sends a heartbeat that has no hashes. */
void sc_connection_send_heartbeat(sc_fanout *fanout, sc_connection *connection, uint64_t tick);
/* Writes what has been queued for the connection now, ahead of the others. */
void sc_connection_flush_now(sc_fanout *fanout, const sc_connection *connection);
size_t sc_connection_backlog(const sc_fanout *fanout, const sc_connection *connection);
/* Queues an input that has only the connection's id. */
void sc_connection_report(sc_fanout *fanout, const sc_connection *connection, sc_input_type type);

/* Notes that either end has closed the connection. It stays in its lists, so that a pass under way is not upset. */
void sc_connection_mark_closed(sc_fanout *fanout, sc_connection *connection);
void sc_connection_close(sc_fanout *fanout, sc_connection *connection, sc_bye_code code, const char *reason);
void sc_connection_refuse(sc_fanout *fanout, sc_connection *connection, sc_cause cause, const char *reason);
