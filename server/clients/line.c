#include "server/clients/line.h"

#include <stdio.h>

#include "server/clients/state.h"
#include "shared/log.h"

enum {
    HELLO_PATIENCE_S = 5,
    SILENCE_PATIENCE_S = 10,
    /* Both the steady rate and the burst. Ten fingers, each reported on its own at 120 Hz, are 1,200 messages. */
    MESSAGES_PER_S = 2000,
    BYTES_PER_S = 512 * 1024,
    PONG_BACKLOG_BYTES = 16 * 1024, /* a pong behind more than this would say nothing about the clock */
};

_Static_assert(SC_CAUSE_SIZE - SC_CAUSE_SYNTAX == SC_REFUSED_SIZE - SC_REFUSED_SYNTAX,
               "the reader's causes come first");

static sc_line *find_line(const sc_clients *audience, sc_connection_id id) {
    sc_line *line;
    HASH_FIND(hh, audience->lines, &id, sizeof id, line);
    return line;
}

static void open_line(sc_clients *audience, const sc_connection_event *event) {
    sc_line *line = SC_NEW(sc_line);
    *line = (sc_line){.id = event->connection,
                      .form = event->json ? SC_FORM_JSON : SC_FORM_BINARY,
                      .serial = ++audience->line_serial,
                      .heard_tick = audience->tick,
                      .heard_us = event->time_us,
                      .spare_messages = MESSAGES_PER_S,
                      .spare_bytes = BYTES_PER_S};
    snprintf(line->peer, sizeof line->peer, "%s", event->peer ? event->peer : "");
    for (int layer = 0; layer < SC_LAYER_COUNT; layer++) line->feeds[layer].line = line;
    HASH_ADD(hh, audience->lines, id, sizeof line->id, line);
    line->round = (uint32_t)(line->serial % (uint64_t)audience->hz);
    DL_APPEND2(audience->rounds[line->round], line, round_prev, round_next);
}

void sc_line_destroy(sc_clients *audience, sc_line *line) {
    DL_DELETE2(audience->rounds[line->round], line, round_prev, round_next);
    HASH_DEL(audience->lines, line);
    free(line->past_rects.items);
    free(line->hello_info);
    free(line);
}

void sc_line_schedule(sc_clients *audience, sc_line *line, uint64_t phase) {
    DL_DELETE2(audience->rounds[line->round], line, round_prev, round_next);
    line->round = (uint32_t)(phase % (uint64_t)audience->hz);
    DL_APPEND2(audience->rounds[line->round], line, round_prev, round_next);
}

/* ---- Writing. */

void sc_form_write(sc_buffer *out, sc_form form, const sc_message *message) {
    (form == SC_FORM_JSON ? sc_message_write_json : sc_message_write)(out, message);
}

void sc_line_send(sc_clients *audience, sc_line *line, sc_buffer *buffer) {
    if (line->closed) return;
    audience->counters.bytes_sent += buffer->size;
    audience->port.send(audience->port.context, line->id, buffer);
}

void sc_line_tell(sc_clients *audience, sc_line *line, const sc_message *message) {
    if (audience->notes_used == audience->notes.count) SC_PUSH(audience->notes, NULL);
    sc_buffer *note = sc_buffer_reuse(&audience->notes.items[audience->notes_used++]);
    sc_form_write(note, line->form, message);
    sc_line_send(audience, line, note);
}

void sc_line_tell_heartbeat(sc_clients *audience, sc_line *line, uint64_t tick) {
    sc_line_tell(audience, line, &(sc_message){SC_MSG_HEARTBEAT, .heartbeat = {.tick = tick}});
}

void sc_line_hurry(sc_clients *audience, const sc_line *line) {
    audience->port.hurry(audience->port.context, line->id);
}

size_t sc_line_backlog(const sc_clients *audience, const sc_line *line) {
    return audience->port.backlog(audience->port.context, line->id);
}

/* ---- Closing. */

void sc_line_detach(sc_clients *audience, sc_line *line) {
    sc_sightings_note(audience, line->client);
    sc_delivery_stop(audience, line);
    line->client->line = NULL;
    line->client = NULL;
}

sc_line *sc_line_of_letter(const sc_clients *audience, const void *payload, bool apply) {
    return apply ? find_line(audience, *(const sc_connection_id *)payload) : NULL;
}

static void depart(void *context, void *payload, size_t size, bool apply) {
    (void)size;
    sc_clients *audience = context;
    sc_line *line = sc_line_of_letter(audience, payload, apply);
    if (!line) return;
    sc_client *client = line->client;
    if (client) sc_line_detach(audience, line);
    sc_line_destroy(audience, line);
    if (client) (client->hello_info->preview ? sc_client_leave : sc_client_go_away)(audience, client);
}

void sc_line_post(sc_clients *audience, const sc_line *line, sc_letter_handler *handler) {
    sc_connection_id *id = sc_inbox_post(audience->inbox, SC_LANE_PRESENCE, handler, audience, sizeof line->id);
    *id = line->id;
}

static void hang_up(sc_clients *audience, sc_line *line) {
    line->closed = true;
    sc_line_post(audience, line, depart);
}

void sc_line_close(sc_clients *audience, sc_line *line, sc_bye_code code, const char *reason) {
    if (line->closed) return;
    sc_line_tell(audience, line, &(sc_message){SC_MSG_BYE, .bye = {code, reason}});
    audience->port.close(audience->port.context, line->id, (uint16_t)code, reason);
    hang_up(audience, line);
}

static sc_bye_code code_of(sc_cause cause) {
    switch (cause) {
    case SC_CAUSE_NO_HELLO:
    case SC_CAUSE_SILENT: return SC_BYE_SILENT;
    case SC_CAUSE_SLOW: return SC_BYE_SLOW;
    case SC_CAUSE_FLOOD: return SC_BYE_FLOOD;
    case SC_CAUSE_JSON_FRAME:
    case SC_CAUSE_FULL: return SC_BYE_FULL;
    case SC_CAUSE_WRONG_KEY: return SC_BYE_WRONG_KEY;
    default: return SC_BYE_MALFORMED;
    }
}

void sc_line_refuse(sc_clients *audience, sc_line *line, sc_cause cause, const char *reason) {
    if (line->closed) return;
    audience->counters.refusals[cause]++;
    if (sc_clients_may_complain(audience)) sc_log_warning("closed a connection from %s: %s", line->peer, reason);
    sc_line_close(audience, line, code_of(cause), reason);
}

void sc_lines_make_round(sc_clients *audience) {
    sc_line *line;
    DL_FOREACH2(audience->rounds[audience->tick % (uint64_t)audience->hz], line, round_next) {
        if (line->closed) continue;
        uint64_t silence = audience->tick - line->heard_tick;
        if (!line->greeted && silence > sc_ticks_in(audience, HELLO_PATIENCE_S))
            sc_line_refuse(audience, line, SC_CAUSE_NO_HELLO, "no hello came within 5 seconds");
        else if (line->client && line->form == SC_FORM_BINARY && silence > sc_ticks_in(audience, SILENCE_PATIENCE_S))
            sc_line_refuse(audience, line, SC_CAUSE_SILENT, "nothing was heard for 10 seconds");
        else if (line->client)
            sc_lag_visit(audience, line);
    }
}

/* ---- Reading. */

static void apply_status(void *context, void *payload, size_t size, bool apply) {
    (void)size;
    sc_clients *audience = context;
    sc_line *line = sc_line_of_letter(audience, payload, apply);
    if (!line) return;
    if (line->hello_info) {
        sc_line_post(audience, line, apply_status);
        return;
    }
    line->status_posted = false;
    sc_client *client = line->client;
    if (!client) return;
    const sc_msg_status *status = &line->status;
    if (status->desyncs > client->desyncs) client->desyncs = status->desyncs;
    client->asset_errors = status->asset_errors;
    client->fps = status->fps;
    client->rtt_s = status->rtt;
    sc_delivery_hide(audience, line, status->hidden);
    if (status->hidden) sc_touches_cancel_client(audience->screen_table->engine, client->id);
    sc_client_resize(audience, client, status->width, status->height);
}

static void receive_status(sc_clients *audience, sc_line *line, const sc_msg_status *status) {
    sc_msg_status before = line->status;
    line->status = *status;
    if (!status->width || !status->height) {
        line->status.width = before.width;
        line->status.height = before.height;
    }
    line->move_ticket = 0;
    if (!line->status_posted) sc_line_post(audience, line, apply_status);
    line->status_posted = true;
}

static void answer_ping(sc_clients *audience, sc_line *line, double client_time, int64_t now_us) {
    if (line->behind || sc_line_backlog(audience, line) > PONG_BACKLOG_BYTES) return;
    sc_line_tell(audience, line, &(sc_message){SC_MSG_PONG, .pong = {client_time, now_us}});
    sc_line_hurry(audience, line);
}

static void receive_message(sc_clients *audience, sc_line *line, const sc_message *message, int64_t now_us) {
    if (message->type == SC_MSG_UNKNOWN) return;
    if (line->greeted == (message->type == SC_MSG_HELLO)) {
        sc_line_refuse(audience, line, SC_CAUSE_OUT_OF_TURN,
                       line->greeted ? "hello was sent twice" : "the first message must be hello");
        return;
    }
    switch (message->type) {
    case SC_MSG_HELLO: sc_admission_receive(audience, line, &message->hello); break;
    case SC_MSG_TOUCH: sc_fingers_receive(audience, line, &message->touch); break;
    case SC_MSG_PING: answer_ping(audience, line, message->ping.client_time, now_us); break;
    case SC_MSG_ACK: sc_lag_ack(audience, line, message->ack.tick); break;
    case SC_MSG_STATUS: receive_status(audience, line, &message->status); break;
    case SC_MSG_RESYNC: sc_delivery_resync(audience, line, message->resync.stream); break;
    default: break;
    }
}

static void note_arrival(sc_clients *audience, sc_line *line, const sc_connection_event *event) {
    double seconds = (double)SC_MAX(event->time_us - line->heard_us, 0) / 1e6;
    line->spare_messages = SC_MIN(line->spare_messages + seconds * MESSAGES_PER_S, MESSAGES_PER_S);
    line->spare_bytes = SC_MIN(line->spare_bytes + seconds * BYTES_PER_S, BYTES_PER_S) - (double)event->message.size;
    line->heard_us = event->time_us;
    if (line->greeted) line->heard_tick = audience->tick;
    if (line->client) line->client->heard_us = event->time_us;
    audience->counters.bytes_received += event->message.size;
}

/* Each finger that begins is a hit test and the scene's callbacks, so it counts as a message of its own. */
static double cost_of(const sc_message *message) {
    bool begins = message->type == SC_MSG_TOUCH && message->touch.phase == SC_TOUCH_BEGAN;
    return begins ? (double)SC_MAX(message->touch.count, 1) : 1;
}

static void receive(sc_clients *audience, sc_line *line, const sc_connection_event *event) {
    note_arrival(audience, line, event);
    sc_bytes rest = event->message;
    do {
        audience->counters.messages_received++;
        sc_message message;
        sc_error err;
        sc_refusal refusal = (line->form == SC_FORM_JSON ? sc_read_json_from_client : sc_read_from_client)(
            audience->reader, &rest, &message, &err);
        line->spare_messages -= cost_of(&message);
        if (line->spare_messages < 0 || line->spare_bytes < 0)
            sc_line_refuse(audience, line, SC_CAUSE_FLOOD, "a flood: more than 2,000 messages or 512 KB in a second");
        else if (refusal)
            sc_line_refuse(audience, line, (sc_cause)(SC_CAUSE_SYNTAX + refusal - SC_REFUSED_SYNTAX), err.message);
        else
            receive_message(audience, line, &message, event->time_us);
    } while (rest.size && !line->closed);
}

void sc_clients_receive(sc_clients *audience, const sc_connection_event *event) {
    if (event->type == SC_CONNECTION_OPENED) {
        open_line(audience, event);
        return;
    }
    sc_line *line = find_line(audience, event->connection);
    if (!line || line->closed) return;
    if (event->type == SC_CONNECTION_CLOSED)
        hang_up(audience, line);
    else
        receive(audience, line, event);
}
