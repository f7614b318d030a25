#include <inttypes.h>
#include <stdio.h>

#include "server/clients/admission.h"
#include "server/clients/controller.h"
#include "server/clients/lifetime.h"
#include "server/clients/state.h"
#include "shared/table.h"

/* This many clients join a new show as it is swapped in. The rest of a larger crowd follows over the next ticks. */
enum { REJOINS_AT_ONCE = 2000 };

sc_clients *sc_clients_create(const sc_clients_desc *desc) {
    sc_clients *clients = SC_NEW(sc_clients);
    clients->desc = *desc;
    clients->desc.join_key = sc_copy_text(desc->join_key);
    if (!desc->max_clients) clients->desc.max_clients = SC_DEFAULT_MAX_CLIENTS;
    sc_asset_id_to_hex(sc_asset_id_of(desc->secret, sizeof desc->secret), clients->run);
    clients->join_url = sc_copy_text("");
    clients->connections.reader = sc_reader_create();
    return clients;
}

void sc_clients_destroy(sc_clients *clients) {
    if (!clients) return;
    while (clients->connections.by_id) sc_client_connection_destroy(clients, clients->connections.by_id);
    while (clients->table.by_id) sc_client_remove(clients, clients->table.by_id);
    sc_eviction_finish(&clients->connections.waiting_by_address);
    sc_places_finish(&clients->table.places);
    SC_TABLE_FREE(clients->table.unheard_kicks);
    SC_TABLE_FREE(clients->last_seen);
    SC_TABLE_FREE(clients->bans);
    free(clients->notice);
    sc_reader_destroy(clients->connections.reader);
    free(clients->join_url);
    free((char *)clients->desc.join_key);
    free(clients);
}

sc_counters *sc_clients_counters(sc_clients *clients) { return clients->desc.counters; }
const char *sc_clients_join_url(const sc_clients *clients) { return clients->join_url; }

void sc_clients_set_join_url(sc_clients *clients, const char *url) {
    free(clients->join_url);
    clients->join_url = sc_copy_text(url);
}

/* ---- Changing the show. */

static void clear_assignment(sc_clients *clients, sc_client *client) {
    sc_question_withdraw(clients, client);
    free(client->assignment.screen);
    client->assignment = (sc_assignment){0};
    client->must_rejoin = true;
    sc_client_index_name(clients, client);
    sc_client_connection *connection = client->connection;
    for (int layer = 0; connection && layer < SC_LAYER_COUNT; layer++)
        connection->view_changed |= sc_streams_watch(clients->desc.streams, &connection->layers[layer], NULL);
}

void sc_clients_release_inputs(sc_clients *clients) {
    sc_touches_cancel_all(sc_clients_engine(clients));
    for (sc_client *client = clients->table.by_id; client; client = client->hh.next)
        if (client->held) sc_controller_release(clients, client);
}

void sc_clients_set_show(sc_clients *clients, sc_screen_table *screen_table) {
    sc_client *client, *next;
    HASH_ITER(hh, clients->table.by_id, client, next)
        (client->local ? sc_client_remove : clear_assignment)(clients, client);
    clients->screen_table = screen_table;
    if (clients->page_shared && !screen_table->unshared_page) sc_screen_table_set_page(screen_table, &(sc_msg_page){0});
    sc_streams_set_show(clients->desc.streams, screen_table->engine, screen_table->content);
    clients->table.next_to_rejoin = clients->table.by_id;
    sc_admission_rejoin_some(clients, REJOINS_AT_ONCE);
    /* Screens do not wait behind a crowd. A callback may change who has a screen name, so the list is copied. */
    SC_ARRAY(sc_client *) screens = {0};
    for (client = clients->table.named; client; client = client->named_next) SC_PUSH(screens, client);
    for (size_t i = 0; i < screens.count && i < REJOINS_AT_ONCE; i++) sc_admission_rejoin(clients, screens.items[i]);
    free(screens.items);
}

/* ---- For the operator. */

bool sc_clients_kick(sc_clients *clients, sc_client_id id, const char *reason) {
    sc_client *client = sc_client_find(clients, id);
    if (!client || client->hello_info->preview) return false;
    sc_client_kick(clients, client, reason);
    return true;
}

/* Returns whether a client that the scene knows was told. */
static bool identify(sc_clients *clients, const sc_client *client, const char *text, double seconds) {
    if (!client || !client->connection || client->connection->behind) return false;
    char number[32];
    snprintf(number, sizeof number, "client %" PRIu64, client->id);
    const char *name = sc_client_screen(client);
    sc_client_send(clients, client,
                   &(sc_message){SC_MSG_IDENTIFY, .identify = {text   ? text
                                                               : name ? name
                                                                      : number,
                                                               seconds}});
    return client->assignment.joined;
}

size_t sc_clients_identify(sc_clients *clients, sc_client_id id, const char *screen, const char *text, double seconds) {
    if (id) return identify(clients, sc_client_find(clients, id), text, seconds);
    size_t told = 0;
    for (const sc_client *client = clients->table.named; client; client = client->named_next) {
        const char *name = sc_client_screen(client);
        if (name && (!screen || !strcmp(name, screen))) told += identify(clients, client, text, seconds);
    }
    return told;
}
