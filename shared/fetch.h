/* Asking for memory before it is needed. No address has to be valid. */
#pragma once

#include <stddef.h>
#include <stdint.h>

enum { SC_CACHE_LINE = 64 };

/* Starts to bring into the cache the line that lies `offset` bytes past `start`. */
static inline void sc_fetch_at(const void *start, size_t offset) {
    __builtin_prefetch((const void *)((uintptr_t)start + offset), 1); /* NOLINT(performance-no-int-to-ptr) */
}

/* The same for every line of these bytes. */
static inline void sc_fetch(const void *start, size_t size) {
    size_t span = (uintptr_t)start % SC_CACHE_LINE + size; /* from the start of its first line */
    for (size_t at = 0; at < span; at += SC_CACHE_LINE) sc_fetch_at(start, at);
}
