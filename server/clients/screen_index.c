#include "server/clients/state.h"
#include "shared/table.h"

static sc_screen_clients *find(const sc_screen_index *index, const char *name) {
    sc_screen_clients *found = NULL;
    if (name) HASH_FIND_STR(index->by_name, name, found);
    return found;
}

const sc_screen_clients *sc_screen_index_find(const sc_screen_index *index, const char *name) {
    return find(index, name);
}

sc_screen_index sc_screen_index_build(const sc_clients *clients) {
    sc_screen_index index = {0};
    for (const sc_client *client = clients->table.named; client; client = client->named_next) {
        if (!client->assignment.joined || !client->connection) continue;
        const char *name = sc_client_screen(client);
        sc_screen_clients *group = find(&index, name);
        if (!group) {
            group = SC_NEW(sc_screen_clients);
            *group = (sc_screen_clients){.name = name, .first = client, .latest = client};
            HASH_ADD_KEYPTR(hh, index.by_name, name, strlen(name), group);
        }
        group->count++;
        if (client->id < group->first->id) group->first = client;
        if (sc_client_heard_us(clients, client) > sc_client_heard_us(clients, group->latest)) group->latest = client;
    }
    return index;
}

void sc_screen_index_finish(sc_screen_index *index) { SC_TABLE_FREE(index->by_name); }

void sc_last_seen_note(sc_clients *clients, const sc_client *client) {
    if (!clients->screen_table || !client->connection || client->hello_info->preview) return;
    const sc_screen *screen = sc_screen_table_screen(clients->screen_table, sc_client_screen(client));
    if (!screen) return;
    sc_last_seen *last;
    HASH_FIND_STR(clients->last_seen, screen->name, last);
    if (!last) {
        size_t size = strlen(screen->name);
        last = sc_alloc(1, sizeof *last + size + 1);
        memcpy(last->name, screen->name, size);
        HASH_ADD_KEYPTR(hh, clients->last_seen, last->name, size, last);
    }
    last->health = client->health;
    last->health.heard_us = sc_client_heard_us(clients, client);
}

const sc_client_health *sc_last_seen_find(const sc_clients *clients, const char *screen) {
    const sc_last_seen *last;
    HASH_FIND_STR(clients->last_seen, screen, last);
    return last ? &last->health : NULL;
}
