/* Resources by the bytes that describe them, so that equal settings share one. Those in use are always kept. The rest
 * go whenever the cache has doubled since it last dropped them, which costs a constant time for each one added. */
#pragma once

#include "protocol/resource.h"
#include "shared/buffer.h"

/* All zeros, with `spare_bytes` set, is an empty one. */
typedef struct {
    size_t spare_bytes; /* it drops nothing until it has grown by this much */
    struct sc_cache_entry *entries;
    size_t bytes, kept_bytes;
} sc_cache;

void sc_cache_finish(sc_cache *cache);
/* Borrowed until the next add or sweep; NULL if there is none. */
sc_resource *sc_cache_find(const sc_cache *cache, sc_bytes key);
/* Takes over the caller's reference. `bytes` is roughly the resource's size. */
void sc_cache_add(sc_cache *cache, sc_bytes key, sc_resource *resource, size_t bytes);
/* Drops what nobody else holds. */
void sc_cache_sweep(sc_cache *cache);
