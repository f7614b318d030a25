#include "server/engine/actions/pool.h"

#include <assert.h>
#include <stdbool.h>
#include <string.h>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(memory, size) ((void)0)
#define ASAN_UNPOISON_MEMORY_REGION(memory, size) ((void)0)
#endif

/* A block adds a thirty-second to what its class has, so that little lies unused. */
enum { MIN_BLOCK = 8, MAX_BLOCK = 1024, GROWTH = 32, LARGE_POOL_BYTES = SC_HUGE_PAGE };

static bool is_pooled(size_t size) { return size / SC_POOL_GRAIN < SC_POOL_CLASSES; }

/* The classes of a large pool share huge pages, so that its step does not wait on the page tables. */
static void add_block(sc_pool *pool, sc_pool_class *class, size_t size) {
    size_t count = SC_MIN(MIN_BLOCK + class->made / GROWTH, (size_t)MAX_BLOCK);
    if (pool->bytes < LARGE_POOL_BYTES) {
        SC_PUSH(pool->blocks, class->next = sc_resize(NULL, count, size));
    } else {
        if (pool->page_bytes < size) {
            SC_PUSH(pool->huge_pages, pool->page = sc_huge_page_create());
            pool->page_bytes = SC_HUGE_PAGE;
        }
        count = SC_MIN(count, pool->page_bytes / size);
        class->next = pool->page;
        pool->page += count * size;
        pool->page_bytes -= count * size;
    }
    class->end = class->next + count * size;
    class->made += count;
    pool->bytes += count * size;
    ASAN_POISON_MEMORY_REGION(class->next, count * size);
}

void *sc_pool_take(sc_pool *pool, size_t size) {
    assert(size % SC_POOL_GRAIN == 0);
    if (!is_pooled(size)) return sc_alloc(1, size);
    sc_pool_class *class = &pool->classes[size / SC_POOL_GRAIN];
    if (!class->free && class->next == class->end) add_block(pool, class, size);
    void *memory = class->free ? class->free : class->next;
    ASAN_UNPOISON_MEMORY_REGION(memory, size);
    if (class->free)
        class->free = *(void **)memory;
    else
        class->next += size;
    return memset(memory, 0, size);
}

void sc_pool_give(sc_pool *pool, void *memory, size_t size) {
    if (!is_pooled(size)) {
        free(memory);
        return;
    }
    *(void **)memory = pool->classes[size / SC_POOL_GRAIN].free;
    pool->classes[size / SC_POOL_GRAIN].free = memory;
    ASAN_POISON_MEMORY_REGION(memory, size);
}

void sc_pool_finish(sc_pool *pool) {
    for (size_t i = 0; i < pool->blocks.count; i++) free(pool->blocks.items[i]);
    for (size_t i = 0; i < pool->huge_pages.count; i++) {
        ASAN_UNPOISON_MEMORY_REGION(pool->huge_pages.items[i], SC_HUGE_PAGE);
        sc_huge_page_destroy(pool->huge_pages.items[i]);
    }
    free(pool->blocks.items);
    free(pool->huge_pages.items);
}
