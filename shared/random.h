/* Seeded random numbers (SplitMix64), for jitter, bots and tests. Not for secrets. */
#pragma once

#include <stdint.h>

typedef struct {
    uint64_t state; /* Any value is a valid seed. */
} sc_random;

static inline uint64_t sc_random_next(sc_random *random) {
    uint64_t z = random->state += UINT64_C(0x9e3779b97f4a7c15);
    z = (z ^ z >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    z = (z ^ z >> 27) * UINT64_C(0x94d049bb133111eb);
    return z ^ z >> 31;
}

/* Returns a number from 0 to count - 1. */
static inline uint32_t sc_random_below(sc_random *random, uint32_t count) {
    return (uint32_t)((sc_random_next(random) >> 32) * count >> 32);
}

static inline double sc_random_between(sc_random *random, double low, double high) {
    return low + (high - low) * ((double)(sc_random_next(random) >> 11) * 0x1p-53);
}
