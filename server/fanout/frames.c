#include "server/fanout/frames.h"

#include <assert.h>
#include <utlist.h>

#include "server/fanout/backpressure.h"
#include "server/fanout/state.h"
#include "shared/fetch.h"

enum {
    KEY_BYTES_PER_S = 128 * 1024 * 1024, /* All joiners together are sent at most this much. */
    CHECK_BYTES = 64 * 1024,             /* A connection's backlog is checked each time this much has been queued. */
    /* A JSON delta is a hundred times the size of a binary one, and any stranger can ask for them. Each copy that is
     * sent counts against this budget, and so does the writing, which takes as long as a few copies. */
    JSON_BYTES_PER_S = 256 * 1024 * 1024,
    JSON_BURST_BYTES = 8 * 1024 * 1024,
    JSON_WRITING_COPIES = 4,
};

static void top_up(int64_t *spare, int64_t bytes, int64_t most) { *spare = SC_MIN(*spare + bytes, most); }

void sc_frames_begin_tick(sc_fanout *fanout) {
    sc_stream_table *streams = &fanout->streams;
    top_up(&streams->spare_key_bytes, KEY_BYTES_PER_S / fanout->hz, KEY_BYTES_PER_S / fanout->hz);
    top_up(&streams->spare_json_bytes, JSON_BYTES_PER_S / fanout->hz, JSON_BURST_BYTES);
    while (streams->caches && fanout->tick >= streams->caches->expiry_tick)
        sc_key_frame_cache_clear(fanout, streams->caches);
}

static void send_frame(sc_fanout *fanout, sc_connection *connection, sc_buffer *frame) {
    sc_progress *progress = &connection->progress;
    sc_connection_send_paced(fanout, connection, frame);
    progress->framed_tick = fanout->tick;
    if (!progress->unacked) progress->unacked_tick = fanout->tick;
    progress->unacked = true;
    progress->unchecked_bytes += frame->size;
    if (progress->unchecked_bytes > CHECK_BYTES)
        sc_connection_add_pending(fanout, connection, SC_PENDING_BACKLOG_CHECK);
}

/* ---- Deltas. */

void sc_fanout_fetch_stream(const sc_fanout_stream *stream, unsigned depth) {
    if (!depth)
        sc_fetch(stream, sizeof *stream);
    else if (depth == 1)
        sc_fetch(stream->subscriptions, sizeof *stream->subscriptions);
    else if (stream->subscriptions)
        sc_fetch(stream->subscriptions->connection, offsetof(sc_connection, subscriptions));
}

bool sc_fanout_send_delta(sc_fanout *fanout, sc_fanout_stream *stream, sc_buffer *frame) {
    stream->changed_tick = fanout->tick;
    stream->hashed = false;
    sc_key_frame_cache *cache = &stream->caches[SC_FORMAT_BINARY];
    if (cache->frames.count) sc_key_frame_cache_append(cache, frame);
    bool json_wanted = stream->caches[SC_FORMAT_JSON].frames.count;
    sc_subscription *subscription;
    DL_FOREACH(stream->subscriptions, subscription) {
        if (subscription->live && subscription->connection->format == SC_FORMAT_BINARY)
            send_frame(fanout, subscription->connection, frame);
        else
            json_wanted |= subscription->live;
    }
    return json_wanted;
}

bool sc_fanout_can_send_json(const sc_fanout *fanout) { return fanout->streams.spare_json_bytes > 0; }

void sc_fanout_send_json_delta(sc_fanout *fanout, sc_fanout_stream *stream, sc_buffer *text, bool complete) {
    sc_key_frame_cache *cache = &stream->caches[SC_FORMAT_JSON];
    if (cache->frames.count && complete) sc_key_frame_cache_append(cache, text);
    if (cache->frames.count && !complete) sc_key_frame_cache_clear(fanout, cache);
    sc_subscription *subscription;
    DL_FOREACH(stream->subscriptions, subscription) {
        if (!subscription->live || subscription->connection->format != SC_FORMAT_JSON) continue;
        if (complete && sc_fanout_can_send_json(fanout)) {
            send_frame(fanout, subscription->connection, text);
            fanout->streams.spare_json_bytes -= (int64_t)text->size;
        } else {
            sc_backpressure_skip(fanout, subscription->connection);
        }
    }
    fanout->streams.spare_json_bytes -= JSON_WRITING_COPIES * (int64_t)text->size;
}

/* ---- Key frames. */

bool sc_frames_request_key(sc_fanout *fanout, const sc_connection *connection, sc_key_frame_request *request) {
    sc_wire_format format = connection->format;
    for (int layer = 0; layer < SC_LAYER_COUNT; layer++) {
        sc_fanout_stream *stream = connection->subscriptions[layer].stream;
        if (!stream || connection->subscriptions[layer].live) continue;
        if (stream->caches[format].expiry_tick || fanout->tick < stream->next_request_tick[format]) continue;
        stream->next_request_tick[format] = fanout->tick + 1;
        *request = (sc_key_frame_request){stream->id, format};
        return true;
    }
    return false;
}

void sc_fanout_supply_key_frame(sc_fanout *fanout, sc_key_frame_request request, sc_buffer *frame, bool complete) {
    assert(fanout->sent_tick == fanout->tick);
    sc_fanout_stream *stream = sc_fanout_find_stream(fanout, request.stream);
    if (!stream) return;
    sc_key_frame_cache *cache = &stream->caches[request.format];
    sc_key_frame_cache_clear(fanout, cache);
    cache->tick = fanout->tick;
    cache->expiry_tick = fanout->tick + sc_key_frame_lifetime_ticks(fanout->hz);
    cache->too_large = !complete;
    DL_APPEND(fanout->streams.caches, cache);
    if (complete)
        sc_key_frame_cache_append(cache, frame);
    else
        fanout->streams.spare_key_bytes -= (int64_t)frame->size; /* Writing this much took time all the same. */
}

/* Returns the bytes that it sent, which are none if the subscription must wait for a newer key frame. */
static size_t send_key(sc_fanout *fanout, sc_subscription *subscription) {
    sc_connection *connection = subscription->connection;
    const sc_key_frame_cache *cache = &subscription->stream->caches[connection->format];
    if (cache->too_large)
        sc_connection_refuse(fanout, connection, SC_CAUSE_JSON_FRAME,
                             "this stage is more than 6 MB as JSON; watch it with the subprotocol scenecast.v1");
    if (!cache->frames.count || cache->tick < subscription->oldest_key_tick) return 0;
    for (size_t i = 0; i < cache->frames.count; i++) send_frame(fanout, connection, cache->frames.items[i]);
    subscription->live = true;
    subscription->hashed_tick = 0;
    fanout->counters->key_frames_sent++;
    fanout->streams.spare_key_bytes -= (int64_t)cache->bytes;
    return cache->bytes;
}

bool sc_frames_send_keys(sc_fanout *fanout, sc_connection *connection) {
    size_t bytes = 0;
    bool all_live = true;
    for (int layer = SC_LAYER_COUNT - 1; layer >= 0; layer--) {
        sc_subscription *subscription = &connection->subscriptions[layer];
        if (subscription->stream && !subscription->live) bytes += send_key(fanout, subscription);
        all_live &= !subscription->stream || subscription->live;
    }
    if (bytes) {
        connection->progress.key_bytes = SC_MAX(connection->progress.key_bytes, bytes);
        connection->progress.keyed_tick = fanout->tick;
    }
    return all_live;
}
