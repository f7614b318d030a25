#include "server/net/page_cache.h"

#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/uio.h>

enum { READ_AHEAD_BYTES = 512 * 1024 };

static bool has_byte(int file, uint64_t offset) {
    uint8_t byte;
    return preadv2(file, &(struct iovec){&byte, 1}, 1, (off_t)offset, RWF_NOWAIT) >= 0 || errno != EAGAIN;
}

/* The kernel reads and evicts a file in long runs, so the two ends of a short range stand for all of it. */
bool sc_page_cache_has(int file, uint64_t offset, size_t size) {
    assert(size > 0);
    if (has_byte(file, offset) && has_byte(file, offset + size - 1)) return true;
    posix_fadvise(file, (off_t)offset, (off_t)size + READ_AHEAD_BYTES, POSIX_FADV_WILLNEED);
    return false;
}
