#include "server/engine/actions/pool.h"

#include <stdbool.h>
#include <string.h>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(memory, size) ((void)0)
#define ASAN_UNPOISON_MEMORY_REGION(memory, size) ((void)0)
#endif

/* A block adds a thirty-second to what its class has, so that little lies unused. */
enum { MIN_BLOCK = 8, MAX_BLOCK = 1024, GROWTH = 32 };

static bool is_pooled(size_t size) { return size / SC_POOL_GRAIN < SC_POOL_CLASSES; }

void *sc_pool_take(sc_pool *pool, size_t size) {
    if (!is_pooled(size)) return sc_alloc(1, size);
    sc_pool_class *class = &pool->classes[size / SC_POOL_GRAIN];
    if (!class->free && class->next == class->end) {
        size_t count = SC_MIN(MIN_BLOCK + class->made / GROWTH, (size_t)MAX_BLOCK);
        class->next = sc_resize(NULL, count, size);
        class->end = class->next + count * size;
        class->made += count;
        SC_PUSH(pool->blocks, class->next);
        ASAN_POISON_MEMORY_REGION(class->next, count * size);
    }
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
    free(pool->blocks.items);
}
