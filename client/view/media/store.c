#include "client/view/media/store.h"

#include <curl/curl.h>
#include <fcntl.h>
#include <pthread.h>
#include <uthash.h>

#include "client/core/asset_cache.h"
#include "client/view/media/download.h"
#include "shared/log.h"

enum {
    /* Each kind of file has threads of its own, so that a short sound never waits for a long video. */
    SOUND_THREADS = 2,
    VIDEO_THREADS = 2,
    /* Each file that is held keeps a descriptor, so that removing it from the cache cannot stop it. */
    MAX_FILES = 768,
};

typedef struct {
    sc_media_download download; /* The thread that set `loading` owns this until it clears that. */
    UT_hash_handle hh;
    sc_asset_state state;
    bool queued, loading;
    unsigned failures;
    int64_t wanted_us, retry_us; /* `retry_us` is 0 from a failure until the next call to want the file. */
} stored_media;

typedef struct {
    sc_media_store *store;
    bool for_videos, started;
    pthread_t thread;
} download_thread;

struct sc_media_store {
    sc_media_store_desc desc;
    sc_media_source source;
    download_thread threads[SOUND_THREADS + VIDEO_THREADS];
    bool started;
    pthread_mutex_t lock; /* The lock guards the remaining fields and the entries. */
    pthread_cond_t work;
    stored_media *files;
    bool stopping;
};

static void load(sc_media_store *store, stored_media *file) {
    file->queued = false;
    file->loading = true;
    pthread_mutex_unlock(&store->lock);
    sc_error err;
    bool held = sc_media_download_fetch(&file->download, &store->source, &err);
    pthread_mutex_lock(&store->lock);
    file->loading = false;
    file->retry_us = 0;
    if (held) {
        file->state = SC_ASSET_HELD;
    } else if (++file->failures == SC_ASSET_TRIES && !file->download.cancelled) {
        char hex[SC_ASSET_HEX_SIZE];
        sc_asset_id_to_hex(file->download.file.asset, hex);
        sc_log_warning("cannot get the %s %s: %s", file->download.file.has_video ? "video" : "sound", hex, err.message);
        file->state = SC_ASSET_FAILED;
    }
    store->desc.wake(store->desc.context);
}

static void *run_downloads(void *context) {
    const download_thread *thread = context;
    sc_media_store *store = thread->store;
    pthread_mutex_lock(&store->lock);
    while (!store->stopping) {
        stored_media *file = store->files;
        while (file && !(file->queued && file->download.file.has_video == thread->for_videos)) file = file->hh.next;
        if (file)
            load(store, file);
        else
            pthread_cond_wait(&store->work, &store->lock);
    }
    pthread_mutex_unlock(&store->lock);
    return NULL;
}

/* A show without media starts no thread. */
static void start_threads(sc_media_store *store) {
    store->started = true;
    curl_global_init(CURL_GLOBAL_DEFAULT);
    for (size_t i = 0; i < SC_COUNT(store->threads); i++) {
        download_thread *thread = &store->threads[i];
        *thread = (download_thread){.store = store, .for_videos = i >= SOUND_THREADS};
        thread->started = pthread_create(&thread->thread, NULL, run_downloads, thread) == 0;
    }
}

sc_media_store *sc_media_store_create(const sc_media_store_desc *desc) {
    sc_media_store *store = SC_NEW(sc_media_store);
    sc_disk_cache images;
    sc_asset_cache_init(&images, desc->cache_folder, 0);
    store->desc = *desc;
    store->source =
        (sc_media_source){desc->url, images.folder ? sc_format("%s/media", images.folder) : NULL, desc->max_bytes};
    sc_disk_cache_finish(&images);
    pthread_mutex_init(&store->lock, NULL);
    pthread_cond_init(&store->work, NULL);
    return store;
}

/* Removes the files last wanted before that time. One that is loading is cancelled, and goes at a later call. */
static void remove_files(sc_media_store *store, int64_t before_us) {
    pthread_mutex_lock(&store->lock);
    stored_media *file, *next;
    HASH_ITER(hh, store->files, file, next) {
        if (file->wanted_us >= before_us) continue;
        file->download.cancelled = true;
        if (file->loading) continue;
        HASH_DEL(store->files, file); /* NOLINT(clang-analyzer-unix.Malloc): it misreads uthash */
        sc_media_download_finish(&file->download);
        free(file);
    }
    pthread_mutex_unlock(&store->lock);
}

void sc_media_store_destroy(sc_media_store *store) {
    if (!store) return;
    pthread_mutex_lock(&store->lock);
    store->stopping = true;
    pthread_cond_broadcast(&store->work);
    pthread_mutex_unlock(&store->lock);
    remove_files(store, SC_NEVER);
    for (size_t i = 0; i < SC_COUNT(store->threads); i++)
        if (store->threads[i].started) pthread_join(store->threads[i].thread, NULL);
    remove_files(store, SC_NEVER);
    if (store->started) curl_global_cleanup();
    pthread_cond_destroy(&store->work);
    pthread_mutex_destroy(&store->lock);
    free((char *)store->source.folder);
    free(store);
}

static stored_media *find(const sc_media_store *store, sc_asset_id asset) {
    stored_media *file;
    HASH_FIND(hh, store->files, &asset, sizeof asset, file);
    return file;
}

static void queue_if_due(sc_media_store *store, stored_media *file, int64_t now_us) {
    if (file->state == SC_ASSET_HELD || file->queued || file->loading) return;
    if (file->failures && !file->retry_us)
        file->retry_us = now_us + sc_backoff_us(SC_ASSET_FIRST_RETRY_US, SC_ASSET_LONGEST_RETRY_US, file->failures - 1);
    if (now_us < file->retry_us) return;
    file->queued = true;
    file->download.cancelled = false;
    pthread_cond_broadcast(&store->work);
}

sc_asset_state sc_media_store_want(sc_media_store *store, const sc_media_file *wanted, int64_t now_us) {
    if (!store->started) start_threads(store);
    pthread_mutex_lock(&store->lock);
    stored_media *file = find(store, wanted->asset);
    if (!file && HASH_COUNT(store->files) < MAX_FILES) {
        file = SC_NEW(stored_media);
        file->download.file = *wanted;
        HASH_ADD(hh, store->files, download.file.asset, sizeof wanted->asset, file);
    }
    sc_asset_state state = file ? file->state : SC_ASSET_FAILED;
    if (file) {
        file->wanted_us = now_us;
        queue_if_due(store, file, now_us);
    }
    pthread_mutex_unlock(&store->lock);
    return state;
}

int sc_media_store_open(sc_media_store *store, sc_asset_id asset) {
    pthread_mutex_lock(&store->lock);
    const stored_media *file = find(store, asset);
    int descriptor =
        file && file->state == SC_ASSET_HELD ? fcntl(fileno(file->download.stream), F_DUPFD_CLOEXEC, 0) : -1;
    pthread_mutex_unlock(&store->lock);
    return descriptor;
}

void sc_media_store_sweep(sc_media_store *store, int64_t now_us) { remove_files(store, now_us - SC_ASSET_KEEP_US); }
