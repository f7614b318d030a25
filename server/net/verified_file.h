/* A verified file is a file on disk whose bytes were once checksummed, block by block. Every read is checked, so what
 * is served under a hash is never anything else, even if somebody writes over the file. A file that is deleted or
 * replaced by a rename goes on being served, because its descriptor stays open. Any thread may use these functions. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <zlib.h>

#include "shared/bytes.h"

enum { SC_VERIFIED_BLOCK_BYTES = 32 * 1024 };

static inline uint64_t sc_verified_block_count(uint64_t size) {
    return (size + SC_VERIFIED_BLOCK_BYTES - 1) / SC_VERIFIED_BLOCK_BYTES;
}
static inline uint32_t sc_verified_checksum(const uint8_t *block, size_t size) {
    return (uint32_t)crc32_z(0, block, size);
}

typedef struct sc_verified_file sc_verified_file;

/* Takes over the descriptor, and copies the name and the checksums, of which each block has one. */
sc_verified_file *sc_verified_file_create(int descriptor, const char *name, uint64_t size, const void *checksums);
sc_verified_file *sc_verified_file_retain(sc_verified_file *file);
/* Accepts NULL. */
void sc_verified_file_release(sc_verified_file *file);
uint64_t sc_verified_file_size(const sc_verified_file *file);
/* Returns the file's own descriptor, which the caller must not close. */
int sc_verified_file_descriptor(const sc_verified_file *file);

/* Does as sc_page_cache_has, for the blocks that hold these bytes. */
bool sc_verified_file_is_cached(const sc_verified_file *file, uint64_t offset, size_t size);
/* Reads the block that holds `offset` into `block`, and returns its bytes from that offset on. They are empty if the
 * block has changed or cannot be read, which is logged once. */
sc_bytes sc_verified_file_read(sc_verified_file *file, uint64_t offset, uint8_t block[SC_VERIFIED_BLOCK_BYTES]);
