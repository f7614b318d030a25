#include "client/core/asset_cache.h"

#include <dirent.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "shared/file.h"
#include "shared/limits.h"
#include "shared/log.h"
#include "shared/memory.h"

enum { BLOCK_BYTES = 4096 }; /* Even the smallest file takes one block on disk. */

static char *default_folder(void) {
    const char *base = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    if (base && base[0] == '/') return sc_format("%s/scenecast", base);
    return home && home[0] ? sc_format("%s/.cache/scenecast", home) : NULL;
}

void sc_asset_cache_init(sc_asset_cache *cache, const char *folder, uint64_t max_bytes) {
    *cache = (sc_asset_cache){.max_bytes = max_bytes};
    if (!folder || folder[0]) cache->folder = folder ? sc_copy_text(folder) : default_folder();
}

void sc_asset_cache_finish(sc_asset_cache *cache) { free(cache->folder); }

bool sc_asset_matches(sc_asset_id id, sc_bytes file) {
    sc_asset_id found = sc_asset_id_of(file.data, file.size);
    return memcmp(&found, &id, sizeof id) == 0;
}

static char *path_of(const sc_asset_cache *cache, sc_asset_id id) {
    char hex[SC_ASSET_HEX_SIZE];
    sc_asset_id_to_hex(id, hex);
    return sc_format("%s/%s", cache->folder, hex);
}

sc_buffer *sc_asset_cache_read(sc_asset_cache *cache, sc_asset_id id) {
    if (!cache->folder) return NULL;
    char *path = path_of(cache, id);
    sc_buffer *file = sc_file_read(path, SC_MAX_ASSET_BYTES, NULL);
    if (file && sc_asset_matches(id, sc_buffer_bytes(file))) {
        /* The modification time marks the use, since many disks keep no access time. */
        utimensat(AT_FDCWD, path, NULL, 0);
    } else {
        sc_buffer_release(file);
        file = NULL;
    }
    free(path);
    return file;
}

typedef struct {
    char name[SC_ASSET_HEX_SIZE];
    uint64_t size;
    int64_t used_ns;
} cached_file;

static uint64_t size_on_disk(uint64_t size) { return (size / BLOCK_BYTES + 1) * BLOCK_BYTES; }

static int by_last_use(const void *a, const void *b) {
    int64_t first = ((const cached_file *)a)->used_ns, second = ((const cached_file *)b)->used_ns;
    return (first > second) - (first < second);
}

static int64_t modified_ns(const struct stat *status) {
#ifdef __APPLE__
    struct timespec time = status->st_mtimespec;
#else
    struct timespec time = status->st_mtim;
#endif
    return (int64_t)time.tv_sec * 1000000000 + time.tv_nsec;
}

/* Measures the folder and, if `wanted` more bytes do not fit, removes the least recently used files until a quarter of
 * the limit is free, so that the folder is rarely measured. Only files that are named like assets are removed. */
static void evict(sc_asset_cache *cache, uint64_t wanted) {
    DIR *folder = opendir(cache->folder);
    if (!folder) return;
    SC_ARRAY(cached_file) entries = {0};
    cache->used = 0;
    cache->counted = true;
    for (struct dirent *found; (found = readdir(folder));) {
        sc_asset_id id;
        struct stat status;
        if (strlen(found->d_name) != SC_ASSET_HEX_SIZE - 1 || !sc_asset_id_from_hex(found->d_name, &id)) continue;
        if (fstatat(dirfd(folder), found->d_name, &status, AT_SYMLINK_NOFOLLOW) != 0) continue;
        cached_file file = {.size = size_on_disk(status.st_size), .used_ns = modified_ns(&status)};
        memcpy(file.name, found->d_name, sizeof file.name);
        SC_PUSH(entries, file);
        cache->used += file.size;
    }
    if (entries.count && cache->used + wanted > cache->max_bytes) {
        qsort(entries.items, entries.count, sizeof(cached_file), by_last_use);
        for (size_t i = 0; i < entries.count && cache->used + wanted > cache->max_bytes / 4 * 3; i++)
            if (unlinkat(dirfd(folder), entries.items[i].name, 0) == 0) cache->used -= entries.items[i].size;
    }
    free(entries.items);
    closedir(folder);
}

void sc_asset_cache_write(sc_asset_cache *cache, sc_asset_id id, sc_bytes file) {
    uint64_t size = size_on_disk(file.size);
    if (!cache->folder || size > cache->max_bytes) return;
    if (!cache->counted || cache->used + size > cache->max_bytes) evict(cache, size);
    sc_error err;
    char *path = path_of(cache, id);
    if (sc_file_make_folder(cache->folder, 0700, &err) && sc_file_replace(path, file, 0600, &err)) {
        cache->used += size;
    } else if (!cache->warned) {
        cache->warned = true;
        sc_log_warning("images are not cached on disk: %s", err.message);
    }
    free(path);
}
