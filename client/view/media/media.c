#include "client/view/media/media.h"

#include <pthread.h>
#include <stdatomic.h>

#include "client/view/media/audio_output.h"
#include "client/view/media/store.h"
#include "shared/clock.h"
#include "shared/log.h"

enum {
    MAX_FAULTS = 256,
    /* Retries, idle players and the sound's clock are attended to at least this often while there is any media. */
    UPKEEP_US = 100000,
};

struct sc_view_media {
    sc_view_media_desc desc;
    sc_media_store *store;
    sc_video_pool *videos;
    sc_mixer *mixer;
    sc_audio_output *output; /* This is NULL until the scene has a sound that this screen can play. */
    atomic_bool store_changed;
    bool was_hidden;
    pthread_mutex_t lock; /* The lock guards the faults, to which the sound's thread adds. */
    sc_asset_id faults[MAX_FAULTS];
    size_t fault_count; /* The newest fault overwrites the oldest. */
};

static void wake(void *context) {
    const sc_view_media *media = context;
    media->desc.wake(media->desc.context);
}

static void on_store_changed(void *context) {
    ((sc_view_media *)context)->store_changed = true;
    wake(context);
}

int sc_view_media_open(sc_view_media *media, sc_asset_id asset) { return sc_media_store_open(media->store, asset); }

static int open_file(void *media, sc_asset_id asset) { return sc_view_media_open(media, asset); }

/* No voice starts before the device is open, so that the first cue is played late and not cut short. */
static int open_sound(void *context, sc_asset_id asset) {
    const sc_view_media *media = context;
    return sc_audio_output_is_open(media->output) ? open_file(context, asset) : -1;
}

static bool has_fault(sc_view_media *media, sc_asset_id asset) {
    bool found = false;
    pthread_mutex_lock(&media->lock);
    for (size_t i = 0; i < SC_MIN(media->fault_count, (size_t)MAX_FAULTS); i++)
        found |= sc_asset_id_equal(media->faults[i], asset);
    pthread_mutex_unlock(&media->lock);
    return found;
}

static void on_fault(void *context, const sc_media_file *file, const char *message) {
    sc_view_media *media = context;
    if (has_fault(media, file->asset)) return;
    char hex[SC_ASSET_HEX_SIZE];
    sc_asset_id_to_hex(file->asset, hex);
    sc_log_warning("cannot play all of the %s %s: %s", file->has_video ? "video" : "sound", hex, message);
    pthread_mutex_lock(&media->lock);
    media->faults[media->fault_count++ % MAX_FAULTS] = file->asset;
    pthread_mutex_unlock(&media->lock);
    sc_media_store_suspect(media->store, file->asset);
    wake(media);
}

/* Whatever has a damaged copy open is closed, and starts again from the new one. */
static void reopen_replaced(sc_view_media *media) {
    for (sc_asset_id asset; sc_media_store_take_replaced(media->store, &asset);) {
        sc_video_pool_close_file(media->videos, asset);
        sc_mixer_stop_file(media->mixer, asset);
        pthread_mutex_lock(&media->lock);
        for (size_t i = 0; i < MAX_FAULTS; i++)
            if (sc_asset_id_equal(media->faults[i], asset)) media->faults[i] = (sc_asset_id){0};
        pthread_mutex_unlock(&media->lock);
    }
}

sc_view_media *sc_view_media_create(const sc_view_media_desc *desc) {
    sc_view_media *media = SC_NEW(sc_view_media);
    media->desc = *desc;
    pthread_mutex_init(&media->lock, NULL);
    media->store = sc_media_store_create(
        &(sc_media_store_desc){desc->url, desc->cache_folder, desc->cache_bytes, on_store_changed, media});
    media->videos = sc_video_pool_create(&(sc_video_pool_desc){desc->device, open_file, on_fault, wake, media});
    media->mixer = sc_mixer_create((sc_mixer_hooks){open_sound, on_fault, media});
    return media;
}

void sc_view_media_destroy(sc_view_media *media) {
    if (!media) return;
    sc_audio_output_destroy(media->output);
    sc_mixer_destroy(media->mixer);
    sc_video_pool_destroy(media->videos);
    sc_media_store_destroy(media->store);
    pthread_mutex_destroy(&media->lock);
    free(media);
}

sc_video_pool *sc_view_media_videos(sc_view_media *media) { return media->videos; }

sc_media_status sc_view_media_status(sc_view_media *media, const sc_media_file *file) {
    /* A viewer that cannot decode has no use for the file, and must not keep the scene waiting for it. */
    if (!SC_HAVE_FFMPEG) return (sc_media_status){.held = true};
    sc_asset_state state = sc_media_store_want(media->store, file, sc_clock_monotonic_us());
    return (sc_media_status){state == SC_ASSET_HELD, state == SC_ASSET_FAILED || has_fault(media, file->asset)};
}

static void play_sounds(sc_view_media *media, const sc_media_scene *scene, int64_t now_us) {
    double volume = SC_HAVE_FFMPEG ? media->desc.volume * scene->volume : 0;
    for (size_t i = 0; !media->output && volume > 0 && i < scene->count; i++)
        if (scene->items[i].media.file.has_audio) media->output = sc_audio_output_create(media->mixer);
    if (media->output && sc_mixer_set(media->mixer, scene, volume, now_us)) sc_audio_output_wake(media->output);
}

sc_media_progress sc_view_media_advance(sc_view_media *media, const sc_media_scene *scene, bool hidden,
                                        int64_t now_us) {
    bool store_changed = atomic_exchange(&media->store_changed, false);
    if (store_changed) reopen_replaced(media);
    play_sounds(media, scene, now_us);
    double wait = sc_video_pool_advance(media->videos, scene, hidden, now_us);
    sc_media_store_sweep(media->store, now_us);
    /* A video that has just arrived or come back into sight has no player, so only a paint can start it. */
    bool changed = store_changed || media->was_hidden != hidden || wait == 0;
    media->was_hidden = hidden;
    int64_t next_us = scene->count ? now_us + (int64_t)ceil(fmin(wait * 1e6, UPKEEP_US)) : SC_NEVER;
    return (sc_media_progress){changed, next_us};
}

bool sc_view_media_is_loading(sc_view_media *media, const sc_media_scene *scene) {
    for (const sc_listed_media *item = scene->items; item && item < scene->items + scene->count; item++) {
        if (item->role != SC_MEDIA_ON_STAGE || !item->media.file.has_video) continue;
        sc_media_status status = sc_view_media_status(media, &item->media.file);
        if (!status.held && !status.failed) return true;
    }
    return false;
}
