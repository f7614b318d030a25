/* The playout turns the server's messages into a picture. Messages wait in one queue, in order of arrival, until the
 * playhead reaches their tick. */
#pragma once

#include "client/core/mirrors.h"
#include "client/core/playhead.h"

typedef struct {
    bool immediate;
    const sc_session_hooks *hooks;
    sc_reader *reader;
    sc_playhead playhead;
    sc_asset_tracker tracker;
    sc_media_list media;
    sc_mirrors mirrors;

    sc_buffer *queue; /* The queued messages start at offset `head`. */
    size_t head;
    sc_buffer *last_view;                /* The newest view is kept as it came, for when the queue is dropped. */
    bool welcomed, new_run;              /* The next advance applies these resets before it plays the queue. */
    bool lost;                           /* The queue overflowed, so frames are dropped until the next advance. */
    uint32_t ids[SC_VIEW_STREAMS];       /* These are the ids of the newest view's streams. */
    uint64_t ticks[SC_VIEW_STREAMS];     /* These are the ticks of each stream's newest frame. */
    bool viewed, keyed[SC_VIEW_STREAMS]; /* These say whether a view and key frames have come on this connection. */
    uint64_t view_tick;
    uint64_t newest_tick;   /* This is the newest tick of any frame or heartbeat. */
    uint64_t frame_tick;    /* This is the newest tick of any frame. */
    uint64_t complete_tick; /* Every frame up to this tick has arrived. */

    char *identify, *identify_shown;
    int64_t identify_until_us;
    sc_showing showing;
} sc_playout;

/* `hooks`, `reader` and `info` must outlive the playout. */
void sc_playout_init(sc_playout *playout, bool immediate, const sc_session_hooks *hooks, sc_reader *reader,
                     sc_session_info *info);
void sc_playout_finish(sc_playout *playout);

void sc_playout_welcome(sc_playout *playout, int hz, bool new_run);
/* Takes any message that follows the welcome; `bytes` is its encoding. Unless the playout is immediate, no mirror
 * changes. */
void sc_playout_take(sc_playout *playout, const sc_message *message, sc_bytes bytes, int64_t now_us);
const sc_showing *sc_playout_advance(sc_playout *playout, int64_t now_us);

/* Sets *tick to the last tick whose assets are all held. Returns false if there is no such tick. */
bool sc_playout_ready_tick(const sc_playout *playout, uint64_t *tick);
/* Fills in a touch's tick, streams and rectangle from what the last advance showed. */
void sc_playout_describe_touch(const sc_playout *playout, sc_msg_touch *touch);
