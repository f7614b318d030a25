#include "client/view/offline_files.h"

#include <curl/curl.h>
#include <dirent.h>
#include <fcntl.h>
#include <pthread.h>
#include <sys/stat.h>
#include <unistd.h>
#include <utlist.h>

#include "client/core/asset_cache.h"
#include "client/view/media/download.h"
#include "client/view/media/store.h"
#include "shared/clock.h"
#include "shared/file.h"
#include "shared/limits.h"
#include "shared/log.h"

enum { RETRY_US = 10 * 1000000, MAX_LIST_BYTES = 64 * 1024 };
#define LIST_FILE "list"

typedef struct kept_file {
    struct kept_file *next;
    char name[SC_RENDITION_NAME_SIZE];
    bool is_clip, held;
    bool faulty; /* A clip has failed to play, and the media store may yet replace it. */
    bool unwanted, warned;
    bool to_fetch, to_decode, with_thread;
    int64_t retry_us;
    sc_media_download download; /* The thread owns this while it has the file. */
    int descriptor;             /* A picture is open here while it is held. */
    sc_mipmaps *decoded;
} kept_file;

struct sc_offline_files {
    sc_offline_files_desc desc;
    char *folder, *clip_cache; /* Both are NULL if nothing is cached. */
    pthread_t thread;
    bool started;
    pthread_mutex_t lock; /* The lock guards the remaining fields and the files. */
    pthread_cond_t work;
    kept_file *kept;
    sc_buffer *unsaved_list;
    bool online, stopping;
};

static kept_file *find(const sc_offline_files *files, const char *name) {
    kept_file *file = files->kept;
    while (file && strcmp(file->name, name) != 0) file = file->next;
    return file;
}

static void free_file(sc_offline_files *files, kept_file *file) {
    LL_DELETE(files->kept, file);
    if (file->held && !file->is_clip) close(file->descriptor);
    sc_media_download_finish(&file->download);
    sc_mipmaps_destroy(file->decoded);
    free(file);
}

/* ---- The thread. It holds the lock except while it waits for the disk or the network. */

/* A picture that does not decode is removed, so that it is fetched again when the server is back. */
static sc_mipmaps *decode_file(const sc_offline_files *files, const kept_file *file) {
    char *path = sc_format("/dev/fd/%d", file->descriptor);
    sc_error err;
    sc_buffer *bytes = sc_file_read(path, SC_MAX_ASSET_BYTES, &err);
    free(path);
    sc_mipmaps *decoded = bytes ? sc_mipmaps_decode(sc_buffer_bytes(bytes), 0, &err) : NULL;
    sc_buffer_release(bytes);
    if (decoded) return decoded;
    sc_log_warning("cannot show the offline picture %s: %s", file->name, err.message);
    close(file->descriptor);
    path = files->folder ? sc_format("%s/%s", files->folder, file->name) : NULL;
    if (path) unlink(path);
    free(path);
    return NULL;
}

static bool fetch_file(const sc_offline_files *files, kept_file *file) {
    sc_error err;
    sc_media_source source = {files->desc.url, files->folder, SC_NO_EVICTION};
    file->descriptor = sc_media_download_fetch(&file->download, &source, &err);
    if (file->descriptor >= 0) return true;
    if (!file->warned && !file->download.cancelled)
        sc_log_warning("cannot get the offline picture %s: %s", file->name, err.message);
    file->warned |= !file->download.cancelled;
    return false;
}

static void work_on(sc_offline_files *files, kept_file *file) {
    bool decoding = file->held;
    file->to_fetch = false;
    file->with_thread = true;
    file->download.cancelled = !files->online; /* A cancelled fetch still finds the file on disk. */
    pthread_mutex_unlock(&files->lock);
    sc_mipmaps *decoded = decoding ? decode_file(files, file) : NULL;
    bool held = decoding ? decoded != NULL : fetch_file(files, file);
    pthread_mutex_lock(&files->lock);
    file->with_thread = file->to_decode = false;
    file->held = held;
    file->decoded = decoded;
    if (!held && !file->download.cancelled) file->retry_us = sc_clock_monotonic_us() + RETRY_US;
    if (file->unwanted) free_file(files, file);
    if (held || decoding) files->desc.wake(files->desc.context);
}

static void remove_other_files(sc_offline_files *files) {
    DIR *folder = opendir(files->folder);
    for (const struct dirent *entry; folder && (entry = readdir(folder));) {
        pthread_mutex_lock(&files->lock);
        bool wanted = find(files, entry->d_name) || strcmp(entry->d_name, LIST_FILE) == 0;
        pthread_mutex_unlock(&files->lock);
        if (!wanted) unlinkat(dirfd(folder), entry->d_name, 0);
    }
    if (folder) closedir(folder);
}

static void save_list(sc_offline_files *files) {
    sc_buffer *list = files->unsaved_list;
    files->unsaved_list = NULL;
    pthread_mutex_unlock(&files->lock);
    char *path = sc_format("%s/" LIST_FILE, files->folder);
    sc_error err;
    if (sc_file_make_folder(files->folder, 0700, &err) && sc_file_replace(path, sc_buffer_bytes(list), 0600, &err))
        remove_other_files(files);
    else
        sc_log_warning("the offline list will not outlast this viewer: %s", err.message);
    free(path);
    sc_buffer_release(list);
    pthread_mutex_lock(&files->lock);
}

static void *run_thread(void *context) {
    sc_offline_files *files = context;
    pthread_mutex_lock(&files->lock);
    while (!files->stopping || files->unsaved_list) {
        kept_file *file;
        LL_SEARCH_SCALAR(files->kept, file, to_decode, true);
        if (!file) LL_SEARCH_SCALAR(files->kept, file, to_fetch, true);
        if (files->unsaved_list)
            save_list(files);
        else if (file)
            work_on(files, file);
        else
            pthread_cond_wait(&files->work, &files->lock);
    }
    pthread_mutex_unlock(&files->lock);
    return NULL;
}

/* ---- The thread that draws. */

/* The caller holds the lock. A viewer without an offline list starts no thread. */
static void wake_thread(sc_offline_files *files) {
    if (!files->started) {
        curl_global_init(CURL_GLOBAL_DEFAULT);
        files->started = pthread_create(&files->thread, NULL, run_thread, files) == 0;
    }
    pthread_cond_signal(&files->work);
}

static void name_of(const sc_offline_item *item, char name[SC_RENDITION_NAME_SIZE]) {
    sc_rendition_name(item->is_clip ? item->clip.asset : item->picture, item->is_clip ? 0 : item->level, name);
}

/* The old copy stays until the new one takes its name, so the folder is never without the clip. */
static void replace_clip(const sc_offline_files *files, int descriptor, const char *name, const char *path) {
    char *new_name = sc_format("%s.new", name), *new_path = sc_format("%s.new", path);
    sc_media_link(descriptor, files->folder, new_name);
    if (rename(new_path, path) != 0) unlink(new_path);
    free(new_name);
    free(new_path);
}

/* The clip is linked through its descriptor, because one that is larger than the media cache has no name there. If the
 * folder has another copy, the media store has fetched the clip again, as it does when that copy is damaged. */
static void keep_clip(const sc_offline_files *files, const sc_offline_item *item, const char *name) {
    int descriptor = files->folder ? sc_view_media_open(files->desc.media, item->clip.asset) : -1;
    if (descriptor < 0) return;
    char *path = sc_format("%s/%s", files->folder, name);
    struct stat kept, stored;
    if (stat(path, &kept) != 0)
        sc_media_link(descriptor, files->folder, name);
    else if (fstat(descriptor, &stored) == 0 && stored.st_ino != kept.st_ino)
        replace_clip(files, descriptor, name, path);
    free(path);
    close(descriptor);
}

/* Puts a clip that an earlier run kept back in the media cache, which may have evicted it. */
static void restore_clip(const sc_offline_files *files, const char *name) {
    if (!files->folder) return;
    char *path = sc_format("%s/%s", files->folder, name);
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    free(path);
    if (descriptor < 0) return;
    sc_media_link(descriptor, files->clip_cache, name);
    close(descriptor);
}

/* The caller holds the lock. */
static kept_file *find_or_add(sc_offline_files *files, const sc_offline_item *item) {
    char name[SC_RENDITION_NAME_SIZE];
    name_of(item, name);
    kept_file *file = find(files, name);
    if (!file) {
        file = SC_NEW(kept_file);
        *file = (kept_file){.is_clip = item->is_clip,
                            .to_fetch = !item->is_clip,
                            .download = {.file.asset = item->picture, .is_picture = true, .level = item->level}};
        memcpy(file->name, name, sizeof name);
        LL_APPEND(files->kept, file);
        if (item->is_clip) restore_clip(files, name);
    }
    file->unwanted = false;
    return file;
}

bool sc_offline_files_hold(sc_offline_files *files, const sc_offline_item *item) {
    pthread_mutex_lock(&files->lock);
    kept_file *file = find_or_add(files, item);
    if (item->is_clip) {
        sc_media_status status = sc_view_media_status(files->desc.media, &item->clip);
        bool mended = file->faulty && !status.failed;
        if (status.held && (!file->held || mended)) keep_clip(files, item, file->name);
        file->held = status.held;
        file->faulty = status.failed;
    } else if (!file->held && !file->with_thread) {
        file->to_fetch |= files->online && sc_clock_monotonic_us() >= file->retry_us;
        if (file->to_fetch) wake_thread(files);
    }
    bool held = file->held;
    pthread_mutex_unlock(&files->lock);
    return held;
}

sc_mipmaps *sc_offline_files_decode(sc_offline_files *files, const sc_offline_item *item) {
    pthread_mutex_lock(&files->lock);
    kept_file *file = find_or_add(files, item);
    sc_mipmaps *decoded = file->decoded;
    file->decoded = NULL;
    if (!decoded && file->held && !file->with_thread) {
        file->to_decode = true;
        wake_thread(files);
    }
    pthread_mutex_unlock(&files->lock);
    return decoded;
}

void sc_offline_files_set_online(sc_offline_files *files, bool online) {
    pthread_mutex_lock(&files->lock);
    files->online = online;
    for (kept_file *file = files->kept; file && !online; file = file->next) file->download.cancelled = true;
    pthread_mutex_unlock(&files->lock);
}

void sc_offline_files_keep_only(sc_offline_files *files, const sc_msg_offline *list) {
    pthread_mutex_lock(&files->lock);
    kept_file *file, *next;
    LL_FOREACH(files->kept, file) file->unwanted = true;
    for (size_t i = 0; i < list->count; i++) find_or_add(files, &list->items[i]);
    LL_FOREACH_SAFE(files->kept, file, next)
        if (file->unwanted && !file->with_thread) free_file(files, file);
    /* A screen that has never had anything to keep leaves no folder. */
    if (files->folder && (list->count || list->quiet || access(files->folder, F_OK) == 0)) {
        sc_message_write(sc_buffer_reuse(&files->unsaved_list), &(sc_message){SC_MSG_OFFLINE, .offline = *list});
        wake_thread(files);
    }
    pthread_mutex_unlock(&files->lock);
}

sc_buffer *sc_offline_files_read_list(const sc_offline_files *files) {
    if (!files->folder) return NULL;
    char *path = sc_format("%s/" LIST_FILE, files->folder);
    sc_buffer *list = sc_file_read(path, MAX_LIST_BYTES, NULL);
    free(path);
    return list;
}

sc_offline_files *sc_offline_files_create(const sc_offline_files_desc *desc) {
    sc_offline_files *files = SC_NEW(sc_offline_files);
    *files = (sc_offline_files){*desc, .lock = PTHREAD_MUTEX_INITIALIZER, .work = PTHREAD_COND_INITIALIZER};
    char *cache = sc_asset_cache_folder(desc->cache_folder);
    if (cache) {
        char *owner = sc_format("%s%s %s", desc->url->authority, desc->url->base, desc->screen ? desc->screen : "");
        char hex[SC_ASSET_HEX_SIZE];
        sc_asset_id_to_hex(sc_asset_id_of(owner, strlen(owner)), hex);
        files->folder = sc_format("%s/offline/%s", cache, hex);
        files->clip_cache = sc_media_store_folder(cache);
        free(owner);
    }
    free(cache);
    return files;
}

void sc_offline_files_destroy(sc_offline_files *files) {
    if (!files) return;
    sc_offline_files_set_online(files, false);
    pthread_mutex_lock(&files->lock);
    files->stopping = true;
    pthread_cond_signal(&files->work);
    pthread_mutex_unlock(&files->lock);
    if (files->started) {
        pthread_join(files->thread, NULL);
        curl_global_cleanup();
    }
    while (files->kept) free_file(files, files->kept);
    sc_buffer_release(files->unsaved_list);
    free(files->folder);
    free(files->clip_cache);
    free(files);
}
