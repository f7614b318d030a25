#include "shared/disk_cache.h"

#include <assert.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "shared/file.h"
#include "shared/log.h"
#include "shared/memory.h"

enum { NAME_DIGITS = 32, TEMPORARY_NAME_BYTES = NAME_DIGITS + sizeof ".XXXXXX" - 1 };
enum { BLOCK_BYTES = 4096 }; /* Even the smallest file takes one block on disk. */

void sc_disk_cache_init(sc_disk_cache *cache, const char *folder, uint64_t max_bytes) {
    *cache = (sc_disk_cache){sc_copy_text(folder), max_bytes, .lock = PTHREAD_MUTEX_INITIALIZER};
}

void sc_disk_cache_finish(sc_disk_cache *cache) { free(cache->folder); }

/* The temporary file of a write counts too, because a power cut leaves it behind. */
static bool is_cache_name(const char *name) {
    return strspn(name, "0123456789abcdef") == NAME_DIGITS &&
           (!name[NAME_DIGITS] || (name[NAME_DIGITS] == '.' && strlen(name) == TEMPORARY_NAME_BYTES));
}

sc_buffer *sc_disk_cache_read(sc_disk_cache *cache, const char *name) {
    if (!cache->folder) return NULL;
    char *path = sc_format("%s/%s", cache->folder, name);
    sc_buffer *file = sc_file_read(path, (size_t)SC_MIN(cache->max_bytes, SIZE_MAX / 2), NULL);
    /* The modification time marks the use, since many disks keep no access time. */
    if (file) utimensat(AT_FDCWD, path, NULL, 0);
    free(path);
    return file;
}

typedef struct {
    char name[TEMPORARY_NAME_BYTES + 1];
    uint64_t size;
    int64_t used_ns;
} cached_file;

static uint64_t size_on_disk(uint64_t size) { return (size / BLOCK_BYTES + 1) * BLOCK_BYTES; }

static int by_last_use(const void *a, const void *b) {
    int64_t first = ((const cached_file *)a)->used_ns, second = ((const cached_file *)b)->used_ns;
    return (first > second) - (first < second);
}

static int64_t modified_ns(const struct stat *status) {
    return (int64_t)status->st_mtim.tv_sec * 1000000000 + status->st_mtim.tv_nsec;
}

void sc_disk_cache_pin(int descriptor) { flock(descriptor, LOCK_SH); }

/* Removing a file that is open would free no space, and it would have to be fetched again. */
static bool remove_unless_pinned(int folder, const char *name) {
    int file = openat(folder, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    bool pinned = file >= 0 && flock(file, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    bool removed = !pinned && unlinkat(folder, name, 0) == 0;
    if (file >= 0) close(file);
    return removed;
}

/* Measures the folder and, if `wanted` more bytes do not fit, removes the least recently used files until a quarter of
 * the limit is free, so that the folder is rarely measured. Only files that are named like ours are removed. */
static void evict(sc_disk_cache *cache, uint64_t wanted) {
    DIR *folder = opendir(cache->folder);
    if (!folder) return;
    SC_ARRAY(cached_file) entries = {0};
    cache->used = 0;
    cache->counted = true;
    for (struct dirent *found; (found = readdir(folder));) {
        struct stat status;
        if (!is_cache_name(found->d_name)) continue;
        if (fstatat(dirfd(folder), found->d_name, &status, AT_SYMLINK_NOFOLLOW) != 0) continue;
        cached_file file = {.size = size_on_disk(status.st_size), .used_ns = modified_ns(&status)};
        memcpy(file.name, found->d_name, strlen(found->d_name));
        SC_PUSH(entries, file);
        cache->used += file.size;
    }
    if (entries.count && cache->used + wanted > cache->max_bytes) {
        qsort(entries.items, entries.count, sizeof(cached_file), by_last_use);
        for (size_t i = 0; i < entries.count && cache->used + wanted > cache->max_bytes / 4 * 3; i++)
            if (remove_unless_pinned(dirfd(folder), entries.items[i].name)) cache->used -= entries.items[i].size;
    }
    free(entries.items);
    closedir(folder);
}

void sc_disk_cache_make_room(sc_disk_cache *cache, uint64_t size) {
    pthread_mutex_lock(&cache->lock);
    if (cache->folder) evict(cache, size_on_disk(size));
    pthread_mutex_unlock(&cache->lock);
}

bool sc_disk_cache_write(sc_disk_cache *cache, const char *name, sc_bytes file) {
    assert(is_cache_name(name));
    uint64_t size = size_on_disk(file.size);
    if (!cache->folder || size > cache->max_bytes) return false;
    pthread_mutex_lock(&cache->lock);
    if (!cache->counted || cache->used + size > cache->max_bytes) evict(cache, size);
    sc_error err;
    char *path = sc_format("%s/%s", cache->folder, name);
    bool kept = sc_file_make_folder(cache->folder, 0700, &err) && sc_file_replace(path, file, 0600, &err);
    free(path);
    if (kept) cache->used += size;
    if (!kept && !cache->warned) sc_log_warning("images are not cached on disk: %s", err.message);
    cache->warned |= !kept;
    pthread_mutex_unlock(&cache->lock);
    return kept;
}
