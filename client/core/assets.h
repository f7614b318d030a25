/* The assets are the images that a viewer holds. Their files stay on disk, and as many as fit a budget of memory are
 * decoded: first those that show, then those nearest the screen, then those that are preloaded. A download that fails
 * is tried again for as long as it is wanted. Call every function here from the thread that draws.
 *
 * client/web/session/assets.ts is the browser's counterpart. */
#pragma once

#include "client/core/client.h"
#include "client/core/survey.h"

typedef struct sc_assets sc_assets;

/* `url` must outlive the assets. The `wake` hook is called whenever there is reason to update. */
sc_assets *sc_assets_create(const sc_url *url, const char *cache_folder, sc_net_client_hooks hooks, sc_error *err);
void sc_assets_destroy(sc_assets *assets);
/* Has downloads go to the numeric address that the WebSocket reached. Any thread may call this. A name may have several
 * addresses, and libwebsockets 4.3 loses sockets when several connections fall back from one to the next at once. */
void sc_assets_set_address(sc_assets *assets, const char *address);
void sc_assets_set_budget(sc_assets *assets, uint64_t bytes);

/* Returns an asset's state, and starts to hold it on the first call. A `whole` asset is fetched at full size, wherever
 * it is shown. Any other has renditions, and is fetched only when a survey finds it near the screen. */
sc_asset_state sc_assets_want(sc_assets *assets, sc_asset_id id, bool whole);
void sc_assets_drop(sc_assets *assets, sc_asset_id id);
/* Returns the decoded image, at whichever level there is, or NULL. The image then counts as being on the screen. */
void *sc_assets_find(sc_assets *assets, sc_asset_id id);

typedef struct {
    bool changed;    /* An image that shows has been decoded, so the picture must be drawn again. */
    int64_t next_us; /* The assets must be updated again by this time. */
} sc_assets_update_result;

/* Takes in what has been fetched, and decides what to fetch, decode and release. `moved` says that the stages have
 * changed since the last call. */
sc_assets_update_result sc_assets_update(sc_assets *assets, const sc_surveyed_stage *stages, size_t count, bool moved,
                                         int64_t now_us);
