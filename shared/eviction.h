/* Chooses who gives way when something is full: the oldest member from the network address that holds the most. One
 * address therefore cannot push others out, but may hold any number while there is room. Every operation takes constant
 * time, amortised. */
#pragma once

#include <stdbool.h>

#include "shared/memory.h"

typedef struct sc_eviction_group sc_eviction_group;

/* Embed this in whatever may be evicted. All zeros is a member of no pool. */
typedef struct sc_evictable {
    sc_eviction_group *group;
    struct sc_evictable *prev, *next;
    void *owner;
} sc_evictable;

/* All zeros is an empty pool. */
typedef struct {
    sc_eviction_group *by_address;
    SC_ARRAY(sc_eviction_group *) by_size; /* Entry N lists the groups that have N + 1 members. */
} sc_eviction_pool;

/* Adds a member as the newest from its address. A member that is in the pool already becomes the newest. */
void sc_eviction_add(sc_eviction_pool *pool, sc_evictable *member, const char *address, void *owner);
/* Does nothing if the member is not in the pool. */
void sc_eviction_remove(sc_eviction_pool *pool, sc_evictable *member);
/* Returns the owner of the member that should give way, or NULL if the pool is empty. */
void *sc_eviction_choose(const sc_eviction_pool *pool);
/* Returns the owner of the oldest member from an address, or NULL. */
void *sc_eviction_oldest(const sc_eviction_pool *pool, const char *address);
/* Returns how many members the pool has from an address. */
size_t sc_eviction_count(const sc_eviction_pool *pool, const char *address);
/* Frees a pool, which must be empty. */
void sc_eviction_finish(sc_eviction_pool *pool);
