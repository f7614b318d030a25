/* Memory for runs. Those of one size lie side by side in the order they were made, which is the order they are stepped
 * in; malloc would scatter them among a script's garbage. What is given back is kept for the next run of that size. */
#pragma once

#include "shared/memory.h"

enum { SC_POOL_GRAIN = 8, SC_POOL_CLASSES = 80 };

typedef struct {
    void *free; /* a chain through each one's first word */
    char *next, *end;
    size_t made;
} sc_pool_class;

/* All zeros is an empty one. */
typedef struct {
    sc_pool_class classes[SC_POOL_CLASSES];
    SC_ARRAY(void *) blocks, huge_pages;
    size_t bytes; /* that the classes have been given */
    char *page;   /* what they have yet to be given of the last huge page */
    size_t page_bytes;
} sc_pool;

/* Zeroed. The size is a multiple of the grain. */
void *sc_pool_take(sc_pool *pool, size_t size);
void sc_pool_give(sc_pool *pool, void *memory, size_t size);
void sc_pool_finish(sc_pool *pool);
