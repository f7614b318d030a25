#include <assert.h>
#include <stdio.h>
#include <utlist.h>

#include "server/fanout/state.h"
#include "shared/log.h"

enum { LOG_LINES = 20, LOG_PERIOD_S = 60 };

#define CAUSE_NAME(ID, label) #label,
const char *const sc_cause_names[SC_CAUSE_COUNT] = {SC_CAUSES(CAUSE_NAME)};

void sc_connection_open(sc_fanout *fanout, const sc_connection_event *event) {
    sc_connection_table *table = &fanout->connections;
    /* No two connections have the same time of opening, so that the server can tell which is the newer. */
    table->last_opened_us = SC_MAX(event->time_us, table->last_opened_us + 1);
    sc_connection_id id = ++table->opened_count;
    sc_connection *connection = SC_NEW(sc_connection);
    *connection = (sc_connection){.id = id,
                                  .socket = event->connection,
                                  .format = event->json ? SC_FORMAT_JSON : SC_FORMAT_BINARY,
                                  .opened_us = table->last_opened_us,
                                  .inflow = {.heard_us = event->time_us, .heard_tick = fanout->tick},
                                  .wheel_slot = (uint32_t)(id % (uint64_t)fanout->hz)};
    snprintf(connection->peer, sizeof connection->peer, "%s", event->peer ? event->peer : "");
    for (int layer = 0; layer < SC_LAYER_COUNT; layer++) connection->subscriptions[layer].connection = connection;
    HASH_ADD(hh, table->by_id, id, sizeof connection->id, connection);
    HASH_ADD(socket_hh, table->by_socket, socket, sizeof connection->socket, connection);
    DL_APPEND2(table->wheel[connection->wheel_slot], connection, wheel_prev, wheel_next);
}

sc_connection *sc_connection_find(const sc_fanout *fanout, sc_connection_id id) {
    sc_connection *connection;
    HASH_FIND(hh, fanout->connections.by_id, &id, sizeof id, connection);
    return connection && !connection->closed ? connection : NULL;
}

sc_connection *sc_connection_of_socket(const sc_fanout *fanout, sc_connection_id socket) {
    sc_connection *connection;
    HASH_FIND(socket_hh, fanout->connections.by_socket, &socket, sizeof socket, connection);
    return connection && !connection->closed ? connection : NULL;
}

static void unlist_release(sc_fanout *fanout, sc_connection *connection) {
    sc_pacing *pacing = &connection->pacing;
    if (pacing->prev) DL_DELETE2(fanout->connections.releases[pacing->slot], connection, pacing.prev, pacing.next);
    pacing->prev = NULL;
}

void sc_connection_destroy(sc_fanout *fanout, sc_connection *connection) {
    for (int layer = 0; layer < SC_LAYER_COUNT; layer++) assert(!connection->subscriptions[layer].stream);
    sc_connection_unlist_pending(fanout, connection);
    DL_DELETE2(fanout->connections.wheel[connection->wheel_slot], connection, wheel_prev, wheel_next);
    HASH_DEL(fanout->connections.by_id, connection);
    HASH_DELETE(socket_hh, fanout->connections.by_socket, connection);
    unlist_release(fanout, connection);
    for (size_t i = 0; i < connection->pacing.held.count; i++) sc_buffer_release(connection->pacing.held.items[i]);
    free(connection->pacing.held.items);
    sc_buffer_release(connection->pending_view);
    free(connection);
}

void sc_connection_schedule(sc_fanout *fanout, sc_connection *connection, uint64_t phase) {
    sc_connection **wheel = fanout->connections.wheel;
    DL_DELETE2(wheel[connection->wheel_slot], connection, wheel_prev, wheel_next);
    connection->wheel_slot = (uint32_t)(phase % (uint64_t)fanout->hz);
    DL_APPEND2(wheel[connection->wheel_slot], connection, wheel_prev, wheel_next);
}

/* ---- The pending list. Every member of a utlist has a `prev`, so NULL there means that it is not listed. */

void sc_connection_add_pending(sc_fanout *fanout, sc_connection *connection, unsigned pending) {
    assert(connection->admitted);
    connection->pending |= pending;
    if (!connection->pending_prev) DL_APPEND2(fanout->connections.pending, connection, pending_prev, pending_next);
}

void sc_connection_unlist_pending(sc_fanout *fanout, sc_connection *connection) {
    if (connection->pending_prev) DL_DELETE2(fanout->connections.pending, connection, pending_prev, pending_next);
    connection->pending_prev = NULL;
}

/* ---- Writing. */

void sc_message_write_as(sc_buffer *out, sc_wire_format format, const sc_message *message) {
    (format == SC_FORMAT_JSON ? sc_message_write_json : sc_message_write)(out, message);
}

sc_buffer *sc_connection_encode(sc_fanout *fanout, const sc_connection *connection, const sc_message *message) {
    sc_connection_table *table = &fanout->connections;
    if (table->scratch_used == table->scratch.count) SC_PUSH(table->scratch, NULL);
    sc_buffer *buffer = sc_buffer_reuse(&table->scratch.items[table->scratch_used++]);
    sc_message_write_as(buffer, connection->format, message);
    return buffer;
}

static void queue(sc_fanout *fanout, const sc_connection *connection, sc_buffer *buffer) {
    if (connection->closed) return;
    fanout->counters->bytes_sent += buffer->size;
    fanout->port.send(fanout->port.context, connection->socket, buffer);
}

static void queue_held(sc_fanout *fanout, sc_connection *connection) {
    for (size_t i = 0; i < connection->pacing.held.count; i++) {
        queue(fanout, connection, connection->pacing.held.items[i]);
        sc_buffer_release(connection->pacing.held.items[i]);
    }
    connection->pacing.held.count = 0;
}

void sc_connection_send(sc_fanout *fanout, sc_connection *connection, sc_buffer *buffer) {
    if (connection->pacing.held.count) queue_held(fanout, connection);
    queue(fanout, connection, buffer);
}

/* A connection's turns are spread as evenly as the rate allows. Its id sets their phase, so that each tick writes to an
 * equal share of a crowd. */
static uint64_t next_turn(const sc_fanout *fanout, const sc_connection *connection) {
    uint64_t hz = (uint64_t)fanout->hz, rate = connection->pacing.rate;
    /* Key frames are sent after the tick's turns. Waiting for one that is over would take a whole second. */
    uint64_t first = SC_MAX(fanout->tick, fanout->connections.next_release_tick);
    uint64_t progress = (first + connection->id) % hz * rate % hz;
    return first + (progress < rate ? 0 : (hz - progress + rate - 1) / rate);
}

void sc_connection_send_paced(sc_fanout *fanout, sc_connection *connection, sc_buffer *buffer) {
    sc_pacing *pacing = &connection->pacing;
    if (!pacing->rate) {
        sc_connection_send(fanout, connection, buffer);
        return;
    }
    SC_PUSH(pacing->held, sc_buffer_retain(buffer));
    if (pacing->prev) return;
    pacing->slot = (uint32_t)(next_turn(fanout, connection) % (uint64_t)fanout->hz);
    DL_APPEND2(fanout->connections.releases[pacing->slot], connection, pacing.prev, pacing.next);
}

void sc_connection_release_due(sc_fanout *fanout) {
    sc_connection **due = &fanout->connections.releases[fanout->tick % (uint64_t)fanout->hz];
    for (sc_connection *connection; (connection = *due);) {
        queue_held(fanout, connection);
        unlist_release(fanout, connection);
    }
    fanout->connections.next_release_tick = fanout->tick + 1;
}

void sc_connection_send_message(sc_fanout *fanout, sc_connection *connection, const sc_message *message) {
    sc_connection_send(fanout, connection, sc_connection_encode(fanout, connection, message));
}

void sc_connection_send_heartbeat(sc_fanout *fanout, sc_connection *connection, uint64_t tick) {
    sc_connection_send_message(fanout, connection, &(sc_message){SC_MSG_HEARTBEAT, .heartbeat = {.tick = tick}});
}

void sc_connection_flush_now(sc_fanout *fanout, const sc_connection *connection) {
    fanout->port.flush_now(fanout->port.context, connection->socket);
}

size_t sc_connection_backlog(const sc_fanout *fanout, const sc_connection *connection) {
    return fanout->port.backlog(fanout->port.context, connection->socket);
}

void sc_connection_report(sc_fanout *fanout, const sc_connection *connection, sc_input_type type) {
    sc_input_queue_push(fanout->inputs, SC_QUOTA_UNLIMITED, &(sc_input){type, .connection.id = connection->id});
}

/* ---- Closing. */

void sc_connection_mark_closed(sc_fanout *fanout, sc_connection *connection) {
    assert(!connection->closed);
    connection->closed = true;
    LL_PREPEND2(fanout->connections.closed, connection, closed_next);
    if (!connection->greeted) return;
    fanout->connections.greeted_count--;
    sc_input input = {SC_INPUT_DISCONNECT, .connection = {connection->id, .time_us = connection->inflow.heard_us}};
    sc_input_queue_push(fanout->inputs, SC_QUOTA_UNLIMITED, &input);
}

void sc_connection_close(sc_fanout *fanout, sc_connection *connection, sc_bye_code code, const char *reason) {
    if (connection->closed) return;
    sc_connection_send_message(fanout, connection, &(sc_message){SC_MSG_BYE, .bye = {code, reason}});
    fanout->port.close(fanout->port.context, connection->socket, (uint16_t)code, reason);
    sc_connection_mark_closed(fanout, connection);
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

bool sc_fanout_may_log(sc_fanout *fanout) {
    sc_connection_table *table = &fanout->connections;
    if (fanout->tick - table->log_period_tick >= sc_fanout_ticks_in(fanout, LOG_PERIOD_S)) {
        table->log_period_tick = fanout->tick;
        table->logged_lines = 0;
    }
    if (table->logged_lines > LOG_LINES) return false;
    if (table->logged_lines++ < LOG_LINES) return true;
    sc_log_warning("further trouble with clients is not logged for up to a minute; /metrics counts it");
    return false;
}

sc_message sc_fanout_note_refusal(sc_fanout *fanout, sc_cause cause, const char *peer, const char *reason) {
    fanout->counters->refusals[cause]++;
    if (sc_fanout_may_log(fanout)) sc_log_warning("closed a connection from %s: %s", peer, reason);
    return (sc_message){SC_MSG_BYE, .bye = {code_of(cause), reason}};
}

void sc_connection_refuse(sc_fanout *fanout, sc_connection *connection, sc_cause cause, const char *reason) {
    if (connection->closed) return;
    sc_connection_close(fanout, connection, sc_fanout_note_refusal(fanout, cause, connection->peer, reason).bye.code,
                        reason);
}
