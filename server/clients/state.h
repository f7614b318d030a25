/* What the files of this room share.
 *
 *     line       one connection: reading it, its limits, closing it
 *     admission  hello, keys and resume tokens: gives a line its guest
 *     guest      a client's life, as the scene hears of it
 *     views      what each client is to see
 *     fingers    touches, through the inbox
 *     aim        touches, from a picture to the stages behind it
 *     local      clients with no socket
 *     stream     one stage's encoder, its watchers and its cached key frames
 *     delivery   what each line is owed, and heartbeats
 *     lag        whether a line keeps up, and skipping when it does not
 *     preloads   the assets that a line is told of, and whether it holds them
 *
 * Patience is counted in ticks and not in time, so that a stalled server does not blame its clients. */
#pragma once

#include <utlist.h>

#include "server/clients/client.h"
#include "server/clients/line.h"
#include "server/clients/stream.h"

/* Of admissions, and of leaves at the end of the grace time: a crowd's callbacks must not hold up those who are there.
 */
enum { SC_CLIENT_EVENTS_PER_S = 3000 };

/* The last client that a declared screen had. */
typedef struct {
    int64_t heard_us;
    double rtt_s, fps;
    uint32_t asset_errors;
    UT_hash_handle hh;
    char name[];
} sc_sighting;

struct sc_clients {
    sc_clients_desc desc; /* its join key is a copy */
    int hz;
    char run[SC_ASSET_HEX_SIZE];
    char *join_url;
    sc_port port;
    sc_inbox *inbox;
    sc_reader *reader;
    sc_counters counters;
    sc_screen_table *screen_table;

    uint64_t tick, sent_tick; /* the one under way or last taken in; the last whose deltas have gone out */
    int64_t due_us;           /* of `tick` */
    uint64_t clock_tick;      /* with its time, where the ticks were last known to be on schedule */
    int64_t clock_us;

    sc_line *lines;   /* by id */
    sc_line **rounds; /* a list for each tick of a second: each line is visited once a second */
    sc_line *pending; /* those that are owed something */
    uint64_t line_serial;
    size_t admissions_left, hurries_left; /* in this tick */

    sc_client *guests;           /* by id */
    sc_client *away, *unsettled; /* oldest first */
    sc_client_id last_client_id;
    size_t preview_count;
    sc_sighting *sightings;

    sc_stream *streams, *busy_streams;
    uint32_t last_stream_id;
    size_t stream_count;
    /* What all streams together may still spend; below 0 it is a debt, which the next ticks pay off. */
    int64_t spare_key_bytes, spare_json_bytes;

    sc_buffer *preloads[SC_FORM_COUNT]; /* the message, made when first needed */
    size_t preload_count;
    SC_ARRAY(sc_buffer *) notes; /* for short messages; the first `notes_used` were filled in this tick */
    size_t notes_used;
    uint64_t complaint_tick; /* when the log's allowance of complaints was last filled */
    int complaints_left;
};

static inline uint64_t sc_ticks_in(const sc_clients *audience, uint64_t seconds) {
    return seconds * (uint64_t)audience->hz;
}

/* Whether the log may have another line about a client. A flood of them gets a few lines, and the counters. */
bool sc_clients_may_complain(sc_clients *audience);

/* ---- admission.c */

void sc_admission_receive(sc_clients *audience, sc_line *line, const sc_msg_hello *hello);
/* Expels it, and returns false, if its key does not fit the screens as they are now. */
bool sc_admission_recheck(sc_clients *audience, sc_client *client);

/* ---- fingers.c */

void sc_fingers_receive(sc_clients *audience, sc_line *line, const sc_msg_touch *touch);

/* ---- delivery.c */

/* `owed` is a set of sc_owed. */
void sc_delivery_owe(sc_clients *audience, sc_line *line, unsigned owed);
/* Owes it to every client that is connected. */
void sc_delivery_owe_all(sc_clients *audience, unsigned owed);
/* Starts to serve a line that has been given its guest; stops. */
void sc_delivery_start(sc_clients *audience, sc_line *line);
void sc_delivery_stop(sc_clients *audience, sc_line *line);
/* Has the line's feed for one layer follow this stream, which may be NULL. */
void sc_delivery_tune(sc_clients *audience, sc_line *line, int layer, sc_stream *stream);
void sc_delivery_touched(sc_clients *audience, sc_line *line, uint64_t seq);
void sc_delivery_resync(sc_clients *audience, sc_line *line, uint32_t stream);
void sc_delivery_hide(sc_clients *audience, sc_line *line, bool hidden);
/* Stops its frames, until it is sent new key frames. */
void sc_delivery_interrupt(sc_clients *audience, sc_line *line);
/* A tick's three passes: what goes before its deltas, what goes after them, and key frames. */
void sc_delivery_announce(sc_clients *audience);
void sc_delivery_conclude(sc_clients *audience);
void sc_delivery_key_frames(sc_clients *audience);

/* ---- lag.c */

void sc_lag_ack(sc_clients *audience, sc_line *line, uint64_t tick);
/* Stops its frames until its link has drained. Then it skips to now. */
void sc_lag_skip(sc_clients *audience, sc_line *line);
/* Has it skip if too much is waiting for it. */
void sc_lag_check_backlog(sc_clients *audience, sc_line *line);
/* Once a second for each line: it is owed a heartbeat if it keeps up. */
void sc_lag_visit(sc_clients *audience, sc_line *line);

/* ---- preloads.c */

/* Owes everybody the list if it has changed. */
void sc_preloads_notice(sc_clients *audience);
void sc_preloads_tell(sc_clients *audience, sc_line *line);
/* Whether it holds those, and every asset that its stages use. */
bool sc_preloads_held(const sc_clients *audience, const sc_line *line);

/* ---- views.c */

/* Works out what each unsettled client is to see. */
void sc_views_settle(sc_clients *audience);
void sc_views_tell(sc_clients *audience, sc_line *line);

/* ---- report.c */

/* Remembers that this connected client was on its screen until now. */
void sc_sightings_note(sc_clients *audience, const sc_client *client);
void sc_sightings_forget(sc_clients *audience);
