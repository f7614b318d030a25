/* One connection, from the gateway's OPENED until the tick after its CLOSED. */
#pragma once

#include "server/clients/client.h"

typedef struct sc_line sc_line;
typedef struct sc_stream sc_stream;

typedef enum { SC_FORM_BINARY, SC_FORM_JSON, SC_FORM_COUNT } sc_form;

/* A line's place among the watchers of a stream. */
typedef struct sc_feed {
    sc_line *line;
    struct sc_feed *prev, *next;
    bool live;            /* it has had a key frame and every delta since */
    sc_stream *stream;    /* NULL: this layer shows nothing */
    uint64_t oldest_key;  /* the tick before which a key frame would take it back in time */
    uint64_t tuned_tick;  /* when it was given the stream */
    uint64_t hashed_tick; /* one more than the tick of the last hash that it was told */
} sc_feed;

typedef enum {
    SC_OWED_CLOCK = 1,
    SC_OWED_VIEW = 2,
    SC_OWED_PRELOAD = 4,
    SC_OWED_KEY = 8, /* some feed is not live */
    SC_OWED_TOUCHED = 16,
    SC_OWED_HEARTBEAT = 32,
    SC_OWED_CHECK = 64, /* enough has been queued to look at its backlog */
} sc_owed;

typedef struct {
    sc_rect rect;
    uint64_t until_tick;
} sc_past_rect;

struct sc_line {
    /* First, what each frame touches, in one cache line. */
    sc_connection_id id;
    uint64_t framed_tick;  /* of the last frame that it was sent */
    uint64_t unacked_tick; /* no frame that it has yet to acknowledge is older */
    size_t unchecked_bytes;
    bool unacked;
    bool greeted; /* it has said hello */
    bool closed;  /* by either end; what it sent before that still counts */
    sc_form form;
    sc_feed feeds[SC_LAYER_COUNT];

    uint64_t serial;
    char peer[48];
    sc_hello_info *hello_info; /* from its hello until it is admitted */
    sc_client *client;
    uint64_t heard_tick;
    int64_t heard_us;
    double spare_messages, spare_bytes; /* what it may still send at once */

    unsigned owed;
    bool pending;
    bool hidden, behind; /* either stops its frames */
    uint64_t whole_tick; /* while a feed is not live: the last tick that it has had all of */
    uint64_t acked_tick, behind_tick, keyed_tick;
    size_t key_bytes; /* of key frames that it has not yet caught up from, which excuse it */
    size_t last_backlog;

    sc_view view; /* as it has been told, or is about to be */
    SC_ARRAY(sc_past_rect) past_rects;
    uint64_t move_ticket; /* its last letter, if that is a move that later ones may join */
    uint64_t touch_seq, touch_tick;
    uint64_t tally_tick; /* since that tick began, it has sent this many fingers to the inbox: */
    size_t tally;
    bool undeclared;    /* its view is a notice that its screen is not declared */
    bool status_posted; /* the status below waits in the inbox */
    bool overflowed;    /* the inbox had no room for a touch, and its fingers are about to be cancelled */

    sc_msg_status status;
    uint64_t assets_tick; /* when it was last given a stream or a preload list */

    UT_hash_handle hh;
    uint32_t round;
    sc_line *round_prev, *round_next, *pending_prev, *pending_next;
};

/* It must have no guest. */
void sc_line_destroy(sc_clients *audience, sc_line *line);
/* Has it visited on those ticks that leave the same remainder as `phase` in a second. */
void sc_line_schedule(sc_clients *audience, sc_line *line, uint64_t phase);
/* Visits this tick's share of the lines. */
void sc_lines_make_round(sc_clients *audience);

void sc_form_write(sc_buffer *out, sc_form form, const sc_message *message);
void sc_line_send(sc_clients *audience, sc_line *line, sc_buffer *buffer);
void sc_line_tell(sc_clients *audience, sc_line *line, const sc_message *message);
/* With no hashes. */
void sc_line_tell_heartbeat(sc_clients *audience, sc_line *line, uint64_t tick);
/* What it has been sent is written now, ahead of the others. */
void sc_line_hurry(sc_clients *audience, const sc_line *line);
size_t sc_line_backlog(const sc_clients *audience, const sc_line *line);

/* Has the handler called with this connection's id in its turn, after what is waiting in the inbox. */
void sc_line_post(sc_clients *audience, const sc_line *line, sc_letter_handler *handler);
/* For a handler whose payload starts with such an id: NULL if the line has gone, or the server is ending. */
sc_line *sc_line_of_letter(const sc_clients *audience, const void *payload, bool apply);

/* Says goodbye and closes. Its guest goes away on the next tick, unless it has been detached by then. */
void sc_line_close(sc_clients *audience, sc_line *line, sc_bye_code code, const char *reason);
/* The same, counted and logged. */
void sc_line_refuse(sc_clients *audience, sc_line *line, sc_cause cause, const char *reason);
/* Parts it from its guest, and tells the scene nothing. */
void sc_line_detach(sc_clients *audience, sc_line *line);
