/* This module holds a viewer's assets. A worker thread reads each from the disk cache or over HTTP, verifies its hash
 * and decodes it. A download that fails is retried for as long as the asset is wanted. Call every function here from
 * one thread. */
#pragma once

#include "client/core/client.h"

typedef struct sc_assets sc_assets;

/* `url` must outlive the result. The `wake` hook is called whenever an asset's state changes. */
sc_assets *sc_assets_create(const sc_url *url, const char *cache_folder, sc_net_client_hooks hooks, sc_error *err);
void sc_assets_destroy(sc_assets *assets);

/* Returns the asset's state. The first call for an id starts loading it. */
sc_asset_state sc_assets_want(sc_assets *assets, sc_asset_id id);
void sc_assets_drop(sc_assets *assets, sc_asset_id id);
/* Returns what the `decode` hook made of the asset, or NULL unless it is held. */
void *sc_assets_find(const sc_assets *assets, sc_asset_id id);
