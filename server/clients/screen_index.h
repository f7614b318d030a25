/* Which clients each screen name has now, and what is known of the last one that it had. */
#pragma once

#include "server/clients/client.h"

/* The connected clients that have one screen name. */
typedef struct {
    const char *name;
    size_t count;
    const sc_client *first, *latest; /* These are the first to have joined, and the last to have been heard from. */
    UT_hash_handle hh;
} sc_screen_clients;

/* An index is good until a client comes, goes or changes its screen. */
typedef struct {
    sc_screen_clients *by_name;
} sc_screen_index;

sc_screen_index sc_screen_index_build(const sc_clients *clients);
void sc_screen_index_finish(sc_screen_index *index);
/* Returns NULL if no client has the name, which may be NULL. */
const sc_screen_clients *sc_screen_index_find(const sc_screen_index *index, const char *name);

/* The health of the last client that a declared screen had. */
typedef struct {
    sc_client_health health;
    UT_hash_handle hh;
    char name[];
} sc_last_seen;

/* Remembers that this client, if it is connected, was on its screen until now. */
void sc_last_seen_note(sc_clients *clients, const sc_client *client);
/* Returns NULL if the screen has never had a client. */
const sc_client_health *sc_last_seen_find(const sc_clients *clients, const char *screen);
