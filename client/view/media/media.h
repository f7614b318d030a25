/* This is the viewer's whole media system: the files, the videos and the sound. It plays whatever media scene it is
 * given, which need not come from a server. Call every function from the thread that draws. */
#pragma once

#include "client/core/url.h"
#include "client/view/media/videos.h"

typedef struct sc_view_media sc_view_media;

typedef struct {
    const sc_url *url; /* The URL and the device must outlive the media system. */
    sc_device *device;
    const char *cache_folder; /* NULL means the default cache folder, and "" means no cache. */
    uint64_t cache_bytes;
    double volume;               /* At 0, no audio device is opened. */
    void (*wake)(void *context); /* Any thread may call this hook when there is reason to advance. */
    void *context;
} sc_view_media_desc;

sc_view_media *sc_view_media_create(const sc_view_media_desc *desc);
/* Accepts NULL. */
void sc_view_media_destroy(sc_view_media *media);
sc_video_pool *sc_view_media_videos(sc_view_media *media);

/* Starts loading a file if need be, from the cache or the server, and returns its status. Keep asking for as long as
 * the file is wanted. */
sc_media_status sc_view_media_status(sc_view_media *media, const sc_media_file *file);
/* Returns a new descriptor of a file that is held, which the caller closes, or -1. */
int sc_view_media_open(sc_view_media *media, sc_asset_id asset);

typedef struct {
    bool changed;    /* A paint would differ from the last one. */
    int64_t next_us; /* Advance again by this time, which may be SC_NEVER. */
} sc_media_progress;

/* Plays the scene's sounds, and sets the time for the videos of the next paint. */
sc_media_progress sc_view_media_advance(sc_view_media *media, const sc_media_scene *scene, bool hidden, int64_t now_us);
/* Returns whether the file of any video on the scene's stages is still on its way. */
bool sc_view_media_is_loading(sc_view_media *media, const sc_media_scene *scene);
