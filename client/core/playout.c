#include "client/core/playout.h"

#include <assert.h>
#include <math.h>
#include <string.h>

enum { KEPT_QUEUE_BYTES = 1024 * 1024 }; /* A queue that has grown past this size is freed when it empties. */

typedef struct {
    uint64_t tick;
    int64_t arrived_us;
    size_t size; /* This is the size of the message, which follows in the queue. */
} queued_message;

void sc_playout_init(sc_playout *playout, bool immediate, const sc_session_hooks *hooks, sc_reader *reader,
                     sc_session_info *info) {
    *playout = (sc_playout){.immediate = immediate,
                            .hooks = hooks,
                            .reader = reader,
                            .tracker.hooks = hooks,
                            .mirrors.info = info,
                            .queue = sc_buffer_create(0)};
}

void sc_playout_finish(sc_playout *playout) {
    sc_mirrors_finish(&playout->mirrors);
    sc_asset_tracker_finish(&playout->tracker);
    sc_media_list_finish(&playout->media);
    sc_buffer_release(playout->queue);
    sc_buffer_release(playout->last_view);
    free(playout->identify);
    free(playout->identify_shown);
}

/* ---- The queue. */

static bool peek(const sc_playout *playout, queued_message *first) {
    if (playout->head == playout->queue->size) return false;
    assert(playout->head + sizeof *first <= playout->queue->size);
    memcpy(first, playout->queue->data + playout->head, sizeof *first);
    return true;
}

static void push(sc_playout *playout, uint64_t tick, sc_bytes bytes, int64_t now_us) {
    assert(!playout->immediate && !playout->lost);
    sc_buffer *queue = playout->queue;
    if (playout->head > queue->size / 2) {
        memmove(queue->data, queue->data + playout->head, queue->size - playout->head);
        queue->size -= playout->head;
        playout->head = 0;
    }
    sc_buffer_append(queue, &(queued_message){tick, now_us, bytes.size}, sizeof(queued_message));
    sc_buffer_append(queue, bytes.data, bytes.size);
}

static void empty_queue(sc_playout *playout) {
    if (playout->queue->capacity > KEPT_QUEUE_BYTES) {
        sc_buffer_release(playout->queue);
        playout->queue = sc_buffer_create(0);
    }
    playout->head = playout->queue->size = 0;
}

static bool overflowing(const sc_playout *playout, int64_t now_us) {
    queued_message first;
    if (!peek(playout, &first)) return false;
    return playout->queue->size - playout->head - first.size > SC_MAX_PLAYOUT_QUEUE_BYTES ||
           now_us - first.arrived_us > sc_playhead_delay(&playout->playhead) + SC_MAX_OVERDUE_US;
}

/* ---- Playing. */

static void play(sc_playout *playout, const sc_message *message) {
    switch (message->type) {
    case SC_MSG_KEY:
    case SC_MSG_DELTA: sc_mirrors_frame(&playout->mirrors, message->type == SC_MSG_KEY, &message->frame); break;
    case SC_MSG_VIEW: sc_mirrors_view(&playout->mirrors, &message->view); break;
    case SC_MSG_HEARTBEAT: sc_mirrors_check(&playout->mirrors, &message->heartbeat); break;
    case SC_MSG_TOUCHED:
        if (playout->hooks->touched) playout->hooks->touched(playout->hooks->context, (uint32_t)message->touched.seq);
        break;
    default: break;
    }
}

/* Plays a queued message, which was validated when it arrived. */
static void play_bytes(sc_playout *playout, sc_bytes bytes) {
    sc_message message;
    message.type = sc_frame_peek(bytes, &message.frame);
    message.frame.bytes = bytes;
    if (message.type != SC_MSG_UNKNOWN || sc_read_from_server(playout->reader, &bytes, &message, NULL) == SC_ACCEPTED)
        play(playout, &message);
}

static void apply_pending_resets(sc_playout *playout) {
    if (playout->welcomed) sc_mirrors_welcome(&playout->mirrors, playout->new_run);
    if (playout->new_run) playout->showing.tick = 0;
    if (playout->lost) {
        if (playout->viewed) play_bytes(playout, sc_buffer_bytes(playout->last_view));
        sc_mirrors_lost(&playout->mirrors);
    }
    playout->welcomed = playout->new_run = playout->lost = false;
}

static void play_until(sc_playout *playout, double tick) {
    for (queued_message first; peek(playout, &first) && (double)first.tick <= tick;) {
        const uint8_t *message = playout->queue->data + playout->head + sizeof first;
        playout->head += sizeof first + first.size;
        play_bytes(playout, (sc_bytes){message, first.size});
    }
    if (playout->head == playout->queue->size && playout->head) empty_queue(playout);
}

/* ---- Receiving. */

void sc_playout_welcome(sc_playout *playout, int hz, bool new_run) {
    assert(hz > 0);
    if (new_run) {
        playout->playhead = (sc_playhead){0};
        playout->newest_tick = playout->frame_tick = playout->complete_tick = 0;
        sc_asset_tracker_restart(&playout->tracker);
    }
    playout->playhead.hz = hz;
    sc_media_list_restart(&playout->media, new_run);
    empty_queue(playout);
    playout->welcomed = true;
    playout->new_run |= new_run;
    playout->lost = playout->viewed = false;
    memset(playout->ids, 0, sizeof playout->ids);
    if (playout->immediate) apply_pending_resets(playout);
}

static void note_view(sc_playout *playout, const sc_msg_view *view, sc_bytes bytes) {
    const uint32_t ids[SC_VIEW_STREAMS] = {view->stream, view->overlay};
    for (int i = 0; i < SC_VIEW_STREAMS; i++) {
        if (!ids[i] || ids[i] != playout->ids[i]) playout->keyed[i] = !ids[i];
        playout->ids[i] = ids[i];
    }
    playout->viewed = true;
    playout->view_tick = view->tick;
    playout->tracker.newest_tick = SC_MAX(playout->tracker.newest_tick, view->tick);
    uint32_t hz = (uint32_t)playout->playhead.hz;
    playout->playhead.ticks_per_write = view->rate && view->rate < hz ? (hz + view->rate - 1) / view->rate : 1;
    playout->playhead.fixed = view->has_delay;
    playout->playhead.fixed_delay_us = llround(sc_clamp(view->delay, 0, SC_MAX_VIEW_DELAY_SECONDS) * 1e6);
    if (!playout->immediate) sc_buffer_append(sc_buffer_reuse(&playout->last_view), bytes.data, bytes.size);
}

static void note_complete(sc_playout *playout, uint64_t tick) {
    playout->newest_tick = SC_MAX(playout->newest_tick, tick);
    playout->complete_tick = SC_MAX(playout->complete_tick, tick);
}

static void note_frame(sc_playout *playout, bool key, const sc_msg_frame *frame, int64_t now_us) {
    bool whole = true; /* A tick is complete when the frames of both streams have come. */
    for (int i = 0; i < SC_VIEW_STREAMS; i++) {
        if (playout->ids[i] == frame->stream) {
            playout->ticks[i] = frame->tick;
            playout->keyed[i] |= key;
        }
        whole &= !playout->ids[i] || playout->ticks[i] >= frame->tick;
    }
    /* The first frames after a view are old ones, so their lateness says nothing about the connection. */
    bool live = !key && frame->tick > SC_MAX(playout->view_tick, playout->newest_tick);
    if (live && !playout->immediate) sc_playhead_note_frame(&playout->playhead, frame->tick, now_us);
    note_complete(playout, frame->tick - (frame->tick && !whole));
    playout->newest_tick = SC_MAX(playout->newest_tick, frame->tick);
    playout->frame_tick = SC_MAX(playout->frame_tick, frame->tick);
    sc_asset_tracker_add_frame(&playout->tracker, frame->bytes, frame->tick, now_us);
    if (playout->hooks->media)
        sc_media_list_add_frame(&playout->media, frame->bytes, frame->stream, frame->tick, playout->view_tick);
}

/* Handles the part of a message that cannot wait. Returns true, and sets *tick, if the message must also be played. */
static bool note(sc_playout *playout, const sc_message *message, sc_bytes bytes, int64_t now_us, uint64_t *tick) {
    switch (message->type) {
    case SC_MSG_KEY:
    case SC_MSG_DELTA:
        note_frame(playout, message->type == SC_MSG_KEY, &message->frame, now_us);
        *tick = message->frame.tick;
        return true;
    case SC_MSG_VIEW:
        note_view(playout, &message->view, bytes);
        *tick = message->view.tick;
        return true;
    case SC_MSG_HEARTBEAT: note_complete(playout, *tick = message->heartbeat.tick); return message->heartbeat.count > 0;
    case SC_MSG_TOUCHED: note_complete(playout, *tick = message->touched.tick); return playout->hooks->touched != NULL;
    case SC_MSG_CLOCK:
        sc_playhead_anchor(&playout->playhead, message->clock.tick, message->clock.server_us);
        return false;
    case SC_MSG_PRELOAD:
        sc_asset_tracker_preload(&playout->tracker, message->preload.assets, message->preload.count,
                                 playout->complete_tick + 1, now_us);
        if (playout->hooks->media)
            sc_media_list_preload(&playout->media, message->preload.media, message->preload.media_count,
                                  playout->complete_tick + 1);
        return false;
    case SC_MSG_IDENTIFY:
        free(playout->identify);
        playout->identify = sc_copy_text(message->identify.text);
        playout->identify_until_us =
            now_us + llround(sc_clamp(message->identify.seconds, 0, SC_MAX_IDENTIFY_SECONDS) * 1e6);
        return false;
    default: return false;
    }
}

void sc_playout_take(sc_playout *playout, const sc_message *message, sc_bytes bytes, int64_t now_us) {
    uint64_t tick;
    assert(playout->playhead.hz > 0); /* A welcome comes before any other message. */
    if (!note(playout, message, bytes, now_us, &tick)) return;
    if (playout->immediate) {
        play(playout, message);
    } else if (playout->lost || overflowing(playout, now_us)) {
        empty_queue(playout);
        playout->lost = true;
    } else {
        push(playout, tick, bytes, now_us);
    }
}

/* ---- Showing. */

static void show_layer(sc_showing *showing, sc_layer *layer, const sc_mirrored_stream *stream, bool immediate,
                       int64_t now_us) {
    sc_layer next = {.blend = 1};
    if (stream) {
        next.mirror = stream->mirror;
        next.stream = stream->id;
        /* A mirror from an earlier server run counts other ticks, so it stands still. */
        if (!stream->id)
            next.blend = layer->blend;
        else if (!immediate && sc_mirror_moving(stream->mirror))
            next.blend = sc_clamp(showing->tick - (double)sc_mirror_tick(stream->mirror) + 1, 0, 1);
        if (stream->id && next.blend < 1) showing->next_change_us = now_us;
    }
    showing->changed |= next.blend != layer->blend;
    if (stream && showing->changed) sc_mirror_blend(next.mirror, next.blend);
    *layer = next;
}

static void show_view(sc_showing *showing, const sc_msg_view *view) {
    showing->rect = view->rect;
    if (!(view->rect.width > 0) && showing->stage.mirror) {
        const sc_node_table *table = sc_mirror_table(showing->stage.mirror);
        showing->rect = sc_node_table_box(table, SC_ROOT);
    }
    showing->rotate = (int)view->rotate;
    showing->transparent = view->transparent;
    showing->screen = view->screen;
    showing->notice = view->notice;
}

static void show_identify(sc_playout *playout, int64_t now_us) {
    sc_showing *showing = &playout->showing;
    if (playout->identify || (playout->identify_shown && now_us >= playout->identify_until_us)) {
        free(playout->identify_shown);
        showing->identify = playout->identify_shown = playout->identify;
        playout->identify = NULL;
        showing->changed = true;
    }
    if (showing->identify) showing->next_change_us = SC_MIN(showing->next_change_us, playout->identify_until_us);
}

/* The tick that is shown never goes back, and never passes what has arrived. When frames come again after a gap, all
 * that are due are applied at once, so a backlog is skipped and not played. */
static void play_due_messages(sc_playout *playout, int64_t now_us) {
    sc_showing *showing = &playout->showing;
    if (playout->immediate) {
        showing->tick = (double)playout->newest_tick;
        return;
    }
    queued_message first;
    if (!sc_playhead_known(&playout->playhead)) {
        /* A saturated connection may let no pong through, and a jerky picture is better than none. */
        if (peek(playout, &first) && now_us - first.arrived_us > SC_CLOCK_WAIT_US) {
            play_until(playout, INFINITY);
            showing->tick = (double)playout->newest_tick;
        }
        return;
    }
    double due = fmax(sc_playhead_advance(&playout->playhead, now_us), showing->tick);
    play_until(playout, ceil(due));
    showing->media.time = due / playout->playhead.hz;
    showing->tick = fmin(due, (double)playout->newest_tick);
    if (peek(playout, &first))
        showing->next_change_us = sc_playhead_when(&playout->playhead, (double)first.tick - 1) + 1;
}

static void sweep_assets(sc_playout *playout, int64_t now_us) {
    sc_mirror *mirrors[2 * SC_VIEW_STREAMS];
    for (int i = 0; i < SC_VIEW_STREAMS; i++) {
        const sc_mirrored_stream *newest = playout->mirrors.newest.layers[i], *shown = playout->mirrors.shown.layers[i];
        mirrors[i] = newest && newest != shown ? newest->mirror : NULL;
        mirrors[SC_VIEW_STREAMS + i] = shown ? shown->mirror : NULL;
    }
    sc_asset_tracker_sweep(&playout->tracker, mirrors, SC_COUNT(mirrors), now_us);
}

static void show_media(sc_playout *playout, int64_t now_us) {
    sc_showing *showing = &playout->showing;
    const sc_playhead *playhead = &playout->playhead;
    const sc_msg_view *view = &playout->mirrors.shown.view;
    sc_media_scene *scene = &showing->media;
    /* A picture from an earlier server run has mirrors without streams, whose ticks the clock does not count. */
    scene->timed = sc_playhead_known(playhead) && (showing->stage.stream || showing->overlay.stream);
    scene->hz = playhead->hz;
    scene->volume = view->has_volume ? view->volume : 1;
    scene->audio_delay = view->audio_delay;
    if (scene->timed) {
        int64_t server_us = now_us + sc_server_clock_offset(&playhead->clock, now_us);
        scene->server_time =
            (double)playhead->anchor_tick / playhead->hz + (double)(server_us - playhead->anchor_us) / 1e6;
        scene->delay = (double)sc_playhead_delay(playhead) / 1e6;
    }
    sc_mirror *const mirrors[] = {showing->stage.mirror, showing->overlay.mirror};
    sc_media_list_update(&playout->media, mirrors, scene, playout->hooks->media, playout->hooks->context);
}

const sc_showing *sc_playout_advance(sc_playout *playout, int64_t now_us) {
    sc_showing *showing = &playout->showing;
    sc_mirrors *mirrors = &playout->mirrors;
    showing->next_change_us = SC_NEVER;
    apply_pending_resets(playout);
    play_due_messages(playout, now_us);
    sweep_assets(playout, now_us);
    showing->changed = sc_asset_tracker_poll(&playout->tracker);
    showing->ready = sc_mirrors_settle(mirrors, &playout->tracker);
    showing->changed |= mirrors->changed;
    mirrors->changed = false;
    show_layer(showing, &showing->stage, mirrors->shown.layers[SC_VIEW_STAGE], playout->immediate, now_us);
    show_layer(showing, &showing->overlay, mirrors->shown.layers[SC_VIEW_OVERLAY], playout->immediate, now_us);
    show_view(showing, &mirrors->shown.view);
    show_identify(playout, now_us);
    if (playout->hooks->media) show_media(playout, now_us);
    return showing;
}

bool sc_playout_ready_tick(const sc_playout *playout, uint64_t *tick) {
    uint64_t missing = sc_asset_tracker_first_missing(&playout->tracker);
    if (playout->media.has_missing) missing = SC_MIN(missing, playout->media.first_missing_tick);
    *tick = SC_MIN(playout->complete_tick, missing - 1);
    return playout->viewed && playout->keyed[SC_VIEW_STAGE] && playout->keyed[SC_VIEW_OVERLAY] && missing > 0;
}

static uint64_t abrupt_tick_of(const sc_layer *layer) {
    return layer->stream ? sc_mirror_abrupt_tick(layer->mirror) : 0;
}

/* A frame's new nodes, flags and jumps show up to a tick early. While they show, a touch names that frame's tick,
 * because at the tick before it the server would find the nodes elsewhere, or not at all. */
static uint64_t touched_tick(const sc_showing *showing) {
    uint64_t nearest = (uint64_t)llround(showing->tick);
    return SC_MAX(nearest, SC_MAX(abrupt_tick_of(&showing->stage), abrupt_tick_of(&showing->overlay)));
}

void sc_playout_describe_touch(const sc_playout *playout, sc_msg_touch *touch) {
    touch->rect = playout->mirrors.shown.view.rect;
    if (playout->new_run) return; /* The picture is from an earlier run, whose ticks and stream ids mean nothing now. */
    touch->tick = touched_tick(&playout->showing);
    touch->stream = playout->showing.stage.stream;
    touch->overlay = playout->showing.overlay.stream;
}
