/* The connected clients, by screen name. Good until a client comes, goes or changes its screen. */
#pragma once

#include "server/clients/client.h"

/* Those that have one name. */
typedef struct {
    const char *name;
    size_t count;
    const sc_client *first, *latest; /* to have joined; to have been heard from */
    UT_hash_handle hh;
} sc_company;

typedef struct {
    sc_company *table, *room;
} sc_roll;

sc_roll sc_roll_call(const sc_clients *audience);
void sc_roll_finish(sc_roll *roll);
/* NULL if nobody has the name, which may be NULL. */
const sc_company *sc_roll_find(const sc_roll *roll, const char *name);
