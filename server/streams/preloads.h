/* The list of assets that the scene wants every client to fetch ahead of use. */
#pragma once

#include "server/broker/router.h"

struct sc_content;

typedef struct {
    struct sc_content *content;
    uint64_t shared_version; /* The list had this version when fanout was last given it. */
    size_t shared_count;     /* The list was then this long. */
    uint64_t shared_tick;
} sc_preloads;

void sc_preloads_set_content(sc_preloads *preloads, struct sc_content *content);
/* Returns whether the list differs from the one that fanout has. */
bool sc_preloads_changed(const sc_preloads *preloads);
/* Gives fanout the list if it has changed. */
void sc_preloads_share(sc_preloads *preloads, const sc_router *router, uint64_t tick);
