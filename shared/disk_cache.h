/* Files in a folder of bounded size, each under a name of 32 hex digits. Several processes may share the folder, and
 * any thread may call these. A cache that cannot be used only costs time, so its first fault is logged and no more. */
#pragma once

#include <pthread.h>

#include "shared/buffer.h"

typedef struct {
    char *folder; /* The folder is NULL if there is no cache. */
    uint64_t max_bytes;
    pthread_mutex_t lock; /* The lock guards the fields below. */
    uint64_t used;        /* This is the size last measured, plus what this process has added since. */
    bool counted, warned;
} sc_disk_cache;

/* A NULL folder makes a cache that keeps nothing. No file is touched yet. */
void sc_disk_cache_init(sc_disk_cache *cache, const char *folder, uint64_t max_bytes);
void sc_disk_cache_finish(sc_disk_cache *cache);

/* Returns the file, or NULL if it is not there. */
sc_buffer *sc_disk_cache_read(sc_disk_cache *cache, const char *name);
/* Makes room for a file of this size, which the caller then puts in the folder itself. */
void sc_disk_cache_make_room(sc_disk_cache *cache, uint64_t size);
/* Keeps every process from evicting an open file, until it and its duplicates are closed. */
void sc_disk_cache_pin(int descriptor);
/* Returns whether the file was kept. Past the limit, the files that were used longest ago are removed. */
bool sc_disk_cache_write(sc_disk_cache *cache, const char *name, sc_bytes file);
