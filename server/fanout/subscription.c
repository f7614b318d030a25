#include <assert.h>
#include <utlist.h>

#include "server/fanout/state.h"

static void require_key_frame(sc_fanout *fanout, sc_connection *connection) {
    if (sc_connection_has_all_frames(connection)) connection->complete_tick = fanout->sent_tick;
    sc_connection_add_pending(fanout, connection, SC_PENDING_KEY_FRAME);
}

void sc_subscription_set(sc_fanout *fanout, sc_subscription *subscription, sc_fanout_stream *stream) {
    sc_fanout_stream *old = subscription->stream;
    if (old == stream) return;
    if (old) DL_DELETE(old->subscriptions, subscription);
    if (old && !old->subscriptions && fanout->is_relay) SC_PUSH(fanout->streams.emptied, old->id);
    *subscription = (sc_subscription){.connection = subscription->connection, .stream = stream};
    if (!stream) return;
    DL_APPEND(stream->subscriptions, subscription);
    require_key_frame(fanout, subscription->connection);
}

void sc_subscription_interrupt(sc_fanout *fanout, sc_subscription *subscription) {
    require_key_frame(fanout, subscription->connection);
    if (subscription->live) subscription->oldest_key_tick = fanout->sent_tick;
    subscription->live = false;
}

void sc_subscription_interrupt_all(sc_fanout *fanout, sc_connection *connection) {
    for (int layer = 0; layer < SC_LAYER_COUNT; layer++)
        sc_subscription_interrupt(fanout, &connection->subscriptions[layer]);
}

/* ---- Cached key frames. */

void sc_key_frame_cache_append(sc_key_frame_cache *cache, sc_buffer *frame) {
    SC_PUSH(cache->frames, sc_buffer_retain(frame));
    cache->bytes += frame->size;
}

void sc_key_frame_cache_clear(sc_fanout *fanout, sc_key_frame_cache *cache) {
    if (cache->prev) DL_DELETE(fanout->streams.caches, cache);
    for (size_t i = 0; i < cache->frames.count; i++) sc_buffer_release(cache->frames.items[i]);
    free(cache->frames.items);
    *cache = (sc_key_frame_cache){0};
}

/* ---- Streams. */

sc_fanout_stream *sc_fanout_open_stream(sc_fanout *fanout, uint32_t id) {
    assert(id && !sc_fanout_find_stream(fanout, id));
    sc_fanout_stream *stream = SC_NEW(sc_fanout_stream);
    stream->id = id;
    stream->changed_tick = fanout->tick;
    HASH_ADD(hh, fanout->streams.by_id, id, sizeof stream->id, stream);
    return stream;
}

sc_fanout_stream *sc_fanout_find_stream(const sc_fanout *fanout, uint32_t id) {
    sc_fanout_stream *stream;
    HASH_FIND(hh, fanout->streams.by_id, &id, sizeof id, stream);
    return stream;
}

void sc_fanout_close_stream(sc_fanout *fanout, sc_fanout_stream *stream) {
    while (stream->subscriptions) sc_subscription_set(fanout, stream->subscriptions, NULL);
    for (int format = 0; format < SC_FORMAT_COUNT; format++) sc_key_frame_cache_clear(fanout, &stream->caches[format]);
    sc_buffer_release(stream->heartbeat);
    HASH_DEL(fanout->streams.by_id, stream);
    free(stream);
}

void sc_subscription_close_unused(sc_fanout *fanout) {
    for (size_t i = 0; i < fanout->streams.emptied.count; i++) {
        sc_fanout_stream *stream = sc_fanout_find_stream(fanout, fanout->streams.emptied.items[i]);
        if (stream && !stream->subscriptions) sc_fanout_close_stream(fanout, stream);
    }
    fanout->streams.emptied.count = 0;
}

bool sc_fanout_has_subscribers(const sc_fanout_stream *stream) { return stream->subscriptions != NULL; }

void sc_fanout_set_hash(sc_fanout_stream *stream, sc_stream_hash hash) {
    stream->hash = hash;
    stream->hashed = true;
}
