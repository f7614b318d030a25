#include "client/core/asset_cache.h"

#include "client/core/user_folder.h"
#include "shared/memory.h"

char *sc_asset_cache_folder(const char *option) {
    if (option) return *option ? sc_copy_text(option) : NULL;
    return sc_user_folder("XDG_CACHE_HOME", ".cache");
}

bool sc_asset_matches(sc_asset_id id, sc_bytes file) {
    return sc_asset_id_equal(sc_asset_id_of(file.data, file.size), id);
}

/* An asset is filed under its id, and a rendition under the hash of its name. */
static void name_file(sc_asset_id id, int level, char name[SC_RENDITION_NAME_SIZE]) {
    sc_rendition_name(id, level, name);
    if (level) sc_asset_id_to_hex(sc_asset_id_of(name, strlen(name)), name);
}

sc_buffer *sc_asset_cache_read(sc_disk_cache *cache, sc_asset_id id, int level) {
    char name[SC_RENDITION_NAME_SIZE];
    name_file(id, level, name);
    sc_buffer *file = sc_disk_cache_read(cache, name);
    if (!file || level || sc_asset_matches(id, sc_buffer_bytes(file))) return file;
    sc_buffer_release(file);
    return NULL;
}

bool sc_asset_cache_write(sc_disk_cache *cache, sc_asset_id id, int level, sc_bytes file) {
    char name[SC_RENDITION_NAME_SIZE];
    name_file(id, level, name);
    return sc_disk_cache_write(cache, name, file);
}
