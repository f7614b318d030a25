/* The assets that a viewer holds, and the thread that gets them: from the disk cache or over HTTP, verified by their
 * hash, then decoded. A download that fails is tried again for as long as the asset is wanted. Call everything here
 * from one thread. */
#pragma once

#include "client/core/client.h"

typedef struct sc_assets sc_assets;

/* `url` must outlive it. `wake` is called whenever an asset's state changes. */
sc_assets *sc_assets_create(const sc_url *url, const char *cache_folder, sc_net_client_hooks hooks, sc_error *err);
void sc_assets_destroy(sc_assets *assets);

/* Starts to get it, the first time. */
sc_asset_state sc_assets_want(sc_assets *assets, sc_asset_id id);
void sc_assets_drop(sc_assets *assets, sc_asset_id id);
/* What was decoded, or NULL. */
void *sc_assets_find(const sc_assets *assets, sc_asset_id id);
