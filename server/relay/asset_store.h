/* A relay fetches each asset from the server once, in pieces through the broker, and serves it from disk afterwards.
 * An asset's path holds the hash of its content, so a stored one never goes stale. */
#pragma once

#include "server/net/request.h"
#include "server/relay/uplink.h"

typedef struct sc_asset_store sc_asset_store;

/* The store keeps one unnamed file in the folder, which goes when the process does. It starts afresh once it holds
 * `max_bytes`. */
sc_asset_store *sc_asset_store_create(sc_uplink *uplink, const char *folder, uint64_t max_bytes, sc_error *err);
/* Refuses the requests that still wait. Accepts NULL. */
void sc_asset_store_destroy(sc_asset_store *store);

/* Takes over a GET, and answers it at once or when the asset has come. */
void sc_asset_store_serve(sc_asset_store *store, sc_request *request, int64_t now_us);
void sc_asset_store_receive(sc_asset_store *store, const sc_broker_piece *piece, int64_t now_us);
/* Asks again for pieces that were lost, and gives up on those that never come. Call it a few times a second. */
void sc_asset_store_poll(sc_asset_store *store, int64_t now_us);

typedef struct {
    uint64_t fetches, bytes;
} sc_asset_store_counts;

sc_asset_store_counts sc_asset_store_count(const sc_asset_store *store);
