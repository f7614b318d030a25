#include <assert.h>

#include "server/clients/client.h"

static sc_reserve *find_reserve(const sc_places *places, const char *screen) {
    sc_reserve *reserve;
    HASH_FIND_STR(places->reserves, screen, reserve);
    return reserve;
}

bool sc_places_has_reserve(const sc_places *places, const char *screen, size_t limit, sc_client **absent) {
    const sc_reserve *reserve = find_reserve(places, screen);
    *absent = NULL;
    if (!reserve || reserve->count < limit) return true;
    for (size_t i = 0; i < reserve->count && !*absent; i++)
        if (!reserve->holders[i]->connection) *absent = reserve->holders[i];
    return false;
}

void sc_places_release(sc_places *places, sc_client *client) {
    sc_place *place = &client->place;
    places->ordinary_count -= place->ordinary.group != NULL;
    sc_eviction_remove(&places->ordinary, &place->ordinary);
    sc_eviction_remove(&places->away, &place->away);
    sc_reserve *reserve = place->reserve;
    if (!reserve) return;
    place->reserve = NULL;
    size_t index = 0;
    while (reserve->holders[index] != client) index++;
    reserve->holders[index] = reserve->holders[--reserve->count];
    if (reserve->count) return;
    HASH_DEL(places->reserves, reserve);
    free(reserve);
}

void sc_places_take(sc_places *places, sc_client *client, const char *screen) {
    sc_places_release(places, client);
    if (!screen) {
        sc_eviction_add(&places->ordinary, &client->place.ordinary, client->hello_info->peer, client);
        places->ordinary_count++;
        sc_places_note_presence(places, client);
        return;
    }
    sc_reserve *reserve = find_reserve(places, screen);
    if (!reserve) {
        size_t size = strlen(screen);
        reserve = sc_alloc(1, sizeof *reserve + size + 1);
        memcpy(reserve->screen, screen, size + 1);
        HASH_ADD_KEYPTR(hh, places->reserves, reserve->screen, size, reserve);
    }
    assert(reserve->count < SC_KEYED_SCREEN_PLACES);
    reserve->holders[reserve->count++] = client;
    client->place.reserve = reserve;
}

void sc_places_note_presence(sc_places *places, sc_client *client) {
    if (client->away && client->place.ordinary.group)
        sc_eviction_add(&places->away, &client->place.away, client->hello_info->peer, client);
    else
        sc_eviction_remove(&places->away, &client->place.away);
}

sc_client *sc_places_choose_victim(const sc_places *places, const char *address) {
    sc_client *victim = sc_eviction_choose(&places->away);
    if (!victim) return NULL;
    size_t held = sc_eviction_count(&places->ordinary, victim->hello_info->peer);
    return held >= sc_eviction_count(&places->ordinary, address) ? victim : sc_eviction_oldest(&places->away, address);
}

void sc_places_finish(sc_places *places) {
    assert(!places->reserves);
    sc_eviction_finish(&places->ordinary);
    sc_eviction_finish(&places->away);
}
