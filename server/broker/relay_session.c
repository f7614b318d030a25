#include "server/broker/relay_session.h"

#include <assert.h>

sc_relay_session *sc_relay_session_create(uint64_t relay, uint64_t number, uint32_t slot, int64_t now_us) {
    sc_relay_session *session = SC_NEW(sc_relay_session);
    *session = (sc_relay_session){.relay = relay,
                                  .number = number,
                                  .slot = slot,
                                  .started_us = now_us,
                                  .report.url = sc_copy_text(""),
                                  .commands = sc_buffer_create(0),
                                  .frames = sc_buffer_create(0)};
    return session;
}

void sc_relay_session_destroy(sc_relay_session *session) {
    assert(!session->connections);
    sc_resend_log_finish(&session->sent);
    sc_buffer_release(session->commands);
    sc_buffer_release(session->frames);
    free((char *)session->report.url);
    free(session);
}

sc_relayed_connection *sc_relay_session_find(const sc_relay_session *session, sc_connection_id id) {
    sc_relayed_connection *connection;
    HASH_FIND(hh, session->connections, &id, sizeof id, connection);
    return connection;
}

static void follow_view(const sc_relay_session *session, sc_stream_routes *routes, sc_relayed_connection *connection,
                        uint32_t stage, uint32_t overlay) {
    const uint32_t streams[SC_LAYER_COUNT] = {[SC_OVERLAY_LAYER] = overlay, [SC_STAGE_LAYER] = stage};
    for (int layer = 0; layer < SC_LAYER_COUNT; layer++) {
        sc_stream_routes_move(routes, session->slot, connection->format, connection->streams[layer], streams[layer]);
        connection->streams[layer] = streams[layer];
    }
}

static void forget(sc_relay_session *session, sc_stream_routes *routes, sc_relayed_connection *connection) {
    follow_view(session, routes, connection, 0, 0);
    HASH_DEL(session->connections, connection);
    free(connection);
}

bool sc_relay_session_forward(sc_relay_session *session, sc_stream_routes *routes, const sc_forwarder *forwarder,
                              sc_input *input) {
    if (!sc_input_is_from_connection(input) || input->connection.id >= SC_RELAY_CONNECTION_IDS) return false;
    input->connection.id += session->slot * SC_RELAY_CONNECTION_IDS;
    sc_relayed_connection *connection = sc_relay_session_find(session, input->connection.id);
    if (input->type == SC_INPUT_HELLO) {
        if (connection || input->connection.message.hello.previews) return false;
        connection = SC_NEW(sc_relayed_connection);
        connection->id = input->connection.id;
        connection->format = input->connection.json ? SC_FORMAT_JSON : SC_FORMAT_BINARY;
        HASH_ADD(hh, session->connections, id, sizeof connection->id, connection);
    }
    if (!connection) return true; /* The server has closed the connection, and the relay has yet to hear of that. */
    if (input->type == SC_INPUT_MESSAGE)
        sc_forward_message(forwarder, &connection->forwarding, input);
    else
        sc_input_queue_push(forwarder->inputs, SC_QUOTA_UNLIMITED, input);
    if (input->type == SC_INPUT_DISCONNECT) forget(session, routes, connection);
    return true;
}

void sc_relay_session_deliver(sc_relay_session *session, sc_stream_routes *routes, sc_connection_id id,
                              const sc_message *message, sc_bytes encoded) {
    sc_relayed_connection *connection = sc_relay_session_find(session, id);
    if (!connection) return;
    if (message->type == SC_MSG_BYE)
        forget(session, routes, connection);
    else if (message->type == SC_MSG_VIEW && !session->ended)
        follow_view(session, routes, connection, message->view.stream, message->view.overlay);
    sc_broker_record record = {SC_BROKER_DELIVER, .command = {id % SC_RELAY_CONNECTION_IDS, .message = encoded}};
    if (!session->ended) sc_broker_record_write(session->commands, &record);
}

void sc_relay_session_disconnect(sc_relay_session *session, sc_stream_routes *routes, sc_input_queue *inputs,
                                 size_t count) {
    for (; count && session->connections; count--) {
        sc_input input = {SC_INPUT_DISCONNECT, .connection = {session->connections->id, .time_us = session->heard_us}};
        if (inputs) sc_input_queue_push(inputs, SC_QUOTA_UNLIMITED, &input);
        forget(session, routes, session->connections);
    }
}

bool sc_relay_session_write_private(sc_relay_session *session, uint64_t tick, sc_buffer *out) {
    uint64_t first = session->wants_resend ? session->sent.acknowledged : sc_resend_log_sent(&session->sent);
    if (session->commands->size) sc_resend_log_append(&session->sent, sc_buffer_bytes(session->commands));
    bool has_private = first < sc_resend_log_sent(&session->sent) || session->frames->size;
    if (has_private) {
        sc_broker_record_write(out, &(sc_broker_record){SC_BROKER_PRIVATE, .private_part = {tick, session->number}});
        sc_resend_log_write(&session->sent, first, out);
        sc_buffer_append(out, session->frames->data, session->frames->size);
    }
    session->commands->size = session->frames->size = 0;
    session->wants_resend = false;
    return has_private;
}
