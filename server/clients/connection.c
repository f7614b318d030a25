#include <assert.h>
#include <utlist.h>

#include "server/clients/state.h"

enum { FEW_WAITING = 4 };

static void start_waiting(sc_client_connections *all, sc_client_connection *connection, sc_waiting_list list) {
    connection->waiting_list = list;
    DL_APPEND2(all->waiting[list], connection, waiting_prev, waiting_next);
    sc_eviction_add(&all->waiting_by_address, &connection->waiting_from, connection->hello_info->peer, connection);
}

static void stop_waiting(sc_client_connections *all, sc_client_connection *connection) {
    DL_DELETE2(all->waiting[connection->waiting_list], connection, waiting_prev, waiting_next);
    sc_eviction_remove(&all->waiting_by_address, &connection->waiting_from);
}

void sc_client_connection_prefer(sc_clients *clients, sc_client_connection *connection) {
    stop_waiting(&clients->connections, connection);
    start_waiting(&clients->connections, connection, SC_WAITING_SCREEN);
}

sc_client_connection *sc_client_connection_first_waiting(const sc_clients *clients) {
    for (int list = 0; list < SC_WAITING_LIST_COUNT; list++)
        if (clients->connections.waiting[list]) return clients->connections.waiting[list];
    return NULL;
}

sc_client_connection *sc_client_connection_create(sc_clients *clients, const sc_input *hello) {
    assert(!sc_client_connection_find(clients, hello->connection.id));
    sc_client_connection *connection = SC_NEW(sc_client_connection);
    *connection = (sc_client_connection){
        .id = hello->connection.id,
        .opened_us = hello->connection.time_us,
        .hello_info = sc_hello_info_create(&hello->connection.message.hello, hello->connection.peer),
        .json = hello->connection.json,
        .view_changed = true};
    for (int layer = 0; layer < SC_LAYER_COUNT; layer++) connection->layers[layer].owner = connection;
    HASH_ADD(hh, clients->connections.by_id, id, sizeof connection->id, connection);
    size_t others = sc_eviction_count(&clients->connections.waiting_by_address, connection->hello_info->peer);
    start_waiting(&clients->connections, connection, others < FEW_WAITING ? SC_WAITING_FEW : SC_WAITING_MANY);
    return connection;
}

sc_client_connection *sc_client_connection_find(const sc_clients *clients, sc_connection_id id) {
    sc_client_connection *connection;
    HASH_FIND(hh, clients->connections.by_id, &id, sizeof id, connection);
    return connection;
}

void sc_client_connection_attach(sc_clients *clients, sc_client_connection *connection, sc_client *client) {
    assert(!connection->client && !client->connection);
    stop_waiting(&clients->connections, connection);
    connection->hello_info = NULL;
    connection->client = client;
    client->connection = connection;
    client->last_opened_us = connection->opened_us;
    client->health.heard_us = clients->due_us;
    clients->table.present_count += !client->hello_info->preview;
}

void sc_client_connection_mark_closed(sc_clients *clients, sc_client_connection *connection) {
    assert(connection->client && !connection->closed);
    connection->closed = true;
    DL_APPEND2(clients->connections.closed, connection, waiting_prev, waiting_next);
}

void sc_client_connection_destroy(sc_clients *clients, sc_client_connection *connection) {
    sc_client *client = connection->client;
    if (client) {
        sc_last_seen_note(clients, client);
        client->connection = NULL;
        if (connection->closed) DL_DELETE2(clients->connections.closed, connection, waiting_prev, waiting_next);
        clients->table.present_count -= !client->hello_info->preview;
    } else {
        stop_waiting(&clients->connections, connection);
    }
    for (int layer = 0; layer < SC_LAYER_COUNT; layer++)
        sc_streams_watch(clients->desc.streams, &connection->layers[layer], NULL);
    HASH_DEL(clients->connections.by_id, connection);
    sc_buffer_release(connection->held_inputs);
    sc_buffer_release(connection->offline);
    sc_capture_finish(&connection->capture);
    free(connection->past_rects.items);
    free(connection->hello_info);
    free(connection);
}

/* Fanout knows when a connection was last heard only while that is open. */
static void keep_heard_time(const sc_clients *clients, const sc_client_connection *connection) {
    if (connection->client) connection->client->health.heard_us = sc_client_heard_us(clients, connection->client);
}

void sc_client_connection_close(sc_clients *clients, sc_client_connection *connection, sc_bye_code code,
                                const char *reason) {
    keep_heard_time(clients, connection);
    sc_router_deliver(clients->desc.router, connection->id, &(sc_message){SC_MSG_BYE, .bye = {code, reason}});
    sc_client_connection_destroy(clients, connection);
}

void sc_client_connection_refuse(sc_clients *clients, sc_client_connection *connection, sc_cause cause,
                                 const char *reason) {
    keep_heard_time(clients, connection);
    const sc_hello_info *hello_info = connection->client ? connection->client->hello_info : connection->hello_info;
    sc_router_refuse(clients->desc.router, connection->id, cause, hello_info->peer, reason);
    sc_client_connection_destroy(clients, connection);
}

bool sc_client_ready(const sc_clients *clients, const sc_client *client) {
    if (client->local) return !client->left;
    const sc_client_connection *connection = client->connection;
    sc_connection_status status;
    if (!connection || !sc_router_status(clients->desc.router, connection->id, &status) || !status.up_to_date)
        return false;
    if (connection->hidden || connection->behind || connection->view_changed) return false;
    if (!sc_node_id_equal(sc_screen_table_view(clients->screen_table, client).stage, connection->view.stage))
        return false;
    uint64_t tick;
    if (!sc_streams_need_assets(clients->desc.streams, connection->layers, SC_LAYER_COUNT, &tick)) return true;
    /* A JSON client need not report what it holds, and is ready once it has been told what it needs. */
    if (!connection->has_ready_tick) return connection->json && tick <= sc_clients_tick(clients);
    return connection->ready_tick >= tick;
}
