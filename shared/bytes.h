/* A borrowed span of bytes, with helpers for reading the headers of files. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

typedef struct {
    const uint8_t *data;
    size_t size;
} sc_bytes;

static inline bool sc_bytes_have(sc_bytes bytes, size_t at, const char *mark) {
    return bytes.size >= at + strlen(mark) && !memcmp(bytes.data + at, mark, strlen(mark));
}

/* These two functions read an unsigned integer of 1 to 4 bytes. */
static inline uint32_t sc_read_big_endian(const uint8_t *at, size_t size) {
    uint32_t number = 0;
    for (size_t i = 0; i < size; i++) number = number << 8 | at[i];
    return number;
}

static inline uint32_t sc_read_little_endian(const uint8_t *at, size_t size) {
    uint32_t number = 0;
    while (size--) number = number << 8 | at[size];
    return number;
}
