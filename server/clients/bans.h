/* A ban refuses one uid for a time. Bans last through reloads, and ban_file.h keeps them through restarts. */
#pragma once

#include <uthash.h>

#include "server/clients/clients.h"
#include "server/clients/hello_info.h"

enum { SC_MAX_BANS = 10000, SC_MAX_BAN_S = 366 * 24 * 3600, SC_MAX_KICK_REASON_BYTES = 1024 };

typedef struct {
    char uid[SC_UID_SIZE];
    int64_t until_us; /* This time is counted from the first tick. */
    UT_hash_handle hh;
    char reason[];
} sc_ban;

/* Kicks every client that has the uid, and refuses it from now on for that long. */
void sc_clients_ban(sc_clients *clients, const char *uid, const char *reason, double seconds);
/* Returns false if the uid is not banned. */
bool sc_clients_lift_ban(sc_clients *clients, const char *uid);
/* Returns the uid's ban, or NULL. */
const sc_ban *sc_clients_find_ban(const sc_clients *clients, const char *uid);
/* Walks the bans in force, oldest first. Pass NULL for the first; NULL follows the last. */
const sc_ban *sc_clients_next_ban(const sc_clients *clients, const sc_ban *after);
/* Returns a number that grows whenever a ban is made or lifted. */
uint64_t sc_clients_ban_revision(const sc_clients *clients);
double sc_ban_seconds_left(const sc_clients *clients, const sc_ban *ban);
/* Returns NULL if there is no such client. */
const char *sc_clients_uid_of(const sc_clients *clients, sc_client_id id);
