/* Sets of small integers, as arrays of 64-bit words. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

static inline size_t sc_bits_words(size_t bits) { return (bits + 63) / 64; }
static inline bool sc_bits_has(const uint64_t *set, uint32_t i) { return set[i / 64] >> (i % 64) & 1; }
static inline void sc_bits_add(uint64_t *set, uint32_t i) { set[i / 64] |= UINT64_C(1) << (i % 64); }
static inline void sc_bits_remove(uint64_t *set, uint32_t i) { set[i / 64] &= ~(UINT64_C(1) << (i % 64)); }

/* Returns the first member from `i` on, or `end` if there is none below `end`. */
static inline uint32_t sc_bits_next(const uint64_t *set, uint32_t i, uint32_t end) {
    for (; i < end; i = (i | 63) + 1) {
        uint64_t rest = set[i / 64] >> (i % 64);
        if (!rest) continue;
        i += (uint32_t)__builtin_ctzll(rest);
        return i < end ? i : end;
    }
    return end;
}

#define SC_EACH_BIT(i, set, end)                                                                                       \
    for (uint32_t(i) = sc_bits_next(set, 0, end); (i) < (end); (i) = sc_bits_next(set, (i) + 1, end))
