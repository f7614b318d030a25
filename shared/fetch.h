/* Prefetches memory into the CPU cache. The addresses need not be valid. */
#pragma once

#include <stddef.h>
#include <stdint.h>

enum { SC_CACHE_LINE = 64 };

/* Starts to bring into the cache the line that lies `offset` bytes past `start`. */
static inline void sc_fetch_at(const void *start, size_t offset) {
    __builtin_prefetch((const void *)((uintptr_t)start + offset), 1); /* NOLINT(performance-no-int-to-ptr) */
}

/* Prefetches every cache line of these bytes. */
static inline void sc_fetch(const void *start, size_t size) {
    size_t span = (uintptr_t)start % SC_CACHE_LINE + size; /* The span is measured from the start of the first line. */
    for (size_t at = 0; at < span; at += SC_CACHE_LINE) sc_fetch_at(start, at);
}
