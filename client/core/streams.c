#include "client/core/streams.h"

enum {
    FIRST_BACKOFF_US = 1000000,
    MOST_DOUBLINGS = 5,
    FORGIVEN_US = 60000000, /* after this long without trouble the back-off starts again */
};

static bool holds(const sc_stream_set *set, const sc_stream *stream) {
    return set->layers[SC_STAGE_LAYER] == stream || set->layers[SC_OVERLAY_LAYER] == stream;
}

static sc_stream *find(const sc_stream_set *set, uint32_t id) {
    for (int i = 0; id && i < SC_LAYER_COUNT; i++)
        if (set->layers[i] && set->layers[i]->id == id) return set->layers[i];
    return NULL;
}

/* Puts `next`, whose texts are borrowed, in the place of *set, and frees the streams that neither set holds. */
static void replace(sc_streams *streams, sc_stream_set *set, sc_stream_set next) {
    sc_stream_set old = *set;
    next.view.screen = next.view.screen && next.view.screen[0] ? sc_copy_text(next.view.screen) : NULL;
    next.view.notice = next.view.notice && next.view.notice[0] ? sc_copy_text(next.view.notice) : NULL;
    *set = next;
    for (int i = 0; i < SC_LAYER_COUNT; i++) {
        sc_stream *stream = old.layers[i];
        if (!stream || holds(&streams->fed, stream) || holds(&streams->shown, stream)) continue;
        sc_mirror_destroy(stream->mirror);
        free(stream);
    }
    free((char *)old.view.screen);
    free((char *)old.view.notice);
}

void sc_streams_finish(sc_streams *streams) {
    replace(streams, &streams->fed, (sc_stream_set){0});
    replace(streams, &streams->shown, (sc_stream_set){0});
}

void sc_streams_welcome(sc_streams *streams, bool new_run) {
    replace(streams, &streams->fed, (sc_stream_set){0});
    streams->pending = false;
    for (int i = 0; new_run && i < SC_LAYER_COUNT; i++)
        if (streams->shown.layers[i]) streams->shown.layers[i]->id = 0;
}

static sc_stream *stream_for(sc_streams *streams, uint32_t id) {
    sc_stream *stream = find(&streams->fed, id);
    if (stream || !id) return stream;
    stream = find(&streams->shown, id);
    if (!stream) {
        stream = SC_NEW(sc_stream);
        stream->id = id;
        stream->mirror = sc_mirror_create();
        if (streams->max_nodes) sc_mirror_limit(stream->mirror, streams->max_nodes);
    }
    stream->state = SC_STREAM_WAITING;
    stream->wants_key = false;
    return stream;
}

void sc_streams_view(sc_streams *streams, const sc_msg_view *view) {
    sc_stream_set next = {.view = *view, .present = true};
    next.layers[SC_STAGE_LAYER] = stream_for(streams, view->stream);
    if (view->overlay != view->stream) next.layers[SC_OVERLAY_LAYER] = stream_for(streams, view->overlay);
    replace(streams, &streams->fed, next);
    streams->pending = true;
}

static void distrust(sc_streams *streams, sc_stream *stream, sc_stream_state state) {
    streams->info->desyncs += !stream->wants_key;
    stream->state = state;
    stream->wants_key = true;
}

void sc_streams_frame(sc_streams *streams, bool key, const sc_msg_frame *frame) {
    sc_stream *stream = find(&streams->fed, frame->stream);
    if (!stream || (!key && stream->state == SC_STREAM_WAITING)) return;
    if (!sc_mirror_apply(stream->mirror, frame->bytes, NULL)) {
        distrust(streams, stream, SC_STREAM_WAITING);
        return;
    }
    streams->info->frames++;
    streams->changed |= holds(&streams->shown, stream);
    if (!key) return;
    streams->info->key_frames++;
    stream->state = SC_STREAM_SYNCED;
    stream->wants_key = false;
}

void sc_streams_check(sc_streams *streams, const sc_msg_heartbeat *heartbeat) {
    for (size_t i = 0; i < heartbeat->count; i++) {
        sc_stream *stream = find(&streams->fed, heartbeat->hashes[i].stream);
        if (!stream || stream->state != SC_STREAM_SYNCED) continue;
        streams->info->hash_checks++;
        if (sc_mirror_hash(stream->mirror) != heartbeat->hashes[i].hash) distrust(streams, stream, SC_STREAM_DOUBTED);
    }
}

void sc_streams_lost(sc_streams *streams) {
    for (int i = 0; i < SC_LAYER_COUNT; i++) {
        sc_stream *stream = streams->fed.layers[i];
        if (stream) *stream = (sc_stream){.id = stream->id, .mirror = stream->mirror, .wants_key = true};
    }
}

bool sc_streams_settle(sc_streams *streams, const sc_needs *needs) {
    bool keyed = streams->fed.present, supplied = true, new_supplied = true;
    for (int i = 0; keyed && i < SC_LAYER_COUNT; i++) {
        const sc_stream *stream = streams->fed.layers[i];
        if (!stream) continue;
        keyed = stream->state != SC_STREAM_WAITING;
        if (!keyed || sc_needs_settled(needs, stream->mirror)) continue;
        supplied = false;
        new_supplied &= holds(&streams->shown, stream);
    }
    /* With no picture to keep, part of one is better than none. */
    if (streams->pending && keyed && (new_supplied || !streams->shown.layers[SC_STAGE_LAYER])) {
        replace(streams, &streams->shown, streams->fed);
        streams->pending = false;
        streams->changed = true;
    }
    return keyed && supplied;
}

int64_t sc_streams_resync_due(const sc_streams *streams) {
    int64_t due_us = SC_NEVER;
    for (int i = 0; i < SC_LAYER_COUNT; i++) {
        const sc_stream *stream = streams->fed.layers[i];
        if (stream && stream->wants_key) due_us = SC_MIN(due_us, stream->asks ? stream->ask_us : INT64_MIN);
    }
    return due_us;
}

uint32_t sc_streams_take_resync(sc_streams *streams, int64_t now_us) {
    for (int i = 0; i < SC_LAYER_COUNT; i++) {
        sc_stream *stream = streams->fed.layers[i];
        if (!stream || !stream->wants_key || (stream->asks && now_us < stream->ask_us)) continue;
        if (now_us - stream->ask_us > FORGIVEN_US) stream->asks = 0;
        stream->ask_us = now_us + ((int64_t)FIRST_BACKOFF_US << SC_MIN(stream->asks, (unsigned)MOST_DOUBLINGS));
        stream->asks++;
        return stream->id;
    }
    return 0;
}
