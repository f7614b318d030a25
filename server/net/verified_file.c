#include "server/net/verified_file.h"

#include <assert.h>
#include <stdatomic.h>
#include <unistd.h>

#include "server/net/page_cache.h"
#include "shared/log.h"
#include "shared/memory.h"

struct sc_verified_file {
    atomic_uint references;
    atomic_bool warned;
    int descriptor;
    uint64_t size;
    char *name;
    uint32_t *checksums;
};

sc_verified_file *sc_verified_file_create(int descriptor, const char *name, uint64_t size, const void *checksums) {
    sc_verified_file *file = SC_NEW(sc_verified_file);
    file->references = 1;
    file->descriptor = descriptor;
    file->size = size;
    file->name = sc_copy_text(name);
    file->checksums = sc_copy(checksums, (size_t)sc_verified_block_count(size) * sizeof *file->checksums);
    return file;
}

sc_verified_file *sc_verified_file_retain(sc_verified_file *file) {
    file->references++;
    return file;
}

void sc_verified_file_release(sc_verified_file *file) {
    if (!file || --file->references) return;
    close(file->descriptor);
    free(file->name);
    free(file->checksums);
    free(file);
}

uint64_t sc_verified_file_size(const sc_verified_file *file) { return file->size; }
int sc_verified_file_descriptor(const sc_verified_file *file) { return file->descriptor; }

bool sc_verified_file_is_cached(const sc_verified_file *file, uint64_t offset, size_t size) {
    uint64_t start = offset - offset % SC_VERIFIED_BLOCK_BYTES;
    uint64_t end = SC_MIN(sc_verified_block_count(offset + size) * SC_VERIFIED_BLOCK_BYTES, file->size);
    return start >= end || sc_page_cache_has(file->descriptor, start, (size_t)(end - start));
}

sc_bytes sc_verified_file_read(sc_verified_file *file, uint64_t offset, uint8_t block[SC_VERIFIED_BLOCK_BYTES]) {
    assert(offset < file->size);
    size_t skipped = offset % SC_VERIFIED_BLOCK_BYTES;
    size_t size = (size_t)SC_MIN(file->size - (offset - skipped), (uint64_t)SC_VERIFIED_BLOCK_BYTES);
    if (pread(file->descriptor, block, size, (off_t)(offset - skipped)) == (ssize_t)size &&
        sc_verified_checksum(block, size) == file->checksums[offset / SC_VERIFIED_BLOCK_BYTES])
        return (sc_bytes){block + skipped, size - skipped};
    if (!atomic_exchange(&file->warned, true))
        sc_log_warning("'%s' has changed on disk, so viewers cannot fetch it until a reload or sc.load reads it again",
                       file->name);
    return (sc_bytes){0};
}
