/* A cache of resources, keyed by the bytes of their settings, so that nodes with equal settings share one resource.
 * Resources in use are always kept. The others are dropped whenever the cache has doubled since its last sweep, which
 * costs constant time for each resource added. */
#pragma once

#include "protocol/resource.h"
#include "shared/buffer.h"

/* A zeroed cache with `spare_bytes` set is empty and ready for use. */
typedef struct {
    size_t spare_bytes; /* The cache drops nothing until it has grown by this much. */
    struct sc_cache_entry *entries;
    size_t bytes, kept_bytes;
} sc_cache;

void sc_cache_finish(sc_cache *cache);
/* Returns the resource, borrowed until the next add or sweep, or NULL if the key is unknown. */
sc_resource *sc_cache_find(const sc_cache *cache, sc_bytes key);
/* The cache takes over the caller's reference. `bytes` is roughly the resource's size. */
void sc_cache_add(sc_cache *cache, sc_bytes key, sc_resource *resource, size_t bytes);
/* Drops the resources that only the cache holds. */
void sc_cache_sweep(sc_cache *cache);
