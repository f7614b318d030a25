/* The asset cache keeps a viewer's image files on disk. Several viewers may share the folder. */
#pragma once

#include "protocol/asset.h"
#include "shared/disk_cache.h"

enum { SC_CACHE_MAX_BYTES = 1024 * 1024 * 1024 };

/* Returns the folder that a --cache option names, which the caller frees. A NULL option means scenecast under the XDG
 * cache folder. "" means no cache, and gives NULL. */
char *sc_asset_cache_folder(const char *option);

bool sc_asset_matches(sc_asset_id id, sc_bytes file);
/* Returns NULL unless the file is there. At level 0 it must also match its id. */
sc_buffer *sc_asset_cache_read(sc_disk_cache *cache, sc_asset_id id, int level);
/* Returns whether the file was kept. */
bool sc_asset_cache_write(sc_disk_cache *cache, sc_asset_id id, int level, sc_bytes file);
