/* From the messages that make the picture to the picture itself. They wait in one queue, in the order they came, until
 * the playhead reaches their tick. */
#pragma once

#include "client/core/playhead.h"
#include "client/core/streams.h"

enum {
    SC_MAX_QUEUE_BYTES = 64 * 1024 * 1024,
    SC_MAX_OVERDUE_US = 3000000, /* a queue whose head is later than this is not being played */
};

typedef struct {
    bool immediate;
    const sc_session_hooks *hooks;
    sc_reader *reader;
    sc_playhead playhead;
    sc_needs needs;
    sc_streams streams;

    sc_buffer *queue; /* records, from `head` on */
    size_t head;
    sc_buffer *last_view;               /* as it came, for when the queue is thrown away */
    bool welcomed, new_run;             /* news for the next advance, which come before the queue */
    bool lost;                          /* the queue overflowed: frames are dropped until the next advance */
    uint32_t ids[SC_LAYER_COUNT];       /* of the newest view's streams */
    uint64_t ticks[SC_LAYER_COUNT];     /* of the newest frame of each */
    bool viewed, keyed[SC_LAYER_COUNT]; /* what has come on this connection */
    uint64_t view_tick;
    uint64_t newest_tick; /* that any frame or heartbeat had */
    uint64_t whole_tick;  /* every frame up to it has arrived */

    char *identify, *identify_shown;
    int64_t identify_until_us;
    sc_showing showing;
} sc_playout;

/* The last three are borrowed for its life. */
void sc_playout_init(sc_playout *playout, bool immediate, const sc_session_hooks *hooks, sc_reader *reader,
                     sc_session_info *info);
void sc_playout_finish(sc_playout *playout);

void sc_playout_welcome(sc_playout *playout, int hz, bool new_run);
/* Any later message of the server's; `bytes` is all of it. Unless it is immediate, this changes no mirror. */
void sc_playout_take(sc_playout *playout, const sc_message *message, sc_bytes bytes, int64_t now_us);
const sc_showing *sc_playout_advance(sc_playout *playout, int64_t now_us);

/* The last tick up to which it holds every asset that was named. False if there is none. */
bool sc_playout_ready_tick(const sc_playout *playout, uint64_t *tick);
/* Fills in what the last advance showed. */
void sc_playout_aim(const sc_playout *playout, sc_msg_touch *touch);
