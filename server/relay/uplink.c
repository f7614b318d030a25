#include "server/relay/uplink.h"

#include "protocol/server_clock.h"
#include "server/broker/resend_log.h"
#include "server/relay/replay.h"
#include "shared/rate_limited_log.h"

enum {
    BATCH_GAP_US = 500, /* Inputs that arrive within this time of the last batch wait to share the next. */
    REPORT_PERIOD_US = 250000,
    FIRST_REPORT_PERIOD_US = 50000, /* Reports come this often until the server's clock is well known. */
    RESEND_WAIT_US = 300000,        /* Either end's batches are sent again at most this often. */
    STALE_US = 1000000,             /* After this long with no tick, the relay stops answering pings. */
    GIVE_UP_US = 10000000,          /* After this long, it drops its clients. */
    MAX_UNACKNOWLEDGED_BYTES = 64 * 1024 * 1024,
};

/* A session lasts from when the relay hears a server until either end gives up on the other. */
typedef struct {
    uint64_t number;
    bool listed;       /* The server's roster has named this session. */
    sc_fanout *fanout; /* This is NULL until the session's first tick. */
    uint32_t hz;
    uint64_t tick;
    int64_t tick_us; /* The last tick was replayed, or the session began, at this time. */
    uint64_t batches_received;
    bool wants_resend;
    int64_t next_resend_request_us;
    sc_resend_log sent;
    int64_t resend_us; /* The unacknowledged batches are sent again at this time. */
} uplink_session;

struct sc_uplink {
    sc_uplink_desc desc;
    sc_broker_channel channel;
    sc_input_queue *inputs;
    sc_reader *reader;
    sc_fanout_counters counters;
    uint64_t gaps, sessions;

    uint64_t server; /* This is 0 until a server has been heard. */
    int64_t server_heard_us, quiet_until_us;
    sc_server_clock clock;
    uplink_session session;

    sc_buffer *private_message; /* This waits for its tick. */
    sc_buffer *records;         /* These go to the server at the next poll. */
    sc_buffer *batch, *message;
    int64_t next_batch_us, next_report_us;
};

sc_uplink *sc_uplink_create(const sc_uplink_desc *desc) {
    sc_uplink *uplink = SC_NEW(sc_uplink);
    *uplink = (sc_uplink){.desc = *desc,
                          .channel = {.port = desc->broker, .id = desc->id},
                          .inputs = sc_input_queue_create(),
                          .reader = sc_reader_create(),
                          .private_message = sc_buffer_create(0),
                          .records = sc_buffer_create(0)};
    return uplink;
}

static void send_records(sc_uplink *uplink) {
    uplink_session *session = &uplink->session;
    sc_buffer *message = sc_buffer_reuse(&uplink->message);
    sc_broker_record head = {SC_BROKER_UPLINK, .uplink = {uplink->server, session->number, session->listed,
                                                          session->batches_received, session->wants_resend}};
    sc_broker_record_write(message, &head);
    sc_buffer_append(message, uplink->records->data, uplink->records->size);
    sc_broker_channel_send(&uplink->channel, SC_TO_SERVER, sc_buffer_bytes(message));
    uplink->records->size = 0;
    session->wants_resend = false;
}

/* The clients are told to try again, and so resume as themselves if their server still runs. */
static void restart_session(sc_uplink *uplink, const char *why, int64_t now_us) {
    uplink_session *session = &uplink->session;
    if (session->fanout) sc_fanout_close_all(session->fanout, why);
    sc_fanout_destroy(session->fanout);
    sc_resend_log_finish(&session->sent);
    sc_input_queue_begin_batch(uplink->inputs);
    for (sc_input input; sc_input_queue_next(uplink->inputs, &input);) continue;
    *session = (uplink_session){.number = session->number + 1, .tick_us = now_us};
    uplink->private_message->size = uplink->records->size = 0;
    uplink->next_report_us = now_us;
}

static void give_up(sc_uplink *uplink, const char *why, int64_t now_us) {
    if (uplink->session.fanout)
        sc_log_warning("%s; closed %zu connections", why, sc_fanout_connection_count(uplink->session.fanout));
    restart_session(uplink, why, now_us);
}

void sc_uplink_destroy(sc_uplink *uplink) {
    if (!uplink) return;
    if (uplink->server) {
        sc_broker_record goodbye = {SC_BROKER_GOODBYE, .goodbye = {uplink->session.number}};
        sc_broker_record_write(uplink->records, &goodbye);
        send_records(uplink);
    }
    restart_session(uplink, "the relay is shutting down", 0);
    sc_broker_channel_finish(&uplink->channel);
    sc_input_queue_destroy(uplink->inputs);
    sc_reader_destroy(uplink->reader);
    sc_buffer *buffers[] = {uplink->private_message, uplink->records, uplink->batch, uplink->message};
    for (size_t i = 0; i < SC_COUNT(buffers); i++) sc_buffer_release(buffers[i]);
    free(uplink);
}

/* ---- From the server. */

/* Returns whether the relay follows this server. It keeps to the one that it has while that one is heard. */
static bool follow_server(sc_uplink *uplink, uint64_t sender, int64_t now_us) {
    if (sender != uplink->server) {
        if (uplink->server && now_us - uplink->server_heard_us < STALE_US) {
            sc_log_warning_rate_limited(&uplink->quiet_until_us,
                                        "two servers have this show's name; give each its own with --show");
            return false;
        }
        give_up(uplink, "the server has restarted", now_us);
        uplink->server = sender;
        uplink->clock = (sc_server_clock){0};
    }
    uplink->server_heard_us = now_us;
    return true;
}

static bool find_own_roster(const sc_uplink *uplink, sc_bytes rest, sc_broker_record *roster) {
    while (sc_broker_record_read(&rest, roster) && roster->type == SC_BROKER_ROSTER)
        if (roster->roster.relay == uplink->desc.id && roster->roster.session == uplink->session.number) return true;
    return false;
}

static void take_acknowledgement(sc_uplink *uplink, uint64_t batches_received, int64_t now_us) {
    uplink_session *session = &uplink->session;
    if (batches_received > session->sent.acknowledged) session->resend_us = now_us + RESEND_WAIT_US;
    sc_resend_log_acknowledge(&session->sent, batches_received);
    if (!session->sent.batches.count || now_us < session->resend_us) return;
    session->resend_us = now_us + RESEND_WAIT_US;
    uplink->channel.counters.resends++;
    sc_resend_log_write(&session->sent, 0, uplink->records);
}

/* Finds the private records of a tick. Returns false if they, or the batches of an earlier tick, have been lost. */
static bool find_private_records(const sc_uplink *uplink, uint64_t tick, const sc_broker_record *roster,
                                 sc_bytes *records) {
    *records = roster->roster.has_private ? sc_buffer_bytes(uplink->private_message) : (sc_bytes){0};
    sc_broker_record head;
    if (roster->roster.has_private && (!sc_broker_record_read(records, &head) || head.private_part.tick != tick ||
                                       head.private_part.session != uplink->session.number))
        return false;
    return sc_replay_count_batches(uplink->session.batches_received, *records) == roster->roster.batches_sent;
}

static void prepare_fanout(sc_uplink *uplink, const sc_broker_record *head) {
    uplink_session *session = &uplink->session;
    if (!session->fanout) {
        session->hz = head->tick.hz;
        session->fanout = sc_fanout_create(&(sc_fanout_desc){.hz = (int)session->hz,
                                                             .first_tick = head->tick.number - 1,
                                                             .port = uplink->desc.port,
                                                             .inputs = uplink->inputs,
                                                             .counters = &uplink->counters,
                                                             .is_relay = true,
                                                             .max_clients = uplink->desc.max_clients});
        if (uplink->sessions++) sc_log_info("the relay serves the show again");
    } else if (head->tick.number != session->tick + 1) {
        uplink->gaps++;
        sc_fanout_skip_to(session->fanout, head->tick.number);
    }
}

static void take_tick(sc_uplink *uplink, const sc_broker_record *head, sc_bytes records, int64_t now_us) {
    uplink_session *session = &uplink->session;
    sc_broker_record roster;
    if (head->tick.number <= session->tick || (session->fanout && head->tick.hz != session->hz)) {
        sc_broker_channel_refuse(&uplink->channel, "its tick does not follow the last one");
        return;
    }
    if (!find_own_roster(uplink, records, &roster)) {
        if (session->listed) give_up(uplink, "the server has lost touch with this relay", now_us);
        return;
    }
    session->listed = true;
    take_acknowledgement(uplink, roster.roster.batches_received, now_us);
    sc_bytes private_records;
    if (!find_private_records(uplink, head->tick.number, &roster, &private_records)) {
        /* Without its views the relay would not know which streams it has, so it skips ticks until it has them. */
        if (now_us < session->next_resend_request_us || roster.roster.batches_sent == session->batches_received) return;
        session->wants_resend = true;
        session->next_resend_request_us = now_us + RESEND_WAIT_US;
        return;
    }
    prepare_fanout(uplink, head);
    session->tick = head->tick.number;
    session->tick_us = now_us;
    session->next_resend_request_us = now_us;
    sc_replay replay = {session->fanout, &uplink->channel, uplink->reader, &session->batches_received, uplink->records};
    sc_replay_tick(&replay, head, private_records, records);
}

void sc_uplink_receive_packet(sc_uplink *uplink, sc_bytes packet, int64_t now_us) {
    uint64_t sender;
    sc_bytes message;
    if (!sc_broker_channel_receive(&uplink->channel, packet, &sender, &message)) return;
    sc_bytes rest = message;
    sc_broker_record head;
    sc_broker_record_read(&rest, &head);
    if (head.type == SC_BROKER_TICK ? !follow_server(uplink, sender, now_us) : sender != uplink->server) return;
    switch (head.type) {
    case SC_BROKER_TICK: take_tick(uplink, &head, rest, now_us); break;
    case SC_BROKER_PRIVATE:
        sc_buffer_append(sc_buffer_reuse(&uplink->private_message), message.data, message.size);
        break;
    case SC_BROKER_PONG:
        if (head.pong.sent_us <= now_us && head.pong.sent_us > now_us - GIVE_UP_US)
            sc_server_clock_sample(&uplink->clock, head.pong.sent_us, head.pong.server_us, now_us);
        break;
    case SC_BROKER_PIECE:
        if (uplink->desc.on_piece) uplink->desc.on_piece(uplink->desc.context, &head.piece);
        break;
    case SC_BROKER_GOODBYE:
        give_up(uplink, "the server is shutting down", now_us);
        uplink->server = 0;
        break;
    default: sc_broker_channel_refuse(&uplink->channel, "it is not from a server"); break;
    }
}

/* ---- From the clients. */

static bool is_serving(const sc_uplink *uplink, int64_t now_us) {
    return uplink->session.fanout && sc_server_clock_known(&uplink->clock) &&
           now_us - uplink->session.tick_us < STALE_US;
}

void sc_uplink_receive_event(sc_uplink *uplink, const sc_connection_event *event) {
    sc_fanout *fanout = uplink->session.fanout;
    const sc_port *port = &uplink->desc.port;
    bool serving = is_serving(uplink, event->time_us);
    /* A client that is turned away at once tries the next relay sooner than one that is left to wait. */
    if (event->type == SC_CONNECTION_OPENED && !serving) {
        port->close(port->context, event->connection, SC_BYE_SHUTDOWN, "the relay does not hear the server");
    } else if (fanout) {
        sc_fanout_set_clock(fanout, sc_server_clock_offset(&uplink->clock, event->time_us), serving);
        sc_fanout_receive(fanout, event);
    }
}

/* ---- To the server. */

bool sc_uplink_has_inputs(const sc_uplink *uplink) { return !sc_input_queue_is_empty(uplink->inputs); }

static void batch_inputs(sc_uplink *uplink, int64_t now_us) {
    uplink_session *session = &uplink->session;
    sc_buffer *batch = sc_buffer_reuse(&uplink->batch);
    int64_t offset_us = sc_server_clock_offset(&uplink->clock, now_us);
    sc_input_queue_begin_batch(uplink->inputs);
    for (sc_input input; sc_input_queue_next(uplink->inputs, &input);) {
        input.connection.time_us += offset_us;
        sc_input_write(batch, &input);
    }
    uint64_t number = sc_resend_log_sent(&session->sent);
    if (!session->sent.batches.count) session->resend_us = now_us + RESEND_WAIT_US;
    sc_resend_log_append(&session->sent, sc_buffer_bytes(batch));
    sc_resend_log_write(&session->sent, number, uplink->records);
    uplink->next_batch_us = now_us + BATCH_GAP_US;
}

static void report(sc_uplink *uplink, int64_t now_us) {
    uint64_t cpu_us = uplink->desc.read_cpu_us ? (uint64_t)uplink->desc.read_cpu_us() : 0;
    sc_broker_record record = {SC_BROKER_REPORT,
                               .report = {now_us, uplink->desc.url, cpu_us, uplink->counters.bytes_sent,
                                          uplink->counters.skips, uplink->gaps}};
    sc_broker_record_write(uplink->records, &record);
    bool settling = uplink->clock.samples < SC_SETTLING_SAMPLES && now_us - uplink->server_heard_us < STALE_US;
    uplink->next_report_us = now_us + (settling ? FIRST_REPORT_PERIOD_US : REPORT_PERIOD_US);
}

void sc_uplink_fetch(sc_uplink *uplink, const sc_broker_fetch *fetch) {
    if (!uplink->session.listed) return;
    sc_broker_record_write(uplink->records, &(sc_broker_record){SC_BROKER_FETCH, .fetch = *fetch});
    send_records(uplink);
}

int64_t sc_uplink_poll(sc_uplink *uplink, int64_t now_us) {
    uplink_session *session = &uplink->session;
    if (!uplink->server) return now_us + REPORT_PERIOD_US;
    if (now_us - session->tick_us > GIVE_UP_US)
        give_up(uplink, "the relay has not heard the server for 10 seconds", now_us);
    if (session->sent.bytes > MAX_UNACKNOWLEDGED_BYTES) give_up(uplink, "the server does not take inputs", now_us);
    if (sc_uplink_has_inputs(uplink) && now_us >= uplink->next_batch_us) batch_inputs(uplink, now_us);
    if (now_us >= uplink->next_report_us) report(uplink, now_us);
    if (uplink->records->size || session->wants_resend) send_records(uplink);
    return sc_uplink_has_inputs(uplink) ? uplink->next_batch_us : uplink->next_report_us;
}

sc_uplink_status sc_uplink_describe(const sc_uplink *uplink, int64_t now_us) {
    const uplink_session *session = &uplink->session;
    return (sc_uplink_status){.serving = is_serving(uplink, now_us),
                              .server = uplink->server,
                              .tick = session->tick,
                              .connections = session->fanout ? sc_fanout_connection_count(session->fanout) : 0,
                              .gaps = uplink->gaps,
                              .sessions = uplink->sessions,
                              .fanout = &uplink->counters,
                              .broker = &uplink->channel.counters};
}
