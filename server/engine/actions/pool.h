/* A pool allocates runs. Runs of one size lie side by side in the order in which they were made and are stepped, where
 * malloc would scatter them among a script's garbage. A freed block is kept for the next run of that size. */
#pragma once

#include "shared/memory.h"

enum { SC_POOL_GRAIN = 8, SC_POOL_CLASSES = 80 };

typedef struct {
    void *free; /* Free blocks are linked through their first word. */
    char *next, *end;
    size_t made;
} sc_pool_class;

/* A zeroed pool is empty. */
typedef struct {
    sc_pool_class classes[SC_POOL_CLASSES];
    SC_ARRAY(void *) blocks, huge_pages;
    size_t bytes; /* The size classes have been given this many bytes. */
    char *page;   /* This is the unused rest of the last huge page. */
    size_t page_bytes;
} sc_pool;

/* Returns zeroed memory. The size must be a multiple of the grain. */
void *sc_pool_take(sc_pool *pool, size_t size);
void sc_pool_give(sc_pool *pool, void *memory, size_t size);
void sc_pool_finish(sc_pool *pool);
