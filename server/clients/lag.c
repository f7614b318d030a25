/* Backpressure: a line that does not keep up is sent nothing until it has drained, and then skips to now. */
#include "server/clients/state.h"

enum {
    MAX_LAG_S = 2,                   /* between a frame and its acknowledgement */
    MAX_BACKLOG_BYTES = 256 * 1024,  /* and twice the key frame, while that is on its way */
    SLOWEST_BYTES_PER_S = 16 * 1024, /* a key frame is given time to cross a link this slow */
    BEHIND_PATIENCE_S = 120,
};

/* The heartbeat marks the end of its frames: once that is acknowledged, the link has drained. */
void sc_lag_skip(sc_clients *audience, sc_line *line) {
    sc_delivery_interrupt(audience, line);
    sc_line_tell_heartbeat(audience, line, line->whole_tick);
    line->behind = true;
    line->behind_tick = audience->tick;
    line->client->skips++;
    audience->counters.skips++;
}

static void recover_if_drained(sc_clients *audience, sc_line *line) {
    if ((line->form == SC_FORM_BINARY && line->acked_tick < line->whole_tick) || sc_line_backlog(audience, line))
        return;
    line->behind = line->unacked = false;
    line->key_bytes = line->last_backlog = 0;
    sc_delivery_owe(audience, line, SC_OWED_KEY);
}

void sc_lag_ack(sc_clients *audience, sc_line *line, uint64_t tick) {
    if (!line->client) return;
    line->client->oldest_token = line->client->newest_token;
    tick = SC_MIN(tick, audience->sent_tick);
    line->acked_tick = SC_MAX(line->acked_tick, tick);
    line->unacked &= tick < line->framed_tick;
    line->unacked_tick = SC_MAX(line->unacked_tick, tick + 1);
    if (line->behind) recover_if_drained(audience, line);
}

static uint64_t excuse_s(const sc_line *line) { return line->key_bytes / SLOWEST_BYTES_PER_S; }

/* The system's buffers hide seconds of a slow stream, so the backlog alone would notice too late. */
static bool lags(sc_clients *audience, sc_line *line) {
    uint64_t lag = line->unacked ? audience->tick - line->unacked_tick : 0;
    if (!line->unacked || (lag < sc_ticks_in(audience, 1) && line->acked_tick >= line->keyed_tick)) line->key_bytes = 0;
    return lag > sc_ticks_in(audience, MAX_LAG_S + excuse_s(line));
}

/* A JSON client sends no acknowledgements, so for it a backlog that does not shrink has to do. */
static bool clogs(sc_clients *audience, sc_line *line) {
    size_t before = line->last_backlog;
    line->last_backlog = sc_line_backlog(audience, line);
    if (!line->last_backlog) line->key_bytes = 0;
    return before && line->last_backlog >= before;
}

void sc_lag_visit(sc_clients *audience, sc_line *line) {
    if (!line->behind) {
        if ((line->form == SC_FORM_JSON ? clogs : lags)(audience, line))
            sc_lag_skip(audience, line);
        else
            sc_delivery_owe(audience, line, SC_OWED_HEARTBEAT | SC_OWED_CHECK); /* short messages add up too */
    } else if (audience->tick - line->behind_tick > sc_ticks_in(audience, BEHIND_PATIENCE_S + excuse_s(line))) {
        sc_line_refuse(audience, line, SC_CAUSE_SLOW, "it has not read what it was sent for two minutes");
    } else {
        recover_if_drained(audience, line);
    }
}

void sc_lag_check_backlog(sc_clients *audience, sc_line *line) {
    /* A few ticks of a huge stream are no backlog, and this tick's frames have had no chance to go. */
    size_t allowed = MAX_BACKLOG_BYTES + 2 * line->key_bytes + 4 * line->unchecked_bytes;
    line->unchecked_bytes = 0;
    if (!line->behind && sc_line_backlog(audience, line) > allowed) sc_lag_skip(audience, line);
}
