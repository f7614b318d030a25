#include <assert.h>
#include <inttypes.h>
#include <utlist.h>

#include "server/clients/state.h"

/* A client that gave no secret gets a uid that is its alone, and that no other client can claim. */
static void give_uid(const sc_clients *clients, sc_client *client) {
    memcpy(client->uid, client->hello_info->uid, sizeof client->uid);
    if (*client->uid) return;
    char *name = sc_format("scenecast client %" PRIu64 " of run %s", client->id, clients->run);
    sc_asset_id_to_hex(sc_asset_id_of(name, strlen(name)), client->uid);
    free(name);
}

sc_client *sc_client_create(sc_clients *clients, sc_hello_info *hello_info) {
    sc_client *client = SC_NEW(sc_client);
    *client = (sc_client){.id = ++clients->table.last_id,
                          .hello_info = hello_info,
                          .width = hello_info->width,
                          .height = hello_info->height,
                          .density = hello_info->density > 0 ? hello_info->density : 1,
                          .references = 1,
                          .joined_us = clients->due_us,
                          .health.heard_us = clients->due_us};
    give_uid(clients, client);
    HASH_ADD(hh, clients->table.by_id, id, sizeof client->id, client);
    sc_client_index_name(clients, client);
    if (hello_info->preview)
        clients->table.preview_count++;
    else
        clients->desc.counters->joins++;
    return client;
}

void sc_client_remove(sc_clients *clients, sc_client *client) {
    assert(!client->connection && !client->left);
    sc_client_table *table = &clients->table;
    sc_places_release(&table->places, client);
    if (client->away) DL_DELETE2(table->away, client, away_prev, away_next);
    if (client->dirty_prev) DL_DELETE2(table->dirty, client, dirty_prev, dirty_next);
    if (table->next_to_rejoin == client) table->next_to_rejoin = client->hh.next;
    HASH_DEL(table->by_id, client);
    client->left = true;
    sc_client_index_name(clients, client);
    table->present_count -= client->local;
    if (client->hello_info->preview)
        table->preview_count--;
    else
        clients->desc.counters->leaves++;
    sc_client_release(client);
}

sc_client *sc_client_retain(sc_client *client) {
    client->references++;
    return client;
}

void sc_client_release(sc_client *client) {
    if (!client || --client->references) return;
    free(client->assignment.screen);
    free(client->held);
    free(client->question);
    free(client->hello_info);
    free(client);
}

sc_client *sc_client_find(const sc_clients *clients, sc_client_id id) {
    sc_client *client;
    HASH_FIND(hh, clients->table.by_id, &id, sizeof id, client);
    return client;
}

const char *sc_client_screen(const sc_client *client) {
    if (client->assignment.assigned) return client->assignment.screen;
    return *client->hello_info->screen ? client->hello_info->screen : NULL;
}

bool sc_client_send(sc_clients *clients, const sc_client *client, const sc_message *message) {
    if (client->connection) sc_router_deliver(clients->desc.router, client->connection->id, message);
    return client->connection != NULL;
}

int64_t sc_client_heard_us(const sc_clients *clients, const sc_client *client) {
    sc_connection_status status;
    bool open = client->connection && sc_router_status(clients->desc.router, client->connection->id, &status);
    return open ? status.heard_us : client->health.heard_us;
}

/* Every member of a utlist has a `prev`, so NULL there means that the client is not in that list. */

void sc_client_mark_dirty(sc_clients *clients, sc_client *client) {
    if (!client->dirty_prev && !client->left) DL_APPEND2(clients->table.dirty, client, dirty_prev, dirty_next);
}

sc_client *sc_client_take_dirty(sc_clients *clients) {
    sc_client *client = clients->table.dirty;
    if (!client) return NULL;
    DL_DELETE2(clients->table.dirty, client, dirty_prev, dirty_next);
    client->dirty_prev = NULL;
    return client;
}

void sc_client_index_name(sc_clients *clients, sc_client *client) {
    bool named = !client->left && (sc_client_screen(client) || client->hello_info->preview);
    if (named && !client->named_prev) DL_APPEND2(clients->table.named, client, named_prev, named_next);
    if (named || !client->named_prev) return;
    DL_DELETE2(clients->table.named, client, named_prev, named_next);
    client->named_prev = NULL;
}

void sc_client_defer(sc_clients *clients, const sc_client *client, sc_input_type type) {
    sc_input_queue_push(clients->desc.inputs, SC_QUOTA_UNLIMITED, &(sc_input){type, .client.id = client->id});
}
