/* Applying the inputs of connections and clients. A crowd is admitted over several ticks, and what a connection sends
 * meanwhile is held behind its hello. */
#include "server/clients/admission.h"
#include "server/clients/controller.h"
#include "server/clients/lifetime.h"
#include "server/clients/state.h"
#include "server/clients/touch_mapping.h"

enum { MAX_HELD_BYTES = 64 * 1024 };
enum { ADMISSION_SHARE = 3 }; /* Admitting takes at most a third of each tick, however slow the scene's `join` is. */

/* ---- The inputs of an admitted connection. Each of these may run a callback that closes the connection. */

static void apply_status(sc_clients *clients, sc_client_connection *connection, const sc_msg_status *status) {
    sc_client *client = connection->client;
    connection->hidden = client->hidden = status->hidden;
    connection->has_ready_tick = status->has_ready_tick;
    connection->ready_tick = status->ready_tick;
    client->health.desyncs = SC_MAX(client->health.desyncs, status->desyncs);
    client->health.asset_errors = status->asset_errors;
    client->health.fps = status->fps;
    client->health.rtt_s = status->rtt;
    if (status->hidden) sc_controller_release(clients, client);
    sc_client_resize(clients, client, status->width, status->height, status->density);
}

static void apply_touch(sc_clients *clients, const sc_client_connection *connection, const sc_msg_touch *touch) {
    sc_client_send(clients, connection->client,
                   &(sc_message){SC_MSG_TOUCHED, .touched = {touch->seq, sc_clients_tick(clients)}});
    if (!connection->client->hello_info->preview) sc_touch_mapping_dispatch(clients, connection, *touch);
}

static void apply_shown(sc_clients *clients, const sc_client_connection *connection, const sc_msg_shown *shown) {
    const sc_screen_table *screen_table = clients->screen_table;
    if (connection->client->hello_info->preview || !screen_table->on_shown) return;
    for (int layer = 0; layer < SC_LAYER_COUNT; layer++) {
        if (sc_stream_viewer_id(&connection->layers[layer]) != shown->stream) continue;
        sc_node_id root = layer == SC_STAGE_LAYER ? connection->view.stage : connection->client->assignment.overlay;
        const sc_node *node = sc_engine_node(screen_table->engine, root);
        if (node) screen_table->on_shown(screen_table->context, connection->client, node->stage, shown->label);
        return;
    }
}

/* A new kind of message from clients needs a case here, and nothing in fanout or the relay. */
static void apply_message(sc_clients *clients, sc_client_connection *connection, const sc_message *message) {
    switch (message->type) {
    case SC_MSG_TOUCH: apply_touch(clients, connection, &message->touch); break;
    case SC_MSG_KEYBOARD:
    case SC_MSG_TEXT:
    case SC_MSG_GAMEPAD: sc_controller_apply(clients, connection->client, message); break;
    case SC_MSG_WHEEL: sc_touch_mapping_dispatch_wheel(clients, connection, &message->wheel); break;
    case SC_MSG_ANSWER: sc_question_answer(clients, connection->client, message->answer); break;
    case SC_MSG_SHOWN: apply_shown(clients, connection, &message->shown); break;
    case SC_MSG_CAPTURED: sc_capture_receive(&connection->capture, &message->captured); break;
    case SC_MSG_STATUS: apply_status(clients, connection, &message->status); break;
    default: break;
    }
}

static void apply_to_admitted(sc_clients *clients, sc_client_connection *connection, const sc_input *input) {
    sc_client *client = connection->client;
    switch (input->type) {
    case SC_INPUT_MESSAGE: apply_message(clients, connection, &input->connection.message); break;
    case SC_INPUT_WELCOMED: client->oldest_token = client->newest_token; break;
    case SC_INPUT_TOUCHES_LOST: sc_controller_release(clients, client); break;
    case SC_INPUT_CAUGHT_UP: connection->behind = false; break;
    case SC_INPUT_FELL_BEHIND:
        connection->behind = true;
        client->health.skips++;
        break;
    default: break;
    }
}

/* ---- Waiting to be admitted. */

static void hold(sc_clients *clients, sc_client_connection *connection, const sc_input *input) {
    if (!connection->held_inputs) connection->held_inputs = sc_buffer_create(0);
    if (connection->held_inputs->size < MAX_HELD_BYTES) {
        sc_input_write(connection->held_inputs, input);
    } else {
        connection->held_too_many = true;
        sc_clients_count_refusals(clients, SC_CAUSE_QUEUE_FULL, 1);
    }
}

static void admit(sc_clients *clients, sc_client_connection *connection) {
    sc_connection_id id = connection->id;
    sc_buffer *held = connection->held_inputs;
    connection->held_inputs = NULL;
    if (connection->held_too_many) sc_input_write(held, &(sc_input){SC_INPUT_TOUCHES_LOST, .connection.id = id});
    sc_admission_decide(clients, connection);
    if (!held) return;
    sc_input input;
    for (sc_bytes rest = sc_buffer_bytes(held); rest.size && (connection = sc_client_connection_find(clients, id));)
        if (sc_input_read(clients->connections.reader, &rest, &input)) apply_to_admitted(clients, connection, &input);
    sc_buffer_release(held);
}

static void admit_waiting(sc_clients *clients) {
    sc_client_connections *connections = &clients->connections;
    int64_t (*read_clock_us)(void) = clients->desc.read_clock_us;
    for (sc_client_connection *next; connections->spare_admissions && connections->spare_admission_us > 0 &&
                                     (next = sc_client_connection_first_waiting(clients));) {
        int64_t start_us = read_clock_us ? read_clock_us() : 0;
        admit(clients, next);
        connections->spare_admissions--;
        if (read_clock_us) connections->spare_admission_us -= read_clock_us() - start_us;
    }
}

static void let_closed_go(sc_clients *clients) {
    sc_client_connections *connections = &clients->connections;
    for (; connections->closed && connections->spare_departures; connections->spare_departures--) {
        sc_client *client = connections->closed->client;
        sc_client_connection_destroy(clients, connections->closed);
        (client->hello_info->preview ? sc_client_leave : sc_client_go_away)(clients, client);
    }
}

void sc_clients_begin_tick(sc_clients *clients, int64_t due_us) {
    if (!clients->ticking) clients->first_due_us = due_us;
    clients->ticking = true;
    clients->due_us = due_us;
    clients->connections.spare_admissions = clients->connections.spare_departures = sc_clients_events_per_tick(clients);
    /* Time that a slow callback has overrun by is made up, but only from the next tick. */
    int64_t share_us = 1000000 / clients->desc.hz / ADMISSION_SHARE;
    clients->connections.spare_admission_us =
        share_us + SC_MAX(SC_MIN(clients->connections.spare_admission_us, 0), -share_us);
    sc_admission_rejoin_some(clients, sc_clients_events_per_tick(clients));
    let_closed_go(clients);
    admit_waiting(clients);
}

/* ---- Any input. */

static void apply_hello(sc_clients *clients, const sc_input *input) {
    if (!sc_admission_check_preview(clients, input)) return;
    sc_client_connection *connection = sc_client_connection_create(clients, input);
    if (sc_admission_is_for_screen(clients, connection->hello_info)) sc_client_connection_prefer(clients, connection);
    admit_waiting(clients);
}

static void apply_disconnect(sc_clients *clients, sc_client_connection *connection, int64_t heard_us) {
    if (!connection->client) {
        sc_client_connection_destroy(clients, connection);
        return;
    }
    connection->client->health.heard_us = heard_us;
    sc_client_connection_mark_closed(clients, connection);
    let_closed_go(clients);
}

/* A client that acts has the scene hear of it first, without waiting for its turn after a reload. */
static void rejoin_if_active(sc_clients *clients, const sc_input *input) {
    if (input->type != SC_INPUT_MESSAGE || input->connection.message.type == SC_MSG_STATUS) return;
    const sc_client_connection *connection = sc_client_connection_find(clients, input->connection.id);
    if (connection && connection->client) sc_admission_rejoin(clients, connection->client);
}

static void apply_to_connection(sc_clients *clients, const sc_input *input) {
    if (clients->table.next_to_rejoin) rejoin_if_active(clients, input);
    sc_client_connection *connection = sc_client_connection_find(clients, input->connection.id);
    if (input->type == SC_INPUT_HELLO) {
        if (!connection) apply_hello(clients, input);
    } else if (!connection || connection->closed) {
        return;
    } else if (input->type == SC_INPUT_DISCONNECT) {
        apply_disconnect(clients, connection, input->connection.time_us);
    } else {
        (connection->client ? apply_to_admitted : hold)(clients, connection, input);
    }
}

void sc_clients_apply(sc_clients *clients, const sc_input *input) {
    if (sc_input_is_from_connection(input)) {
        apply_to_connection(clients, input);
        return;
    }
    sc_client *client = sc_client_find(clients, input->client.id);
    if (client && input->type == SC_INPUT_LEAVE)
        sc_client_leave(clients, client);
    else if (client && input->type == SC_INPUT_CANCEL_TOUCHES)
        sc_touches_cancel_client(sc_clients_engine(clients), client->id);
}
