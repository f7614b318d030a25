#include "server/clients/roll.h"

#include "server/clients/state.h"

static sc_company *find(const sc_roll *roll, const char *name) {
    sc_company *company = NULL;
    if (name) HASH_FIND_STR(roll->table, name, company);
    return company;
}

const sc_company *sc_roll_find(const sc_roll *roll, const char *name) { return find(roll, name); }

sc_roll sc_roll_call(const sc_clients *audience) {
    sc_roll roll = {.room = sc_resize(NULL, HASH_COUNT(audience->guests), sizeof(sc_company))};
    sc_company *spare = roll.room;
    for (const sc_client *client = NULL; (client = sc_screen_table_next(audience->screen_table, client));) {
        const char *name = sc_client_screen(client);
        if (!name || !client->line) continue;
        sc_company *company = find(&roll, name);
        if (!company) {
            company = spare++;
            *company = (sc_company){.name = name, .first = client, .latest = client};
            HASH_ADD_KEYPTR(hh, roll.table, name, strlen(name), company);
        }
        company->count++;
        if (client->heard_us > company->latest->heard_us) company->latest = client;
    }
    return roll;
}

void sc_roll_finish(sc_roll *roll) {
    HASH_CLEAR(hh, roll->table);
    free(roll->room);
}
