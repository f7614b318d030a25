/* Accounts for the places that clients hold. A declared screen has places of its own, beyond --max-clients, so no crowd
 * can lock it out. Every other client holds an ordinary place, which it may have to give up while it is away. */
#pragma once

#include <uthash.h>

#include "shared/eviction.h"

typedef struct sc_client sc_client;

/* A screen with a key has this many reserved places, and a screen without one has a single place. */
enum { SC_KEYED_SCREEN_PLACES = 16 };

typedef struct {
    sc_client *holders[SC_KEYED_SCREEN_PLACES];
    size_t count;
    UT_hash_handle hh;
    char screen[];
} sc_reserve;

/* Each client has one of these. A preview holds no place. */
typedef struct {
    sc_reserve *reserve; /* This is NULL unless the place is reserved. */
    sc_evictable ordinary, away;
} sc_place;

/* All zeros has no places taken. */
typedef struct {
    sc_reserve *reserves;
    sc_eviction_pool ordinary, away; /* These hold the clients with ordinary places, and those of them that are away. */
    size_t ordinary_count;
} sc_places;

/* Returns true if fewer than `limit` clients hold the screen's places. Otherwise *absent is one that is away, or
 * NULL. */
bool sc_places_has_reserve(const sc_places *places, const char *screen, size_t limit, sc_client **absent);
/* Gives the client one of a screen's places, or with NULL an ordinary one, instead of any that it holds. */
void sc_places_take(sc_places *places, sc_client *client, const char *screen);
void sc_places_release(sc_places *places, sc_client *client);
/* Call this when the client has gone away or come back. */
void sc_places_note_presence(sc_places *places, sc_client *client);
/* Returns the away client that gives way to a newcomer from `address`, or NULL. It is from the address that has the
 * most away, but never from one that holds fewer places than the newcomer's. */
sc_client *sc_places_choose_victim(const sc_places *places, const char *address);
void sc_places_finish(sc_places *places);
