/* Every video and sound that the server has examined. Their bytes stay on disk. The store outlasts a reload, so a file
 * that has not changed is not read again. Any thread may call these functions. */
#pragma once

#include "protocol/media_file.h"
#include "server/content/image_store.h"
#include "server/net/request.h"

/* A clip is one video or sound. It is constant. */
typedef struct {
    sc_media_file file;
    uint64_t size;
    sc_image *poster; /* A sound has no poster. */
} sc_clip_file;

typedef struct sc_clip_store sc_clip_store;

/* The image store takes the posters, and must outlive the clip store. */
sc_clip_store *sc_clip_store_create(sc_image_store *images);
/* No other thread may be using the store. Accepts NULL. */
void sc_clip_store_destroy(sc_clip_store *store);

/* Returns a new reference to the clip at a path of the folder. The error names the file. `cancelled` may be NULL. */
sc_clip_file *sc_clip_store_read(sc_clip_store *store, const sc_folder *folder, const char *path,
                                 const atomic_bool *cancelled, sc_error *err);
/* Accepts NULL. */
void sc_clip_file_release(sc_clip_file *clip);
/* Returns whether the clip's file has been deleted, or replaced by a rename. */
bool sc_clip_file_is_deleted(const sc_clip_file *clip);

/* Responds to a request for a clip. Returns false, and leaves the request alone, if no clip has that id. */
bool sc_clip_store_serve(sc_clip_store *store, sc_request *request, sc_asset_id id);
/* Closes the files of unused clips that have been deleted, and of the oldest ones if there are many. */
void sc_clip_store_sweep(sc_clip_store *store);
