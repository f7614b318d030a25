#include "client/core/mirrors.h"

#include <assert.h>

static bool holds(const sc_mirror_set *set, const sc_mirrored_stream *stream) {
    return set->layers[SC_VIEW_STAGE] == stream || set->layers[SC_VIEW_OVERLAY] == stream;
}

static sc_mirrored_stream *find(const sc_mirror_set *set, uint32_t id) {
    for (int i = 0; id && i < SC_VIEW_STREAMS; i++)
        if (set->layers[i] && set->layers[i]->id == id) return set->layers[i];
    return NULL;
}

/* Puts `next`, whose texts are borrowed, in the place of *set, and frees the streams that neither set holds. */
static void replace(sc_mirrors *mirrors, sc_mirror_set *set, sc_mirror_set next) {
    /* No stream is in both layers, or the loop below would free it twice. */
    assert(!next.layers[SC_VIEW_STAGE] || next.layers[SC_VIEW_STAGE] != next.layers[SC_VIEW_OVERLAY]);
    sc_mirror_set old = *set;
    next.view.screen = next.view.screen && next.view.screen[0] ? sc_copy_text(next.view.screen) : NULL;
    next.view.notice = next.view.notice && next.view.notice[0] ? sc_copy_text(next.view.notice) : NULL;
    *set = next;
    for (int i = 0; i < SC_VIEW_STREAMS; i++) {
        sc_mirrored_stream *stream = old.layers[i];
        if (!stream || holds(&mirrors->newest, stream) || holds(&mirrors->shown, stream)) continue;
        sc_mirror_destroy(stream->mirror);
        free(stream);
    }
    free((char *)old.view.screen);
    free((char *)old.view.notice);
}

void sc_mirrors_finish(sc_mirrors *mirrors) {
    replace(mirrors, &mirrors->newest, (sc_mirror_set){0});
    replace(mirrors, &mirrors->shown, (sc_mirror_set){0});
}

void sc_mirrors_welcome(sc_mirrors *mirrors, bool new_run) {
    replace(mirrors, &mirrors->newest, (sc_mirror_set){0});
    mirrors->pending = false;
    for (int i = 0; new_run && i < SC_VIEW_STREAMS; i++)
        if (mirrors->shown.layers[i]) mirrors->shown.layers[i]->id = 0;
}

static sc_mirrored_stream *stream_for(sc_mirrors *mirrors, uint32_t id) {
    sc_mirrored_stream *stream = find(&mirrors->newest, id);
    if (stream || !id) return stream;
    stream = find(&mirrors->shown, id);
    if (!stream) {
        stream = SC_NEW(sc_mirrored_stream);
        stream->id = id;
        stream->mirror = sc_mirror_create();
        if (mirrors->max_nodes) sc_mirror_limit(stream->mirror, mirrors->max_nodes);
    }
    stream->state = SC_MIRROR_AWAITING_KEY;
    stream->wants_key = false;
    return stream;
}

void sc_mirrors_view(sc_mirrors *mirrors, const sc_msg_view *view) {
    sc_mirror_set next = {.view = *view, .present = true};
    next.layers[SC_VIEW_STAGE] = stream_for(mirrors, view->stream);
    if (view->overlay != view->stream) next.layers[SC_VIEW_OVERLAY] = stream_for(mirrors, view->overlay);
    replace(mirrors, &mirrors->newest, next);
    mirrors->pending = true;
}

static void mark_desynced(sc_mirrors *mirrors, sc_mirrored_stream *stream, sc_mirror_sync state) {
    mirrors->info->desyncs += !stream->wants_key;
    stream->state = state;
    stream->wants_key = true;
}

void sc_mirrors_frame(sc_mirrors *mirrors, bool key, const sc_msg_frame *frame) {
    sc_mirrored_stream *stream = find(&mirrors->newest, frame->stream);
    if (!stream || (!key && stream->state == SC_MIRROR_AWAITING_KEY)) return;
    if (!sc_mirror_apply(stream->mirror, frame->bytes, NULL)) {
        mark_desynced(mirrors, stream, SC_MIRROR_AWAITING_KEY);
        return;
    }
    mirrors->info->frames++;
    mirrors->changed |= holds(&mirrors->shown, stream);
    if (!key) return;
    mirrors->info->key_frames++;
    stream->state = SC_MIRROR_SYNCED;
    stream->wants_key = false;
}

void sc_mirrors_check(sc_mirrors *mirrors, const sc_msg_heartbeat *heartbeat) {
    for (size_t i = 0; i < heartbeat->count; i++) {
        sc_mirrored_stream *stream = find(&mirrors->newest, heartbeat->hashes[i].stream);
        if (!stream || stream->state != SC_MIRROR_SYNCED) continue;
        mirrors->info->hash_checks++;
        if (sc_mirror_hash(stream->mirror) != heartbeat->hashes[i].hash)
            mark_desynced(mirrors, stream, SC_MIRROR_MISMATCHED);
    }
}

void sc_mirrors_lost(sc_mirrors *mirrors) {
    for (int i = 0; i < SC_VIEW_STREAMS; i++) {
        sc_mirrored_stream *stream = mirrors->newest.layers[i];
        if (stream) *stream = (sc_mirrored_stream){.id = stream->id, .mirror = stream->mirror, .wants_key = true};
    }
}

bool sc_mirrors_settle(sc_mirrors *mirrors, const sc_asset_tracker *tracker) {
    bool keyed = mirrors->newest.present, supplied = true, new_supplied = true;
    for (int i = 0; keyed && i < SC_VIEW_STREAMS; i++) {
        const sc_mirrored_stream *stream = mirrors->newest.layers[i];
        if (!stream) continue;
        keyed = stream->state != SC_MIRROR_AWAITING_KEY;
        if (!keyed || sc_asset_tracker_settled(tracker, stream->mirror)) continue;
        supplied = false;
        new_supplied &= holds(&mirrors->shown, stream);
    }
    /* When there is no old picture to keep, the new one is shown before its assets arrive. */
    if (mirrors->pending && keyed && (new_supplied || !mirrors->shown.layers[SC_VIEW_STAGE])) {
        replace(mirrors, &mirrors->shown, mirrors->newest);
        mirrors->pending = false;
        mirrors->changed = true;
    }
    return keyed && supplied;
}

int64_t sc_mirrors_resync_due(const sc_mirrors *mirrors) {
    int64_t due_us = SC_NEVER;
    for (int i = 0; i < SC_VIEW_STREAMS; i++) {
        const sc_mirrored_stream *stream = mirrors->newest.layers[i];
        if (stream && stream->wants_key)
            due_us = SC_MIN(due_us, stream->requests ? stream->next_request_us : INT64_MIN);
    }
    return due_us;
}

uint32_t sc_mirrors_take_resync(sc_mirrors *mirrors, int64_t now_us) {
    for (int i = 0; i < SC_VIEW_STREAMS; i++) {
        sc_mirrored_stream *stream = mirrors->newest.layers[i];
        if (!stream || !stream->wants_key || (stream->requests && now_us < stream->next_request_us)) continue;
        if (now_us - stream->next_request_us > SC_RESYNC_RESET_US) stream->requests = 0;
        stream->next_request_us = now_us + sc_backoff_us(SC_FIRST_RESYNC_US, SC_LONGEST_RESYNC_US, stream->requests);
        stream->requests++;
        return stream->id;
    }
    return 0;
}
