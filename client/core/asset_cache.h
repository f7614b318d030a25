/* A viewer's image files on disk. Several viewers may share the folder. */
#pragma once

#include "protocol/asset.h"
#include "shared/disk_cache.h"

enum { SC_CACHE_MAX_BYTES = 1024 * 1024 * 1024 };

/* A NULL folder means scenecast under the XDG cache folder, and "" means no cache. */
void sc_asset_cache_init(sc_disk_cache *cache, const char *folder, uint64_t max_bytes);

bool sc_asset_matches(sc_asset_id id, sc_bytes file);
/* Returns NULL unless the file is there. At level 0 it must also match its id. */
sc_buffer *sc_asset_cache_read(sc_disk_cache *cache, sc_asset_id id, int level);
/* Returns whether the file was kept. */
bool sc_asset_cache_write(sc_disk_cache *cache, sc_asset_id id, int level, sc_bytes file);
