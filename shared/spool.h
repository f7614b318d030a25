/* Holds files that must stay as they are, without filling memory. The first ones stay in memory, up to a budget. The
 * rest go into one temporary file that has no name, so nothing is left behind after a crash. Any thread may call
 * these. */
#pragma once

#include "shared/buffer.h"

typedef struct sc_spool sc_spool;

/* This is one file in a spool. It is constant until it is freed. */
typedef struct {
    sc_buffer *memory; /* The buffer is NULL if the file is on disk. Only one thread may retain and release it. */
    uint64_t offset;
    size_t size;
} sc_spooled;

/* The temporary file is made in `folder` when it is first needed. NULL stands for $TMPDIR, or else /var/tmp. */
sc_spool *sc_spool_create(const char *folder, uint64_t memory_budget);
/* Free the spool's files first. Accepts NULL. */
void sc_spool_destroy(sc_spool *spool);

/* Copies the bytes. If the disk cannot take them they stay in memory, past the budget, and that is logged once. */
sc_spooled sc_spool_put(sc_spool *spool, sc_bytes bytes);
/* Returns a copy of the file that the caller owns, or NULL if the disk fails. */
sc_buffer *sc_spool_read(sc_spool *spool, const sc_spooled *file);
/* Accepts a zeroed file, and leaves one. */
void sc_spool_free(sc_spool *spool, sc_spooled *file);
uint64_t sc_spool_bytes_in_memory(const sc_spool *spool);
