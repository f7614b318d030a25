#include "client/view/media/store.h"

#include <curl/curl.h>
#include <fcntl.h>
#include <pthread.h>
#include <sys/stat.h>
#include <unistd.h>
#include <uthash.h>

#include "client/core/asset_cache.h"
#include "client/view/media/download.h"
#include "shared/log.h"

enum {
    /* Each kind of file has threads of its own, so that a short sound never waits for a long video. */
    SOUND_THREADS = 2,
    VIDEO_THREADS = 2,
    /* Each file that is held keeps a descriptor, and a process usually may have 1024. */
    MAX_FILES = 768,
};

typedef struct {
    sc_media_download download; /* The thread that set `loading` owns this until it clears that. */
    UT_hash_handle hh;
    sc_asset_state state;
    int descriptor; /* The file is open here while its state is SC_ASSET_HELD. */
    bool queued, loading;
    bool suspect;  /* A decoder has found damage, so the held file is to be hashed again. */
    bool corrupt;  /* The held file has changed on disk. It stays in use until a new copy has arrived. */
    bool replaced; /* The new copy has arrived, and the caller has yet to hear of it. */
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
    bool stopping, warned_full;
};

static void warn(const stored_media *file, const char *problem, const char *cause) {
    char hex[SC_ASSET_HEX_SIZE];
    sc_asset_id_to_hex(file->download.file.asset, hex);
    sc_log_warning("%s the %s %s: %s", problem, file->download.file.has_video ? "video" : "sound", hex, cause);
}

static void verify(sc_media_store *store, stored_media *file) {
    pthread_mutex_unlock(&store->lock);
    bool intact = sc_media_download_verify(&file->download, &store->source, file->descriptor);
    pthread_mutex_lock(&store->lock);
    file->suspect = false;
    file->corrupt = !intact;
    if (!intact) warn(file, "fetching a new copy of", "the one on this machine's disk has changed");
}

static void fetch(sc_media_store *store, stored_media *file) {
    pthread_mutex_unlock(&store->lock);
    sc_error err;
    int descriptor = sc_media_download_fetch(&file->download, &store->source, &err);
    pthread_mutex_lock(&store->lock);
    file->retry_us = 0;
    if (descriptor >= 0) {
        if (file->corrupt) close(file->descriptor);
        file->descriptor = descriptor;
        file->state = SC_ASSET_HELD;
        file->replaced = file->corrupt;
        file->corrupt = false;
        file->failures = 0;
    } else if (!file->download.cancelled && ++file->failures == SC_ASSET_TRIES) {
        warn(file, "cannot get", err.message);
        if (!file->corrupt) file->state = SC_ASSET_FAILED;
    }
}

static void load(sc_media_store *store, stored_media *file) {
    file->queued = false;
    file->loading = true;
    (file->suspect ? verify : fetch)(store, file);
    file->loading = false;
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

char *sc_media_store_folder(const char *cache_folder) {
    char *cache = sc_asset_cache_folder(cache_folder), *folder = cache ? sc_format("%s/media", cache) : NULL;
    free(cache);
    return folder;
}

sc_media_store *sc_media_store_create(const sc_media_store_desc *desc) {
    sc_media_store *store = SC_NEW(sc_media_store);
    store->desc = *desc;
    store->source = (sc_media_source){desc->url, sc_media_store_folder(desc->cache_folder), desc->max_bytes};
    pthread_mutex_init(&store->lock, NULL);
    pthread_cond_init(&store->work, NULL);
    return store;
}

static void free_file(stored_media *file) {
    if (file->state == SC_ASSET_HELD) {
        futimens(file->descriptor, NULL); /* The cache takes the modification time for the last use. */
        close(file->descriptor);
    }
    sc_media_download_finish(&file->download);
    free(file);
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
        free_file(file);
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
    bool has_work = file->state != SC_ASSET_HELD || file->suspect || file->corrupt;
    if (!has_work || file->queued || file->loading) return;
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
    } else if (!store->warned_full) {
        store->warned_full = true;
        sc_log_warning("more than %d videos and sounds are in use, so the rest are not played", MAX_FILES);
    }
    pthread_mutex_unlock(&store->lock);
    return state;
}

int sc_media_store_open(sc_media_store *store, sc_asset_id asset) {
    pthread_mutex_lock(&store->lock);
    const stored_media *file = find(store, asset);
    int descriptor = file && file->state == SC_ASSET_HELD ? fcntl(file->descriptor, F_DUPFD_CLOEXEC, 0) : -1;
    pthread_mutex_unlock(&store->lock);
    return descriptor;
}

void sc_media_store_suspect(sc_media_store *store, sc_asset_id asset) {
    pthread_mutex_lock(&store->lock);
    stored_media *file = find(store, asset);
    if (file && file->state == SC_ASSET_HELD && !file->corrupt) file->suspect = true;
    pthread_mutex_unlock(&store->lock);
}

bool sc_media_store_take_replaced(sc_media_store *store, sc_asset_id *asset) {
    pthread_mutex_lock(&store->lock);
    stored_media *file = store->files;
    while (file && !file->replaced) file = file->hh.next;
    if (file) {
        file->replaced = false;
        *asset = file->download.file.asset;
    }
    pthread_mutex_unlock(&store->lock);
    return file != NULL;
}

void sc_media_store_sweep(sc_media_store *store, int64_t now_us) { remove_files(store, now_us - SC_ASSET_KEEP_US); }
