/* A digest folds the numbers that decide a drawing into one word of a cell's key. It is quick, not cryptographic. */
#pragma once

#include <stdint.h>
#include <string.h>

#include "shared/memory.h"

static inline uint64_t sc_digest_word(uint64_t digest, uint64_t word) {
    digest = (digest + UINT64_C(0x9e3779b97f4a7c15)) ^ word;
    digest = (digest ^ digest >> 32) * UINT64_C(0xd6e8feb86659fd93);
    return digest ^ digest >> 29;
}

static inline uint64_t sc_digest_numbers(uint64_t digest, const double *numbers, size_t count) {
    for (size_t i = 0; i < count; i++) {
        uint64_t word;
        memcpy(&word, &numbers[i], sizeof word);
        digest = sc_digest_word(digest, word);
    }
    return digest;
}

/* Folds its further arguments into a digest. */
#define SC_DIGEST(digest, ...)                                                                                         \
    sc_digest_numbers(digest, (const double[]){__VA_ARGS__}, sizeof((const double[]){__VA_ARGS__}) / sizeof(double))
