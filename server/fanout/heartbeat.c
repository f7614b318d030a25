#include "server/fanout/heartbeat.h"

#include "server/fanout/state.h"

/* A stream's hash changes only with its deltas and with sc_fanout_set_hash, and both come before a tick's
 * heartbeats. */
static sc_buffer *shared_heartbeat(const sc_fanout *fanout, sc_fanout_stream *stream) {
    if (stream->heartbeat && stream->heartbeat_tick == fanout->tick) return stream->heartbeat;
    sc_message_write(sc_buffer_reuse(&stream->heartbeat),
                     &(sc_message){SC_MSG_HEARTBEAT, .heartbeat = {fanout->tick, &stream->hash, stream->hashed}});
    stream->heartbeat_tick = fanout->tick;
    return stream->heartbeat;
}

/* An overlay's hash is sent only after it has changed, so that the subscribers of a stage can share one heartbeat. */
static sc_buffer *heartbeat_with_hashes(sc_fanout *fanout, sc_connection *connection) {
    sc_subscription *overlay = &connection->subscriptions[SC_OVERLAY_LAYER];
    sc_fanout_stream *stage = connection->subscriptions[SC_STAGE_LAYER].stream;
    bool overlay_hashed = overlay->stream && overlay->stream->hashed;
    bool overlay_changed = overlay_hashed && overlay->hashed_tick <= overlay->stream->changed_tick;
    if (stage && !overlay_changed && connection->format == SC_FORMAT_BINARY) return shared_heartbeat(fanout, stage);
    sc_stream_hash hashes[SC_LAYER_COUNT];
    size_t count = 0;
    if (stage && stage->hashed) hashes[count++] = stage->hash;
    if (overlay_hashed) {
        hashes[count++] = overlay->stream->hash;
        overlay->hashed_tick = fanout->tick + 1;
    }
    return sc_connection_encode(fanout, connection,
                                &(sc_message){SC_MSG_HEARTBEAT, .heartbeat = {fanout->tick, hashes, count}});
}

void sc_heartbeat_send(sc_fanout *fanout, sc_connection *connection) {
    if (sc_connection_has_all_frames(connection)) {
        sc_buffer *heartbeat = heartbeat_with_hashes(fanout, connection);
        (connection->pacing.held.count ? sc_connection_send_paced : sc_connection_send)(fanout, connection, heartbeat);
    } else if (fanout->tick - connection->complete_tick > sc_fanout_ticks_in(fanout, 1)) {
        /* The connection is hidden, or its key frame is slow to come. */
        sc_connection_send_heartbeat(fanout, connection, connection->complete_tick);
    }
}

bool sc_heartbeat_is_recent(const sc_fanout *fanout, const sc_connection *connection) {
    return connection->pong_heartbeat_tick &&
           fanout->tick - connection->pong_heartbeat_tick <= sc_fanout_ticks_in(fanout, 1) &&
           connection->progress.framed_tick < connection->pong_heartbeat_tick;
}

void sc_heartbeat_join_pong(sc_fanout *fanout, sc_connection *connection) {
    uint64_t second = sc_fanout_ticks_in(fanout, 1);
    bool idle = connection->admitted && !connection->pending && sc_connection_has_all_frames(connection) &&
                fanout->tick - connection->progress.framed_tick > second;
    if (!idle || connection->format != SC_FORMAT_BINARY) return;
    /* A ping that comes once a second, a little early, must get a heartbeat too. */
    if (fanout->tick - connection->pong_heartbeat_tick < second - second / 8) return;
    connection->pong_heartbeat_tick = fanout->tick;
    sc_connection_send(fanout, connection, heartbeat_with_hashes(fanout, connection));
}
