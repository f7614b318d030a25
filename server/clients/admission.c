#include <inttypes.h>
#include <openssl/crypto.h>
#include <stdio.h>

#include "server/clients/state.h"
#include "shared/log.h"

enum { MAX_PREVIEWS = 256, TOKEN_SIZE = 2 * 17 + SC_ASSET_HEX_SIZE };

/* Compares digests, so that the time it takes says nothing about either, not even its length. */
static bool same_secret(const char *given, const char *wanted) {
    sc_asset_id a = sc_asset_id_of(given, strlen(given)), b = sc_asset_id_of(wanted, strlen(wanted));
    return !CRYPTO_memcmp(&a, &b, sizeof a);
}

/* ---- Resume tokens: "client-serial-proof". Deriving the proof means that no token has to be stored. */

static void write_token(const sc_clients *audience, sc_client_id id, uint64_t serial, char token[TOKEN_SIZE]) {
    struct {
        uint8_t secret[sizeof audience->desc.secret];
        uint64_t id, serial;
    } claim = {.id = id, .serial = serial};
    memcpy(claim.secret, audience->desc.secret, sizeof claim.secret);
    int size = snprintf(token, TOKEN_SIZE, "%" PRIx64 "-%" PRIx64 "-", id, serial);
    sc_asset_id_to_hex(sc_asset_id_of(&claim, sizeof claim), token + size);
}

static sc_client *bearer_of(const sc_clients *audience, const char *token, uint64_t *serial) {
    char *end, expected[TOKEN_SIZE];
    sc_client *client = sc_client_find(audience, strtoull(token, &end, 16));
    if (!client || client->leaving || client->local || client->hello_info->preview || *end != '-') return NULL;
    *serial = strtoull(end + 1, NULL, 16);
    if (*serial < client->oldest_token || *serial > client->newest_token) return NULL;
    write_token(audience, client->id, *serial, expected);
    return same_secret(token, expected) ? client : NULL;
}

/* ---- Keys. */

/* NULL if the key fits. A screen's own key stands in for the join key, since a hello has room for one. */
static const char *fault_of_key(const sc_clients *audience, const sc_hello_info *hello_info) {
    if (hello_info->preview) return NULL;
    const sc_screen *screen = sc_screen_table_screen(audience->screen_table, hello_info->screen);
    if (screen && screen->key) {
        if (same_secret(hello_info->key, screen->key)) return NULL;
        return *hello_info->key ? "wrong key for this screen" : "this screen needs a key";
    }
    if (!audience->desc.join_key || same_secret(hello_info->key, audience->desc.join_key)) return NULL;
    return *hello_info->key ? "wrong join key" : "this show needs a join key";
}

bool sc_admission_recheck(sc_clients *audience, sc_client *client) {
    const char *fault =
        client->local || client->assignment.assigned ? NULL : fault_of_key(audience, client->hello_info);
    if (!fault) return true;
    if (client->line) sc_line_refuse(audience, client->line, SC_CAUSE_WRONG_KEY, fault);
    sc_client_expel(audience, client, SC_BYE_WRONG_KEY, fault);
    return false;
}

/* ---- Letting in. */

static void welcome(sc_clients *audience, sc_line *line, sc_client *client, bool resumed) {
    line->hello_info = NULL;
    line->client = client;
    line->heard_tick = audience->tick;
    client->line = line;
    client->last_line = line->serial;
    client->heard_us = line->heard_us;
    char token[TOKEN_SIZE];
    write_token(audience, client->id, ++client->newest_token, token);
    sc_msg_welcome message = {client->id, token, audience->run, (uint32_t)audience->hz, resumed};
    sc_line_tell(audience, line, &(sc_message){SC_MSG_WELCOME, .welcome = message});
    sc_delivery_start(audience, line);
}

static void resume(sc_clients *audience, sc_line *line, sc_client *client, uint64_t serial) {
    /* A hello that was held up on a connection that its client has since given up must not unseat the new one. */
    if (line->serial < client->last_line) {
        sc_line_close(audience, line, SC_BYE_REPLACED, "a newer connection has resumed this client");
        return;
    }
    sc_line *old = client->line;
    if (old) {
        sc_line_close(audience, old, SC_BYE_REPLACED, "another connection has resumed this client");
        sc_line_detach(audience, old);
        sc_client_go_away(audience, client);
    }
    if (client->leaving) {
        sc_line_close(audience, line, SC_BYE_KICKED, "the scene has let this client go");
        return;
    }
    sc_hello_info *hello_info = line->hello_info;
    if (strcmp(hello_info->screen, client->hello_info->screen) != 0)
        client->assignment.assigned = client->assignment.directed = false;
    free(client->hello_info);
    client->hello_info = hello_info;
    client->oldest_token = serial;
    welcome(audience, line, client, true);
    sc_client_come_back(audience, client);
    sc_client_resize(audience, client, hello_info->width, hello_info->height);
}

static void admit(sc_clients *audience, sc_line *line) {
    sc_hello_info *hello_info = line->hello_info;
    const char *fault = fault_of_key(audience, hello_info);
    uint64_t serial = 0;
    sc_client *client = hello_info->preview ? NULL : bearer_of(audience, hello_info->token, &serial);
    if (fault) {
        sc_line_refuse(audience, line, SC_CAUSE_WRONG_KEY, fault);
    } else if (client) {
        resume(audience, line, client, serial);
    } else if (hello_info->preview ? audience->preview_count >= MAX_PREVIEWS : !sc_clients_make_room(audience)) {
        sc_line_refuse(audience, line, SC_CAUSE_FULL, "the server is full");
    } else {
        client = sc_client_create(audience, hello_info);
        welcome(audience, line, client, false);
        sc_client_join(audience, client);
        const char *screen =
            client->assignment.directed || client->assignment.assigned ? NULL : sc_client_screen(client);
        if (screen && !sc_screen_table_screen(audience->screen_table, screen) && sc_clients_may_complain(audience))
            sc_log_warning("%s asks for the screen '%s', which the scene does not declare", line->peer, screen);
    }
    free(line->hello_info);
    line->hello_info = NULL;
}

/* A crowd is let in over several ticks. */
static void apply_hello(void *context, void *payload, size_t size, bool apply) {
    (void)size;
    sc_clients *audience = context;
    sc_line *line = sc_line_of_letter(audience, payload, apply);
    if (!line) return;
    if (!audience->admissions_left) {
        sc_line_post(audience, line, apply_hello);
        return;
    }
    audience->admissions_left--;
    admit(audience, line);
}

void sc_admission_receive(sc_clients *audience, sc_line *line, const sc_msg_hello *hello) {
    const sc_clients_desc *desc = &audience->desc;
    line->greeted = true;
    if (hello->previews && !(desc->is_control_token && desc->is_control_token(desc->context, hello->control))) {
        sc_line_refuse(audience, line, SC_CAUSE_WRONG_KEY, "a preview needs the control token");
        return;
    }
    line->hello_info = sc_hello_info_create(hello, line->peer);
    sc_line_post(audience, line, apply_hello);
}
