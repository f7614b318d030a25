#include "client/core/asset_cache.h"

#include "shared/memory.h"

static char *default_folder(void) {
    const char *base = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    if (base && base[0] == '/') return sc_format("%s/scenecast", base);
    return home && home[0] ? sc_format("%s/.cache/scenecast", home) : NULL;
}

void sc_asset_cache_init(sc_disk_cache *cache, const char *folder, uint64_t max_bytes) {
    char *path = folder ? sc_copy_text(folder) : default_folder();
    sc_disk_cache_init(cache, path && *path ? path : NULL, max_bytes);
    free(path);
}

bool sc_asset_matches(sc_asset_id id, sc_bytes file) {
    sc_asset_id found = sc_asset_id_of(file.data, file.size);
    return memcmp(&found, &id, sizeof id) == 0;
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
