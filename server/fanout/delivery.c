#include <assert.h>
#include <utlist.h>

#include "server/fanout/backpressure.h"
#include "server/fanout/frames.h"
#include "server/fanout/heartbeat.h"
#include "server/fanout/state.h"

enum {
    HELLO_TIMEOUT_S = 5,
    SILENCE_TIMEOUT_S = 10,
    /* At most this many answers to touches are written out of turn, so that a crowd that drags cannot take the tick
     * from those who only watch. */
    FLUSHES_PER_S = 30000,
};

/* ---- Before the frames. */

static void free_closed_connections(sc_fanout *fanout) {
    for (sc_connection *connection; (connection = fanout->connections.closed);) {
        fanout->connections.closed = connection->closed_next;
        for (int layer = 0; layer < SC_LAYER_COUNT; layer++)
            sc_subscription_set(fanout, &connection->subscriptions[layer], NULL);
        sc_connection_destroy(fanout, connection);
    }
}

/* Clients work out each tick's time from one that they were told, so they hear again only when that no longer holds. */
static void keep_clock(sc_fanout *fanout) {
    sc_delivery *delivery = &fanout->delivery;
    int64_t expected_us = delivery->clock_us + (int64_t)(fanout->tick - delivery->clock_tick) * 1000000 / fanout->hz;
    if (llabs(delivery->due_us - expected_us) <= 2) return;
    delivery->clock_tick = fanout->tick;
    delivery->clock_us = delivery->due_us;
    for (sc_connection *connection = fanout->connections.by_id; connection; connection = connection->hh.next)
        if (connection->admitted) sc_connection_add_pending(fanout, connection, SC_PENDING_CLOCK);
}

void sc_fanout_begin_tick(sc_fanout *fanout, uint64_t tick, int64_t due_us) {
    assert(tick >= fanout->tick);
    fanout->tick = tick;
    fanout->connections.scratch_used = 0;
    fanout->delivery.due_us = due_us;
    fanout->delivery.spare_flushes = (size_t)(FLUSHES_PER_S / fanout->hz);
    free_closed_connections(fanout);
    sc_subscription_close_unused(fanout);
    keep_clock(fanout);
    sc_frames_begin_tick(fanout);
}

void sc_fanout_share(sc_fanout *fanout, const sc_message *message, bool for_joiners) {
    sc_delivery *delivery = &fanout->delivery;
    unsigned index = 0;
    while (delivery->shared[index].type && delivery->shared[index].type != message->type) {
        if (++index == SC_MAX_SHARED_MESSAGES) return; /* Only a faulty message from the broker can name more kinds. */
    }
    sc_shared_message *shared = &delivery->shared[index];
    shared->type = message->type;
    for (int format = 0; format < SC_FORMAT_COUNT; format++)
        sc_message_write_as(sc_buffer_reuse(&shared->encoded[format]), format, message);
    delivery->shared_for_joiners = (delivery->shared_for_joiners & ~(1u << index)) | (unsigned)for_joiners << index;
    for (sc_connection *connection = fanout->connections.by_id; connection; connection = connection->hh.next) {
        if (!connection->admitted) continue;
        connection->pending_shared |= 1u << index;
        sc_connection_add_pending(fanout, connection, SC_PENDING_SHARED);
    }
}

/* A view holds from the tick in which it is sent, so one that has had to wait is written again. */
static void send_view(sc_fanout *fanout, sc_connection *connection) {
    sc_bytes bytes = sc_buffer_bytes(connection->pending_view);
    sc_message message;
    if (connection->format == SC_FORMAT_BINARY && connection->view_tick == fanout->tick) {
        sc_connection_send(fanout, connection, connection->pending_view);
    } else if (sc_read_from_server(fanout->reader, &bytes, &message, NULL) == SC_ACCEPTED) {
        message.view.tick = fanout->tick;
        sc_connection_send_message(fanout, connection, &message);
    }
    sc_buffer_release(connection->pending_view);
    connection->pending_view = NULL;
}

static void send_shared(sc_fanout *fanout, sc_connection *connection) {
    for (unsigned index = 0; index < SC_MAX_SHARED_MESSAGES; index++)
        if (connection->pending_shared >> index & 1)
            sc_connection_send(fanout, connection, fanout->delivery.shared[index].encoded[connection->format]);
    connection->pending_shared = 0;
    /* On a still stage, only a heartbeat gives the client a tick at which to report that it holds the preloads. */
    connection->pending |= SC_PENDING_HEARTBEAT;
}

void sc_fanout_begin_frames(sc_fanout *fanout) {
    const sc_message clock = {SC_MSG_CLOCK, .clock = {fanout->tick, fanout->delivery.due_us}};
    sc_connection *connection;
    DL_FOREACH2(fanout->connections.pending, connection, pending_next) {
        if (sc_connection_is_paused(connection)) continue;
        if (connection->pending & SC_PENDING_CLOCK) sc_connection_send_message(fanout, connection, &clock);
        if (connection->pending & SC_PENDING_VIEW) send_view(fanout, connection);
        if (connection->pending & SC_PENDING_SHARED) send_shared(fanout, connection);
        if (connection->pending & (SC_PENDING_VIEW | SC_PENDING_SHARED)) connection->announced_tick = fanout->tick;
        connection->pending &= ~(unsigned)SC_PENDING_BEFORE_FRAMES;
    }
}

/* ---- After the frames. */

static void turn_wheel(sc_fanout *fanout) {
    sc_connection *connection;
    DL_FOREACH2(fanout->connections.wheel[fanout->tick % (uint64_t)fanout->hz], connection, wheel_next) {
        if (connection->closed) continue;
        uint64_t silence = fanout->tick - connection->inflow.heard_tick;
        if (!connection->greeted && silence > sc_fanout_ticks_in(fanout, HELLO_TIMEOUT_S))
            sc_connection_refuse(fanout, connection, SC_CAUSE_NO_HELLO, "no hello came within 5 seconds");
        if (!connection->admitted) continue;
        if (connection->format == SC_FORMAT_BINARY && silence > sc_fanout_ticks_in(fanout, SILENCE_TIMEOUT_S))
            sc_connection_refuse(fanout, connection, SC_CAUSE_SILENT, "nothing was heard for 10 seconds");
        else
            sc_backpressure_review(fanout, connection);
    }
}

static void send_after_frames(sc_fanout *fanout, sc_connection *connection) {
    if (connection->pending & SC_PENDING_BACKLOG_CHECK) sc_backpressure_check_backlog(fanout, connection);
    bool answered = connection->pending & SC_PENDING_TOUCHED && sc_connection_has_all_frames(connection);
    if (answered) {
        sc_message touched = {SC_MSG_TOUCHED, .touched = {connection->touch_seq, connection->touch_tick}};
        sc_connection_send_message(fanout, connection, &touched);
        connection->pending &= ~(unsigned)SC_PENDING_TOUCHED;
    }
    if (connection->pending & SC_PENDING_HEARTBEAT && !connection->progress.behind)
        sc_heartbeat_send(fanout, connection);
    /* Writing to a thousand sockets takes milliseconds, so whoever waits to see what a touch did goes first. */
    if (answered && fanout->delivery.spare_flushes) {
        fanout->delivery.spare_flushes--;
        sc_connection_flush_now(fanout, connection);
    }
    connection->pending &= ~(unsigned)(SC_PENDING_BACKLOG_CHECK | SC_PENDING_HEARTBEAT);
    if (!connection->pending || sc_connection_is_paused(connection)) sc_connection_unlist_pending(fanout, connection);
}

static void flush(const sc_fanout *fanout) {
    if (fanout->port.flush) fanout->port.flush(fanout->port.context);
}

void sc_fanout_end_frames(sc_fanout *fanout) {
    fanout->sent_tick = fanout->tick;
    turn_wheel(fanout);
    sc_connection *connection, *next;
    DL_FOREACH_SAFE2(fanout->connections.pending, connection, next, pending_next) send_after_frames(fanout, connection);
    sc_connection_release_due(fanout);
    flush(fanout);
    fanout->delivery.key_cursor = fanout->connections.pending;
}

/* ---- Key frames. */

/* A connection that has drained since this tick began must be sent its view first, in the next tick. */
static bool can_take_key_frames(const sc_connection *connection) {
    return !connection->closed &&
           (connection->pending & (SC_PENDING_KEY_FRAME | SC_PENDING_BEFORE_FRAMES)) == SC_PENDING_KEY_FRAME;
}

bool sc_fanout_send_key_frames(sc_fanout *fanout, sc_key_frame_request *request) {
    sc_delivery *delivery = &fanout->delivery;
    if (!delivery->key_cursor) return false;
    for (sc_connection *connection; (connection = delivery->key_cursor) && fanout->streams.spare_key_bytes > 0;) {
        bool ready = can_take_key_frames(connection);
        if (ready && sc_frames_request_key(fanout, connection, request)) return true;
        delivery->key_cursor = connection->pending_next;
        if (!ready || !sc_frames_send_keys(fanout, connection)) continue;
        connection->pending &= ~(unsigned)SC_PENDING_KEY_FRAME;
        sc_connection_send_heartbeat(fanout, connection, fanout->tick);
        send_after_frames(fanout, connection);
    }
    delivery->key_cursor = NULL;
    flush(fanout);
    return false;
}

void sc_fanout_close_all(sc_fanout *fanout, const char *reason) {
    for (sc_connection *connection = fanout->connections.by_id; connection; connection = connection->hh.next)
        sc_connection_close(fanout, connection, SC_BYE_SHUTDOWN, reason);
    flush(fanout);
}

void sc_fanout_skip_to(sc_fanout *fanout, uint64_t tick) {
    assert(tick > fanout->tick);
    while (fanout->streams.caches) sc_key_frame_cache_clear(fanout, fanout->streams.caches);
    for (sc_fanout_stream *stream = fanout->streams.by_id; stream; stream = stream->hh.next) stream->hashed = false;
    for (sc_connection *connection = fanout->connections.by_id; connection; connection = connection->hh.next) {
        connection->inflow.heard_tick = tick - 1;
        connection->progress.unacked_tick = tick - 1;
        if (connection->admitted) sc_subscription_interrupt_all(fanout, connection);
    }
}
