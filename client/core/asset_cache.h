/* Assets on disk, named by their ids. Several viewers may share the folder. A cache that cannot be used costs only
 * downloads, so its faults are logged once and go no further. */
#pragma once

#include "protocol/resource.h"
#include "shared/buffer.h"

enum { SC_CACHE_MAX_BYTES = 1024 * 1024 * 1024 };

typedef struct {
    char *folder;             /* NULL: no cache */
    uint64_t max_bytes, used; /* `used` is as last counted, plus what this process has added */
    bool counted, complained;
} sc_asset_cache;

/* `folder` NULL: scenecast under the XDG cache folder; "": none. Touches no file yet. */
void sc_asset_cache_init(sc_asset_cache *cache, const char *folder, uint64_t max_bytes);
void sc_asset_cache_finish(sc_asset_cache *cache);

bool sc_asset_matches(sc_asset_id id, sc_bytes file);
/* NULL unless the file is there and has that id. */
sc_buffer *sc_asset_cache_read(sc_asset_cache *cache, sc_asset_id id);
/* Past the limit, those that were used longest ago are removed. */
void sc_asset_cache_write(sc_asset_cache *cache, sc_asset_id id, sc_bytes file);
