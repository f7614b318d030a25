#include "server/content/cache.h"

#include <assert.h>
#include <uthash.h>

#include "shared/memory.h"

typedef struct sc_cache_entry {
    UT_hash_handle hh;
    sc_resource *resource;
    size_t bytes;
    uint8_t key[];
} cached_resource;

static void drop(sc_cache *cache, bool all) {
    cached_resource *item, *next;
    HASH_ITER(hh, cache->entries, item, next) {
        if (!all && item->resource->references > 1) continue;
        HASH_DEL(cache->entries, item); /* NOLINT(clang-analyzer-unix.Malloc): it misreads uthash */
        cache->bytes -= item->bytes;
        sc_resource_release(item->resource);
        free(item);
    }
    assert(cache->entries || !cache->bytes);
    cache->kept_bytes = cache->bytes;
}

void sc_cache_finish(sc_cache *cache) { drop(cache, true); }
void sc_cache_sweep(sc_cache *cache) { drop(cache, false); }

sc_resource *sc_cache_find(const sc_cache *cache, sc_bytes key) {
    cached_resource *item;
    HASH_FIND(hh, cache->entries, key.data, key.size, item);
    return item ? item->resource : NULL;
}

void sc_cache_add(sc_cache *cache, sc_bytes key, sc_resource *resource, size_t bytes) {
    if (cache->bytes > 2 * cache->kept_bytes + cache->spare_bytes) sc_cache_sweep(cache);
    cached_resource *item = sc_resize(NULL, 1, sizeof *item + key.size);
    memcpy(item->key, key.data, key.size);
    item->resource = resource;
    item->bytes = sizeof *item + key.size + sizeof *resource + bytes;
    cache->bytes += item->bytes;
    HASH_ADD_KEYPTR(hh, cache->entries, item->key, key.size, item);
}
