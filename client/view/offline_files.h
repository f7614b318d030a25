/* This module keeps a screen's offline list and its files in a folder of their own under the cache, where nothing is
 * evicted. A thread downloads and decodes the pictures, and writes the list. Clips are downloaded by the media system,
 * and the folder holds a hard link to each. Call every function from the thread that draws. */
#pragma once

#include "client/view/draw/mipmaps.h"
#include "client/view/media/media.h"
#include "protocol/messages.h"

typedef struct sc_offline_files sc_offline_files;

typedef struct {
    const sc_url *url; /* The URL and the media system must outlive the files. */
    sc_view_media *media;
    const char *screen;       /* Each server and screen name has its own folder. The name may be NULL. */
    const char *cache_folder; /* NULL means the default cache folder, and "" means that nothing outlasts the viewer. */
    void (*wake)(void *context); /* Any thread may call this hook when a picture has arrived or has been decoded. */
    void *context;
} sc_offline_files_desc;

sc_offline_files *sc_offline_files_create(const sc_offline_files_desc *desc);
/* Accepts NULL. */
void sc_offline_files_destroy(sc_offline_files *files);

/* Returns the `offline` message that an earlier run saved, or NULL. */
sc_buffer *sc_offline_files_read_list(const sc_offline_files *files);
/* Saves the list for the next run, and lets go of every file that it does not name. */
void sc_offline_files_keep_only(sc_offline_files *files, const sc_msg_offline *list);

/* Pictures are downloaded only while the viewer is online, so that a dead connection cannot delay their decoding. */
void sc_offline_files_set_online(sc_offline_files *files, bool online);
/* Starts to fetch an item's file if need be, and returns whether it is here. Keep asking while it is wanted. */
bool sc_offline_files_hold(sc_offline_files *files, const sc_offline_item *item);
/* Starts to decode a picture that is held, and returns NULL until that is done. The caller then owns the result. */
sc_mipmaps *sc_offline_files_decode(sc_offline_files *files, const sc_offline_item *item);
