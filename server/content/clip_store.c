#include "server/content/clip_store.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <unistd.h>

#include "server/content/file_stamp.h"
#include "server/content/media_probe.h"
#include "server/net/verified_file.h"
#include "server/web/web.h"
#include "shared/log.h"

enum {
    MAX_CLIPS = 1024, /* Each clip keeps its file open. */
    /* This many unused clips are kept, so that a playlist does not read its files again on each round. */
    MAX_UNUSED_CLIPS = 256,
};

typedef struct {
    sc_clip_file clip;
    atomic_uint references;
    sc_file_stamp stamp; /* The file had this stamp when it was examined. */
    sc_verified_file *bytes;
} stored_clip;

struct sc_clip_store {
    sc_image_store *images;
    pthread_mutex_t lock;          /* The lock guards the list. */
    SC_ARRAY(stored_clip *) clips; /* The oldest is first, and each has a reference of the store's. */
};

sc_clip_store *sc_clip_store_create(sc_image_store *images) {
    sc_clip_store *store = SC_NEW(sc_clip_store);
    *store = (sc_clip_store){.images = images, .lock = PTHREAD_MUTEX_INITIALIZER};
    return store;
}

void sc_clip_file_release(sc_clip_file *clip) {
    stored_clip *stored = (stored_clip *)clip;
    if (!stored || --stored->references) return;
    sc_image_release(clip->poster);
    sc_verified_file_release(stored->bytes);
    free(stored);
}

bool sc_clip_file_is_deleted(const sc_clip_file *clip) {
    struct stat status;
    return fstat(sc_verified_file_descriptor(((const stored_clip *)clip)->bytes), &status) == 0 && !status.st_nlink;
}

void sc_clip_store_destroy(sc_clip_store *store) {
    if (!store) return;
    for (size_t i = 0; i < store->clips.count; i++) sc_clip_file_release(&store->clips.items[i]->clip);
    free(store->clips.items);
    free(store);
}

static bool is_unchanged(const stored_clip *stored) {
    return sc_file_stamp_equal(sc_file_stamp_of_descriptor(sc_verified_file_descriptor(stored->bytes)), stored->stamp);
}

void sc_clip_store_sweep(sc_clip_store *store) {
    pthread_mutex_lock(&store->lock);
    size_t unused = 0;
    for (size_t i = store->clips.count; i-- > 0;) {
        stored_clip *stored = store->clips.items[i];
        if (stored->references > 1 || (++unused <= MAX_UNUSED_CLIPS && is_unchanged(stored))) continue;
        SC_DROP(store->clips, stored);
        sc_clip_file_release(&stored->clip);
    }
    pthread_mutex_unlock(&store->lock);
}

/* Returns a new reference, or NULL. The caller holds the lock. */
static stored_clip *retain_by_stamp(sc_clip_store *store, sc_file_stamp stamp) {
    for (size_t i = 0; i < store->clips.count; i++) {
        stored_clip *stored = store->clips.items[i];
        if (!sc_file_stamp_equal(stored->stamp, stamp)) continue;
        stored->references++;
        return stored;
    }
    return NULL;
}

/* Another thread may have examined the same file meanwhile. Its clip is then returned, and the descriptor is closed. */
static stored_clip *add_clip(sc_clip_store *store, const sc_probed_media *probed, int descriptor, const char *path,
                             sc_file_stamp stamp) {
    const sc_media_report *report = &probed->report;
    stored_clip *stored = SC_NEW(stored_clip);
    *stored = (stored_clip){{report->file, report->size, NULL},
                            1,
                            stamp,
                            sc_verified_file_create(descriptor, path, report->size, probed->checksums.data)};
    if (report->file.has_video)
        stored->clip.poster = sc_image_store_add_jpeg(store->images, probed->poster, report->width, report->height);

    pthread_mutex_lock(&store->lock);
    stored_clip *earlier = retain_by_stamp(store, stamp);
    if (!earlier) {
        stored->references++;
        SC_PUSH(store->clips, stored);
    }
    pthread_mutex_unlock(&store->lock);
    if (earlier) {
        sc_clip_file_release(&stored->clip);
        return earlier;
    }
    if (*report->warning.message) sc_log_warning("%s", report->warning.message);
    return stored;
}

/* If the file had to be examined, the store takes over the descriptor, and *descriptor becomes -1. */
static stored_clip *read_open(sc_clip_store *store, int *descriptor, const char *path, const char *found,
                              const atomic_bool *cancelled, sc_error *err) {
    if (*descriptor < 0) {
        sc_error_set(err, "cannot read '%s': %s", path, strerror(errno));
        return NULL;
    }
    sc_file_stamp stamp = sc_file_stamp_of_descriptor(*descriptor);
    pthread_mutex_lock(&store->lock);
    stored_clip *stored = retain_by_stamp(store, stamp);
    bool is_full = store->clips.count >= MAX_CLIPS;
    pthread_mutex_unlock(&store->lock);
    if (stored) return stored;
    if (is_full) {
        sc_error_set(err, "cannot play '%s': at most %d videos and sounds may be in use at once", path, MAX_CLIPS);
        return NULL;
    }
    sc_probed_media probed;
    bool examined = sc_media_probe(found, path, cancelled, &probed, err);
    if (!sc_file_stamp_equal(stamp, sc_file_stamp_of_path(found))) {
        sc_error_set(err, "cannot play '%s': it changed while it was being read; is it still being copied?", path);
    } else if (examined) {
        stored = add_clip(store, &probed, *descriptor, path, stamp);
        *descriptor = -1;
    }
    sc_probed_media_finish(&probed);
    return stored;
}

sc_clip_file *sc_clip_store_read(sc_clip_store *store, const sc_folder *folder, const char *path,
                                 const atomic_bool *cancelled, sc_error *err) {
    char *found = sc_folder_find(folder, path, err);
    if (!found) return NULL;
    int descriptor = open(found, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    stored_clip *stored = read_open(store, &descriptor, path, found, cancelled, err);
    if (descriptor >= 0) close(descriptor);
    free(found);
    return stored ? &stored->clip : NULL;
}

bool sc_clip_store_serve(sc_clip_store *store, sc_request *request, sc_asset_id id) {
    stored_clip *found = NULL;
    pthread_mutex_lock(&store->lock);
    /* Two files may have had the same bytes, and one that has not been touched since is the better one. */
    for (size_t i = 0; i < store->clips.count; i++) {
        stored_clip *stored = store->clips.items[i];
        if (sc_asset_id_equal(stored->clip.file.asset, id) && (!found || is_unchanged(stored))) found = stored;
    }
    if (found) found->references++;
    pthread_mutex_unlock(&store->lock);
    if (!found) return false;
    sc_web_respond_asset_file(request, id, found->bytes, sc_media_file_type(&found->clip.file));
    sc_clip_file_release(&found->clip);
    return true;
}
