#include "server/fanout/backpressure.h"

#include "server/fanout/heartbeat.h"
#include "server/fanout/state.h"

enum {
    MAX_LAG_S = 2,   /* A frame must be acknowledged within this time. */
    PACED_LAG_S = 2, /* A connection with a rate has this much more, since it is written to and answers less often. */
    MAX_BACKLOG_BYTES = 256 * 1024,  /* Twice a key frame's size is allowed on top, while that is on its way. */
    SLOWEST_BYTES_PER_S = 16 * 1024, /* A key frame is given time to cross a link this slow. */
    BEHIND_TIMEOUT_S = 120,
};

/* The heartbeat marks the end of the connection's frames: once it is acknowledged, the connection has drained. */
void sc_backpressure_skip(sc_fanout *fanout, sc_connection *connection) {
    sc_subscription_interrupt_all(fanout, connection);
    sc_connection_send_heartbeat(fanout, connection, connection->complete_tick);
    connection->progress.behind = true;
    connection->progress.behind_tick = fanout->tick;
    fanout->counters->skips++;
    if (!connection->closed) sc_connection_report(fanout, connection, SC_INPUT_FELL_BEHIND);
}

static void recover_if_drained(sc_fanout *fanout, sc_connection *connection) {
    sc_progress *progress = &connection->progress;
    if (connection->format == SC_FORMAT_BINARY && progress->acked_tick < connection->complete_tick) return;
    if (sc_connection_backlog(fanout, connection)) return;
    progress->behind = progress->unacked = false;
    progress->key_bytes = progress->last_backlog = 0;
    sc_connection_add_pending(fanout, connection, SC_PENDING_KEY_FRAME);
    sc_connection_report(fanout, connection, SC_INPUT_CAUGHT_UP);
}

void sc_backpressure_acknowledge(sc_fanout *fanout, sc_connection *connection, uint64_t tick) {
    sc_progress *progress = &connection->progress;
    tick = SC_MIN(tick, fanout->sent_tick);
    progress->acked_tick = SC_MAX(progress->acked_tick, tick);
    progress->unacked &= tick < progress->framed_tick;
    progress->unacked_tick = SC_MAX(progress->unacked_tick, tick + 1);
    if (progress->behind) recover_if_drained(fanout, connection);
}

static uint64_t key_frame_allowance_s(const sc_progress *progress) { return progress->key_bytes / SLOWEST_BYTES_PER_S; }

/* The system's buffers hide seconds of a slow stream, so the backlog alone would show the lag too late. */
static bool acknowledges_late(const sc_fanout *fanout, sc_connection *connection) {
    sc_progress *progress = &connection->progress;
    uint64_t lag = progress->unacked ? fanout->tick - progress->unacked_tick : 0;
    if (!progress->unacked || (lag < sc_fanout_ticks_in(fanout, 1) && progress->acked_tick >= progress->keyed_tick))
        progress->key_bytes = 0;
    uint64_t allowed_s = MAX_LAG_S + (connection->pacing.rate ? PACED_LAG_S : 0);
    return lag > sc_fanout_ticks_in(fanout, allowed_s + key_frame_allowance_s(progress));
}

/* A JSON client sends no acknowledgements, so it counts as slow when its backlog does not shrink. */
static bool backlog_persists(const sc_fanout *fanout, sc_connection *connection) {
    sc_progress *progress = &connection->progress;
    size_t before = progress->last_backlog;
    progress->last_backlog = sc_connection_backlog(fanout, connection);
    if (!progress->last_backlog) progress->key_bytes = 0;
    return before && progress->last_backlog >= before;
}

void sc_backpressure_review(sc_fanout *fanout, sc_connection *connection) {
    sc_progress *progress = &connection->progress;
    if (progress->behind) {
        uint64_t timeout = sc_fanout_ticks_in(fanout, BEHIND_TIMEOUT_S + key_frame_allowance_s(progress));
        if (fanout->tick - progress->behind_tick > timeout)
            sc_connection_refuse(fanout, connection, SC_CAUSE_SLOW, "it has not read what it was sent for two minutes");
        else
            recover_if_drained(fanout, connection);
    } else if (connection->format == SC_FORMAT_JSON ? backlog_persists(fanout, connection)
                                                    : acknowledges_late(fanout, connection)) {
        sc_backpressure_skip(fanout, connection);
    } else {
        /* The backlog is checked even on a still stage, because short messages add up too. */
        unsigned heartbeat = sc_heartbeat_is_recent(fanout, connection) ? 0 : SC_PENDING_HEARTBEAT;
        sc_connection_add_pending(fanout, connection, heartbeat | SC_PENDING_BACKLOG_CHECK);
    }
}

void sc_backpressure_check_backlog(sc_fanout *fanout, sc_connection *connection) {
    sc_progress *progress = &connection->progress;
    /* A few ticks of a huge stream are no backlog, and this tick's frames have had no chance to go. */
    size_t allowed = MAX_BACKLOG_BYTES + 2 * progress->key_bytes + 4 * progress->unchecked_bytes;
    progress->unchecked_bytes = 0;
    if (!progress->behind && sc_connection_backlog(fanout, connection) > allowed)
        sc_backpressure_skip(fanout, connection);
}
