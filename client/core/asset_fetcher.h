/* The fetcher's thread gets image files, from the disk cache or over HTTP, and decodes them. It does what it is
 * asked once: assets.c decides what to ask for, and when to try again. Call every function here from one thread. */
#pragma once

#include <stdatomic.h>

#include "client/core/client.h"
#include "shared/spool.h"

typedef struct sc_fetch_job sc_fetch_job;
struct sc_fetch_job {
    sc_asset_id id;
    int level;
    /* A file that the disk cache could not take is kept in a spool. The caller passes it in if it has it from an
     * earlier job, and otherwise the fetcher may store one here, which the caller must free. */
    sc_spooled file;
    int halvings;             /* The decoded image is this many levels smaller than the file. */
    _Atomic size_t max_bytes; /* The file is decoded only if the result takes at most this much. */
    atomic_bool cancelled;    /* Nobody wants the file any more. */

    /* The fetcher sets these. */
    enum { SC_FETCH_HELD, SC_FETCH_FAILED, SC_FETCH_UNDECODABLE } outcome;
    uint32_t width, height; /* This is the size of the file's image. */
    void *decoded;
    sc_error err;

    /* These are the fetcher's own. */
    enum { SC_FETCH_NEW, SC_FETCH_QUEUED, SC_FETCH_DOWNLOADING, SC_FETCH_DOWNLOADED } step;
    sc_buffer *body;
    bool complete;
    sc_fetch_job *prev, *next;
};

/* Returns the memory that a decoded image takes, with its mipmaps. */
static inline uint64_t sc_decoded_bytes(uint32_t width, uint32_t height, int level) {
    return (uint64_t)sc_rendition_side(width, level) * sc_rendition_side(height, level) * 16 / 3;
}

typedef struct sc_asset_fetcher sc_asset_fetcher;

/* `url` and `spool` must outlive the fetcher. The `wake` hook is called whenever a job is done. */
sc_asset_fetcher *sc_asset_fetcher_create(const sc_url *url, const char *cache_folder, sc_spool *spool,
                                          sc_net_client_hooks hooks, sc_error *err);
/* The caller still owns every job that it submitted. */
void sc_asset_fetcher_destroy(sc_asset_fetcher *fetcher);
/* See sc_assets_set_address. */
void sc_asset_fetcher_set_address(sc_asset_fetcher *fetcher, const char *address);

/* An urgent job goes before those that wait. */
void sc_asset_fetcher_submit(sc_asset_fetcher *fetcher, sc_fetch_job *job, bool urgent);
/* Returns the jobs that are done, as a list linked by `next`. */
sc_fetch_job *sc_asset_fetcher_collect(sc_asset_fetcher *fetcher);
