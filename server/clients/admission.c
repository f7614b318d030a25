#include "server/clients/admission.h"

#include <inttypes.h>
#include <openssl/crypto.h>
#include <stdio.h>

#include "server/clients/lifetime.h"
#include "server/clients/state.h"
#include "shared/log.h"

enum { MAX_PREVIEWS = 256, TOKEN_SIZE = 2 * 17 + SC_ASSET_HEX_SIZE };

/* This compares digests, so that the time it takes says nothing about either secret, not even its length. */
static bool same_secret(const char *given, const char *wanted) {
    sc_asset_id a = sc_asset_id_of(given, strlen(given)), b = sc_asset_id_of(wanted, strlen(wanted));
    return !CRYPTO_memcmp(&a, &b, sizeof a);
}

/* ---- A resume token reads "client-serial-proof". The proof is derived, so no token has to be stored. */

static void write_token(const sc_clients *clients, sc_client_id id, uint64_t serial, char token[TOKEN_SIZE]) {
    struct {
        uint8_t secret[sizeof clients->desc.secret];
        uint64_t id, serial;
    } claim = {.id = id, .serial = serial};
    memcpy(claim.secret, clients->desc.secret, sizeof claim.secret);
    int size = snprintf(token, TOKEN_SIZE, "%" PRIx64 "-%" PRIx64 "-", id, serial);
    sc_asset_id_to_hex(sc_asset_id_of(&claim, sizeof claim), token + size);
}

/* Returns the client that a token was issued to in this run, or 0. */
static sc_client_id read_token(const sc_clients *clients, const char *token, uint64_t *serial) {
    char *end, expected[TOKEN_SIZE];
    sc_client_id id = strtoull(token, &end, 16);
    if (*end != '-') return 0;
    *serial = strtoull(end + 1, NULL, 16);
    write_token(clients, id, *serial, expected);
    return same_secret(token, expected) ? id : 0;
}

static sc_client *resumable_client(const sc_clients *clients, sc_client_id id, uint64_t serial) {
    sc_client *client = sc_client_find(clients, id);
    if (!client || client->leaving || client->local || client->hello_info->preview) return NULL;
    return serial >= client->oldest_token && serial <= client->newest_token ? client : NULL;
}

/* ---- Keys. */

/* Returns NULL if the key fits. A screen's own key stands in for the join key, since a hello has room for only one. */
static const char *fault_of_key(const sc_clients *clients, const sc_hello_info *hello_info) {
    if (hello_info->preview) return NULL;
    const sc_screen *screen = sc_screen_table_screen(clients->screen_table, hello_info->screen);
    if (screen && screen->key) {
        if (same_secret(hello_info->key, screen->key)) return NULL;
        return *hello_info->key ? "wrong key for this screen" : "this screen needs a key";
    }
    if (!clients->desc.join_key || same_secret(hello_info->key, clients->desc.join_key)) return NULL;
    return *hello_info->key ? "wrong join key" : "this show needs a join key";
}

bool sc_admission_recheck(sc_clients *clients, sc_client *client) {
    const char *fault = client->local || client->assignment.assigned ? NULL : fault_of_key(clients, client->hello_info);
    if (!fault) return true;
    if (client->connection) sc_client_connection_refuse(clients, client->connection, SC_CAUSE_WRONG_KEY, fault);
    sc_client_expel(clients, client, SC_BYE_WRONG_KEY, fault);
    return false;
}

bool sc_admission_check_preview(sc_clients *clients, const sc_input *input) {
    const sc_msg_hello *hello = &input->connection.message.hello;
    const sc_clients_desc *desc = &clients->desc;
    if (!hello->previews || (desc->is_control_token && desc->is_control_token(desc->context, hello->control)))
        return true;
    sc_router_refuse(desc->router, input->connection.id, SC_CAUSE_WRONG_KEY, input->connection.peer,
                     "a preview needs the control token");
    return false;
}

/* ---- Admitting. */

void sc_admission_rejoin(sc_clients *clients, sc_client *client) {
    if (!client->must_rejoin) return;
    client->must_rejoin = false;
    if (!client->leaving && sc_admission_recheck(clients, client)) sc_client_join(clients, client);
}

void sc_admission_rejoin_some(sc_clients *clients, size_t count) {
    for (sc_client *client; count && (client = clients->table.next_to_rejoin);) {
        clients->table.next_to_rejoin = client->hh.next;
        count -= client->must_rejoin;
        sc_admission_rejoin(clients, client);
    }
}

static void welcome(sc_clients *clients, sc_client_connection *connection, sc_client *client, bool resumed) {
    sc_client_connection_attach(clients, connection, client);
    char token[TOKEN_SIZE];
    write_token(clients, client->id, ++client->newest_token, token);
    sc_msg_welcome message = {client->id, token, clients->run, (uint32_t)clients->desc.hz, resumed};
    sc_client_send(clients, client, &(sc_message){SC_MSG_WELCOME, .welcome = message});
}

/* Finds a place for a connection, or refuses it. *screen becomes the screen whose reserved place it is, or NULL. */
static bool find_place(sc_clients *clients, sc_client_connection *connection, const char **screen) {
    const sc_hello_info *hello_info = connection->hello_info;
    *screen = !hello_info->preview && sc_clients_free_reserve(clients, hello_info->screen) ? hello_info->screen : NULL;
    bool found = hello_info->preview ? clients->table.preview_count < MAX_PREVIEWS
                                     : *screen || sc_clients_make_room(clients, hello_info->peer);
    if (!found) sc_client_connection_refuse(clients, connection, SC_CAUSE_FULL, "the server is full");
    return found;
}

static void resume(sc_clients *clients, sc_client_connection *connection, sc_client *client, uint64_t serial) {
    /* A hello that was held up on a connection that its client has since given up must not replace the new one. */
    if (connection->opened_us < client->last_opened_us) {
        sc_client_connection_close(clients, connection, SC_BYE_REPLACED, "a newer connection has resumed this client");
        return;
    }
    sc_admission_rejoin(clients, client);
    if (client->connection) {
        sc_client_connection_close(clients, client->connection, SC_BYE_REPLACED,
                                   "another connection has resumed this client");
        sc_client_go_away(clients, client);
    }
    sc_hello_info *hello_info = connection->hello_info;
    /* A reserved place belongs to its screen, so a client that comes back as another needs a new place. */
    const sc_reserve *reserve = client->place.reserve;
    const char *reserved_for = reserve ? hello_info->screen : NULL;
    if (reserve && strcmp(hello_info->screen, reserve->screen) != 0 && !find_place(clients, connection, &reserved_for))
        return;
    if (client->leaving) {
        sc_client_connection_close(clients, connection, SC_BYE_KICKED, "the scene has let this client go");
        return;
    }
    if (strcmp(hello_info->screen, client->hello_info->screen) != 0)
        client->assignment.assigned = client->assignment.directed = false;
    free(client->hello_info);
    client->hello_info = hello_info;
    client->oldest_token = serial;
    sc_places_take(&clients->table.places, client, reserved_for);
    sc_client_index_name(clients, client);
    welcome(clients, connection, client, true);
    sc_client_come_back(clients, client);
}

static void join(sc_clients *clients, sc_client_connection *connection) {
    const char *reserved_for;
    if (!find_place(clients, connection, &reserved_for)) return;
    sc_client *client = sc_client_create(clients, connection->hello_info);
    if (!client->hello_info->preview) sc_places_take(&clients->table.places, client, reserved_for);
    welcome(clients, connection, client, false);
    sc_client_join(clients, client);
    const char *screen = client->assignment.directed || client->assignment.assigned ? NULL : sc_client_screen(client);
    if (screen && !sc_screen_table_screen(clients->screen_table, screen) &&
        sc_fanout_may_log(clients->desc.router->fanout))
        sc_log_warning("%s asks for the screen '%s', which the scene does not declare", client->hello_info->peer,
                       screen);
}

static void refuse_banned(sc_clients *clients, sc_client_connection *connection, const sc_ban *ban) {
    sc_clients_count_refusals(clients, SC_CAUSE_BANNED, 1);
    sc_client_connection_close(clients, connection, SC_BYE_KICKED, ban->reason);
}

/* Returns true if the client was kicked while it was away, and has now been told. It may then join as a new one. */
static bool deliver_kick(sc_clients *clients, sc_client_connection *connection, sc_client_id id) {
    sc_unheard_kick *kick;
    HASH_FIND(hh, clients->table.unheard_kicks, &id, sizeof id, kick);
    if (!kick) return false;
    HASH_DEL(clients->table.unheard_kicks, kick);
    bool recent = sc_clients_tick(clients) < kick->until_tick;
    if (recent) sc_client_connection_close(clients, connection, SC_BYE_KICKED, kick->reason);
    free(kick);
    return recent;
}

bool sc_admission_is_for_screen(const sc_clients *clients, const sc_hello_info *hello_info) {
    const sc_screen *screen = sc_screen_table_screen(clients->screen_table, hello_info->screen);
    sc_client *absent;
    if (hello_info->preview) return true;
    if (!screen || fault_of_key(clients, hello_info)) return false;
    return screen->key || sc_places_has_reserve(&clients->table.places, screen->name, 1, &absent) || absent;
}

void sc_admission_decide(sc_clients *clients, sc_client_connection *connection) {
    const sc_hello_info *hello_info = connection->hello_info;
    const char *fault = fault_of_key(clients, hello_info);
    const sc_ban *ban = sc_clients_find_ban(clients, hello_info->uid);
    uint64_t serial = 0;
    sc_client_id id = hello_info->preview ? 0 : read_token(clients, hello_info->token, &serial);
    if (deliver_kick(clients, connection, id)) return;
    sc_client *client = resumable_client(clients, id, serial);
    if (fault)
        sc_client_connection_refuse(clients, connection, SC_CAUSE_WRONG_KEY, fault);
    else if (ban)
        refuse_banned(clients, connection, ban);
    else if (client)
        resume(clients, connection, client, serial);
    else
        join(clients, connection);
}
