/* The disk cache holds assets in files named by their ids. Several viewers may share the folder. A cache that cannot be
 * used costs only downloads, so a failure is logged once and not returned. */
#pragma once

#include "protocol/resource.h"
#include "shared/buffer.h"

enum { SC_CACHE_MAX_BYTES = 1024 * 1024 * 1024 };

typedef struct {
    char *folder;             /* This is NULL if nothing is cached. */
    uint64_t max_bytes, used; /* `used` is the size last measured, plus what this process has added since. */
    bool counted, warned;
} sc_asset_cache;

/* A NULL `folder` means scenecast under the XDG cache folder, and "" means no cache. No file is opened yet. */
void sc_asset_cache_init(sc_asset_cache *cache, const char *folder, uint64_t max_bytes);
void sc_asset_cache_finish(sc_asset_cache *cache);

bool sc_asset_matches(sc_asset_id id, sc_bytes file);
/* Returns the cached file, or NULL if it is absent or its bytes do not hash to `id`. */
sc_buffer *sc_asset_cache_read(sc_asset_cache *cache, sc_asset_id id);
/* Stores a file. When the cache is full, the least recently used files are removed. */
void sc_asset_cache_write(sc_asset_cache *cache, sc_asset_id id, sc_bytes file);
