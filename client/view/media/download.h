/* Gets one media file, from the disk cache or over HTTP. These calls block, and never hold the file in memory. */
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
    FILE *stream; /* After a successful fetch, this is the whole file. */
    EVP_MD_CTX *digest;
    uint64_t size;
} sc_media_download;

typedef struct {
    const sc_url *url;
    const char *folder; /* This is NULL if nothing is cached. */
    uint64_t max_bytes;
} sc_media_source;

bool sc_media_download_fetch(sc_media_download *download, const sc_media_source *source, sc_error *err);
void sc_media_download_finish(sc_media_download *download);
