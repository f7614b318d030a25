#include "shared/spool.h"

#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

#include "shared/file.h"
#include "shared/log.h"
#include "shared/memory.h"

/* Files start on a block, so that freeing one gives all of its blocks back. */
enum { BLOCK_BYTES = 4096 };

struct sc_spool {
    char *folder;
    uint64_t memory_budget;
    _Atomic uint64_t in_memory;
    atomic_bool complained;

    pthread_mutex_t lock; /* The lock guards the fields below. */
    int descriptor;
    uint64_t end;
    /* Giving blocks back is slow, so it is left to the next put, which usually runs on a worker. */
    SC_ARRAY(sc_spooled) freed;
};

static uint64_t whole_blocks(size_t size) { return ((uint64_t)size + BLOCK_BYTES - 1) / BLOCK_BYTES * BLOCK_BYTES; }

sc_spool *sc_spool_create(const char *folder, uint64_t memory_budget) {
    sc_spool *spool = SC_NEW(sc_spool);
    *spool = (sc_spool){sc_copy_text(folder && *folder ? folder : sc_file_temporary_folder()), memory_budget,
                        .lock = PTHREAD_MUTEX_INITIALIZER, .descriptor = -1};
    return spool;
}

void sc_spool_destroy(sc_spool *spool) {
    if (!spool) return;
    assert(!spool->in_memory);
    if (spool->descriptor >= 0) close(spool->descriptor);
    free(spool->freed.items);
    free(spool->folder);
    free(spool);
}

static void punch_holes(sc_spool *spool) {
    for (;;) {
        pthread_mutex_lock(&spool->lock);
        sc_spooled hole = spool->freed.count ? spool->freed.items[--spool->freed.count] : (sc_spooled){0};
        pthread_mutex_unlock(&spool->lock);
        if (!hole.size) return;
        fallocate64(spool->descriptor, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, (off64_t)hole.offset,
                    (off64_t)whole_blocks(hole.size));
    }
}

static bool reserve_on_disk(sc_spool *spool, sc_spooled *file) {
    pthread_mutex_lock(&spool->lock);
    if (spool->descriptor < 0) spool->descriptor = sc_file_create_unnamed(spool->folder);
    bool open = spool->descriptor >= 0;
    file->offset = spool->end;
    spool->end += whole_blocks(file->size);
    pthread_mutex_unlock(&spool->lock);
    return open;
}

static bool write_to_disk(sc_spool *spool, sc_spooled *file, sc_bytes bytes) {
    if (!reserve_on_disk(spool, file)) return false;
    for (size_t done = 0; done < bytes.size;) {
        ssize_t size =
            pwrite64(spool->descriptor, bytes.data + done, bytes.size - done, (off64_t)(file->offset + done));
        if (size < 0 && errno == EINTR) continue;
        if (size <= 0) {
            sc_spool_free(spool, file);
            return false;
        }
        done += (size_t)size;
    }
    return true;
}

sc_spooled sc_spool_put(sc_spool *spool, sc_bytes bytes) {
    punch_holes(spool);
    if (bytes.size && spool->in_memory + bytes.size > spool->memory_budget) {
        sc_spooled file = {.size = bytes.size};
        if (write_to_disk(spool, &file, bytes)) return file;
        if (!atomic_exchange(&spool->complained, true))
            sc_log_warning("cannot keep pictures on disk in '%s' (%s), so they stay in memory", spool->folder,
                           strerror(errno));
    }
    spool->in_memory += bytes.size;
    return (sc_spooled){sc_buffer_from(bytes.data, bytes.size), 0, bytes.size};
}

sc_buffer *sc_spool_read(sc_spool *spool, const sc_spooled *file) {
    if (file->memory) return sc_buffer_from(file->memory->data, file->size);
    sc_buffer *copy = sc_buffer_create(file->size);
    while (copy->size < file->size) {
        ssize_t size = pread64(spool->descriptor, copy->data + copy->size, file->size - copy->size,
                               (off64_t)(file->offset + copy->size));
        if (size < 0 && errno == EINTR) continue;
        if (size <= 0) {
            sc_buffer_release(copy);
            return NULL;
        }
        copy->size += (size_t)size;
    }
    return copy;
}

void sc_spool_free(sc_spool *spool, sc_spooled *file) {
    if (file->memory) {
        spool->in_memory -= file->size;
        sc_buffer_release(file->memory);
    } else if (file->size) {
        pthread_mutex_lock(&spool->lock);
        SC_PUSH(spool->freed, *file);
        pthread_mutex_unlock(&spool->lock);
    }
    *file = (sc_spooled){0};
}

uint64_t sc_spool_bytes_in_memory(const sc_spool *spool) { return spool->in_memory; }
