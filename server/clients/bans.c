#include "server/clients/bans.h"

#include <stdio.h>

#include "server/clients/lifetime.h"
#include "server/clients/state.h"

static int64_t running_us(const sc_clients *clients) { return clients->due_us - clients->first_due_us; }

static sc_ban *find(const sc_clients *clients, const char *uid) {
    sc_ban *ban;
    HASH_FIND_STR(clients->bans, uid, ban);
    return ban;
}

static void remove_ban(sc_clients *clients, sc_ban *ban) {
    if (!ban) return;
    HASH_DEL(clients->bans, ban);
    free(ban);
}

/* Bans that have ended stay in the table until it is full. If none has ended by then, the oldest is lifted. */
static void make_room(sc_clients *clients) {
    if (HASH_COUNT(clients->bans) < SC_MAX_BANS) return;
    sc_ban *ban, *next;
    HASH_ITER(hh, clients->bans, ban, next) {
        if (ban->until_us <= running_us(clients)) remove_ban(clients, ban);
    }
    if (HASH_COUNT(clients->bans) == SC_MAX_BANS) remove_ban(clients, clients->bans);
}

uint64_t sc_clients_ban_revision(const sc_clients *clients) { return clients->ban_revision; }

double sc_ban_seconds_left(const sc_clients *clients, const sc_ban *ban) {
    return (double)(ban->until_us - running_us(clients)) / 1e6;
}

void sc_clients_ban(sc_clients *clients, const char *uid, const char *reason, double seconds) {
    if (!reason || !*reason) reason = SC_DEFAULT_KICK_REASON;
    sc_ban *ban = sc_alloc(1, sizeof *ban + strlen(reason) + 1);
    snprintf(ban->uid, sizeof ban->uid, "%s", uid);
    memcpy(ban->reason, reason, strlen(reason));
    ban->until_us = running_us(clients) + (int64_t)(seconds * 1e6);
    remove_ban(clients, find(clients, uid));
    make_room(clients);
    clients->ban_revision++;
    HASH_ADD_STR(clients->bans, uid, ban);
    for (sc_client *client = clients->table.by_id; client; client = client->hh.next)
        if (!strcmp(client->uid, ban->uid)) sc_client_kick(clients, client, reason);
}

const sc_ban *sc_clients_find_ban(const sc_clients *clients, const char *uid) {
    const sc_ban *ban = find(clients, uid);
    return ban && ban->until_us > running_us(clients) ? ban : NULL;
}

bool sc_clients_lift_ban(sc_clients *clients, const char *uid) {
    bool banned = sc_clients_find_ban(clients, uid) != NULL;
    remove_ban(clients, find(clients, uid));
    clients->ban_revision += banned;
    return banned;
}

const sc_ban *sc_clients_next_ban(const sc_clients *clients, const sc_ban *after) {
    const sc_ban *ban = after ? after->hh.next : clients->bans;
    while (ban && ban->until_us <= running_us(clients)) ban = ban->hh.next;
    return ban;
}

const char *sc_clients_uid_of(const sc_clients *clients, sc_client_id id) {
    const sc_client *client = sc_client_find(clients, id);
    return client ? client->uid : NULL;
}
