/* Nothing here visits every line in a tick: a line that is owed something is on the pending list, and each has its turn
 * in the rounds once a second. So a client on a still stage costs almost nothing. */
#include "server/clients/state.h"

enum { OWED_BEFORE_FRAMES = SC_OWED_CLOCK | SC_OWED_VIEW | SC_OWED_PRELOAD };

static bool paused(const sc_line *line) { return line->hidden || line->behind; }

/* Whether it has had every frame so far. */
static bool whole(const sc_line *line) { return !paused(line) && !(line->owed & SC_OWED_KEY); }

void sc_delivery_owe(sc_clients *audience, sc_line *line, unsigned owed) {
    line->owed |= owed;
    if (line->pending) return;
    line->pending = true;
    DL_APPEND2(audience->pending, line, pending_prev, pending_next);
}

void sc_delivery_owe_all(sc_clients *audience, unsigned owed) {
    for (sc_line *line = audience->lines; line; line = line->hh.next)
        if (line->client) sc_delivery_owe(audience, line, owed);
}

static void take_off_pending(sc_clients *audience, sc_line *line) {
    if (line->pending) DL_DELETE2(audience->pending, line, pending_prev, pending_next);
    line->pending = false;
}

/* ---- Feeds. */

static void owe_key(sc_clients *audience, sc_line *line) {
    if (whole(line)) line->whole_tick = audience->sent_tick;
    sc_delivery_owe(audience, line, SC_OWED_KEY);
}

static void interrupt_feed(sc_clients *audience, sc_feed *feed) {
    owe_key(audience, feed->line);
    if (feed->live) feed->oldest_key = audience->sent_tick;
    feed->live = false;
}

void sc_delivery_interrupt(sc_clients *audience, sc_line *line) {
    for (int layer = 0; layer < SC_LAYER_COUNT; layer++) interrupt_feed(audience, &line->feeds[layer]);
}

void sc_delivery_tune(sc_clients *audience, sc_line *line, int layer, sc_stream *stream) {
    sc_feed *feed = &line->feeds[layer];
    if (feed->stream == stream) return;
    if (feed->stream) sc_stream_remove_feed(audience, feed);
    sc_delivery_owe(audience, line, SC_OWED_VIEW);
    if (!stream) return;
    sc_stream_add_feed(stream, feed);
    feed->tuned_tick = line->assets_tick = audience->tick;
    owe_key(audience, line);
    /* A stage's watchers take their turn together, so that its hash is worked out once a second. */
    if (layer == SC_SURFACE) sc_line_schedule(audience, line, stream->id);
}

void sc_delivery_start(sc_clients *audience, sc_line *line) {
    owe_key(audience, line);
    sc_delivery_owe(audience, line, SC_OWED_CLOCK | SC_OWED_VIEW | (audience->preload_count ? SC_OWED_PRELOAD : 0));
}

void sc_delivery_stop(sc_clients *audience, sc_line *line) {
    for (int layer = 0; layer < SC_LAYER_COUNT; layer++) sc_delivery_tune(audience, line, layer, NULL);
    take_off_pending(audience, line);
}

void sc_delivery_resync(sc_clients *audience, sc_line *line, uint32_t stream) {
    for (int layer = 0; layer < SC_LAYER_COUNT; layer++) {
        sc_feed *feed = &line->feeds[layer];
        if (!feed->live || feed->stream->id != stream) continue;
        audience->counters.desyncs++;
        interrupt_feed(audience, feed);
    }
}

void sc_delivery_touched(sc_clients *audience, sc_line *line, uint64_t seq) {
    line->touch_seq = seq;
    line->touch_tick = audience->tick;
    sc_delivery_owe(audience, line, SC_OWED_TOUCHED);
}

void sc_delivery_hide(sc_clients *audience, sc_line *line, bool hidden) {
    if (line->hidden == hidden) return;
    sc_delivery_interrupt(audience, line);
    line->hidden = hidden;
}

/* ---- The passes. */

void sc_delivery_announce(sc_clients *audience) {
    sc_preloads_notice(audience);
    sc_line *line;
    DL_FOREACH2(audience->pending, line, pending_next) {
        if (paused(line) || !(line->owed & OWED_BEFORE_FRAMES)) continue;
        if (line->owed & SC_OWED_CLOCK)
            sc_line_tell(audience, line, &(sc_message){SC_MSG_CLOCK, .clock = {audience->tick, audience->due_us}});
        if (line->owed & SC_OWED_VIEW) sc_views_tell(audience, line);
        if (line->owed & SC_OWED_PRELOAD) sc_preloads_tell(audience, line);
        line->owed &= ~(unsigned)OWED_BEFORE_FRAMES;
    }
}

/* An overlay's hash is told only after it has changed, so that the watchers of a stage can share one heartbeat. */
static void tell_hashes(sc_clients *audience, sc_line *line) {
    sc_feed *overlay = &line->feeds[SC_OVERLAY];
    sc_stream *stage = line->feeds[SC_SURFACE].stream;
    bool overlay_changed = overlay->stream && overlay->hashed_tick <= overlay->stream->changed_tick;
    if (stage && !overlay_changed && line->form == SC_FORM_BINARY) {
        sc_line_send(audience, line, sc_stream_heartbeat(audience, stage));
        return;
    }
    sc_stream_hash hashes[SC_LAYER_COUNT];
    size_t count = 0;
    if (stage) hashes[count++] = (sc_stream_hash){stage->id, sc_stream_state_hash(audience, stage)};
    if (overlay->stream)
        hashes[count++] = (sc_stream_hash){overlay->stream->id, sc_stream_state_hash(audience, overlay->stream)};
    overlay->hashed_tick = audience->tick + 1;
    sc_line_tell(audience, line, &(sc_message){SC_MSG_HEARTBEAT, .heartbeat = {audience->tick, hashes, count}});
}

static void conclude(sc_clients *audience, sc_line *line) {
    if (line->owed & SC_OWED_CHECK) sc_lag_check_backlog(audience, line);
    bool answered = line->owed & SC_OWED_TOUCHED && whole(line);
    if (answered) {
        sc_line_tell(audience, line, &(sc_message){SC_MSG_TOUCHED, .touched = {line->touch_seq, line->touch_tick}});
        line->owed &= ~(unsigned)SC_OWED_TOUCHED;
    }
    if (line->owed & SC_OWED_HEARTBEAT && !line->behind) {
        if (whole(line))
            tell_hashes(audience, line);
        else if (audience->tick - line->whole_tick > sc_ticks_in(audience, 1)) /* else its key frame will do */
            sc_line_tell_heartbeat(audience, line, line->whole_tick);
    }
    /* Writing to a thousand sockets takes milliseconds, so whoever waits to see what a touch did goes first. */
    if (answered && audience->hurries_left) {
        audience->hurries_left--;
        sc_line_hurry(audience, line);
    }
    line->owed &= ~(unsigned)(SC_OWED_CHECK | SC_OWED_HEARTBEAT);
    if (!line->owed || paused(line)) take_off_pending(audience, line);
}

void sc_delivery_conclude(sc_clients *audience) {
    sc_line *line, *next;
    DL_FOREACH_SAFE2(audience->pending, line, next, pending_next) conclude(audience, line);
}

static void catch_up(sc_clients *audience, sc_line *line) {
    size_t bytes = 0;
    bool all_live = true;
    for (int layer = SC_LAYER_COUNT - 1; layer >= 0; layer--) {
        sc_feed *feed = &line->feeds[layer];
        if (feed->stream && !feed->live) bytes += sc_stream_catch_up(audience, feed);
        all_live &= !feed->stream || feed->live;
    }
    if (bytes) {
        line->key_bytes = SC_MAX(line->key_bytes, bytes);
        line->keyed_tick = audience->tick;
    }
    if (all_live) {
        line->owed &= ~(unsigned)SC_OWED_KEY;
        sc_line_tell_heartbeat(audience, line, audience->tick);
        conclude(audience, line);
    }
}

void sc_delivery_key_frames(sc_clients *audience) {
    sc_line *line, *next;
    DL_FOREACH_SAFE2(audience->pending, line, next, pending_next) {
        if (audience->spare_key_bytes <= 0) return;
        /* One that has drained since this tick's announcements must hear them first. */
        if (line->closed || (line->owed & (SC_OWED_KEY | OWED_BEFORE_FRAMES)) != SC_OWED_KEY) continue;
        catch_up(audience, line);
    }
}
