/* A download gets one file, from its folder on disk or over HTTP. These calls block, and never hold the file in
 * memory. */
#pragma once

#include <openssl/evp.h>
#include <stdatomic.h>

#include "client/core/url.h"
#include "protocol/media_file.h"

/* Set `file` and zero the other fields. A download that is interrupted keeps its progress, and the next try resumes. */
typedef struct {
    sc_media_file file;
    bool is_picture; /* For a picture, only the asset of `file` counts, and `level` chooses its rendition. */
    int level;
    atomic_bool cancelled;
    EVP_MD_CTX *digest; /* The digest is NULL unless part of the file may have arrived. */
    int partial;        /* While there is a digest, this file holds the `size` bytes that have arrived. */
    uint64_t size;
    bool cache_damaged; /* The folder's copy has failed its check, and a read-only disk may still hold it. */
    int write_error;    /* This is the errno that ended the last try, or 0. */
} sc_media_download;

#define SC_NO_EVICTION UINT64_MAX

typedef struct {
    const sc_url *url;
    const char *folder; /* This is NULL if nothing is cached. */
    uint64_t max_bytes; /* This limits the folder's size, or is SC_NO_EVICTION. */
} sc_media_source;

/* Returns a descriptor of the whole file, which the caller closes, or -1. No viewer evicts the file while it is
 * open. */
int sc_media_download_fetch(sc_media_download *download, const sc_media_source *source, sc_error *err);
/* Hashes a fetched file again. If it has changed on disk, this removes it from the folder and returns false. */
bool sc_media_download_verify(sc_media_download *download, const sc_media_source *source, int descriptor);
void sc_media_download_finish(sc_media_download *download);

/* Gives a fetched file a name in a folder on the same disk. A file that has the name already is left as it is. */
void sc_media_link(int descriptor, const char *folder, const char *name);
