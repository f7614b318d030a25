/* The media store holds videos and sounds as files on disk, named by their hashes. It downloads those that it lacks on
 * threads of its own, and finds those of an earlier run without a server. Call its functions from one thread. */
#pragma once

#include "client/core/session.h"
#include "protocol/media_file.h"

typedef struct sc_media_store sc_media_store;

typedef struct {
    const sc_url *url;           /* The URL must outlive the store. */
    const char *cache_folder;    /* NULL means the default cache folder, and "" means that files are temporary. */
    uint64_t max_bytes;          /* Files that no viewer holds are removed to keep the cache within this size. */
    void (*wake)(void *context); /* Any thread may call this hook when a file has arrived or failed. */
    void *context;
} sc_media_store_desc;

/* Returns the folder that the files are cached in, which the caller frees, or NULL if there is none. */
char *sc_media_store_folder(const char *cache_folder);

sc_media_store *sc_media_store_create(const sc_media_store_desc *desc);
/* Accepts NULL. */
void sc_media_store_destroy(sc_media_store *store);

/* Returns a file's state, and starts loading it the first time. A failed download is retried for as long as this is
 * called, and a file that is not asked for in SC_ASSET_KEEP_US is let go. */
sc_asset_state sc_media_store_want(sc_media_store *store, const sc_media_file *wanted, int64_t now_us);
/* Returns a new descriptor of a file that is held, which the caller closes, or -1. */
int sc_media_store_open(sc_media_store *store, sc_asset_id asset);
/* Has a file that does not decode hashed again, and fetched again if the disk has changed it. Any thread may call
 * this. */
void sc_media_store_suspect(sc_media_store *store, sc_asset_id asset);
/* Names a file whose new copy has arrived, so that the caller can open it again. Returns false if there is none. */
bool sc_media_store_take_replaced(sc_media_store *store, sc_asset_id *asset);
/* Lets go of the files that are no longer wanted. */
void sc_media_store_sweep(sc_media_store *store, int64_t now_us);
