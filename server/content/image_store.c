#include "server/content/image_store.h"

#include <assert.h>
#include <glib.h>
#include <pthread.h>

#include "server/content/decoder.h"
#include "server/content/file_stamp.h"
#include "shared/clock.h"
#include "shared/disk_cache.h"
#include "shared/file.h"
#include "shared/limits.h"
#include "shared/log.h"

/* Past this size, images are kept on disk. They pass it in memory only if the disk cannot take them. */
#define MEMORY_BUDGET (UINT64_C(128) << 20)
#define MAX_MEMORY_BYTES (UINT64_C(4) << 30)
/* Unused images stay until this much has been added, so that a slideshow does not read its files again on each round,
 * and a show that is fed new pictures for months does not fill the disk. */
#define SWEEP_EVERY_BYTES (UINT64_C(256) << 20)
#define DISK_CACHE_BYTES (UINT64_C(2) << 30)
/* An image also counts for this much, to cover its entries in the tables. */
enum { IMAGE_OVERHEAD_BYTES = 4096 };
/* A file that was decoded faster than this is not worth a write to the disk cache. */
enum { WORTH_CACHING_US = 25000 };
/* A file's times move in steps, so one that changed this recently could change again and keep its status. */
enum { TIMESTAMP_STEP_US = 20000 };

typedef struct {
    sc_file_stamp stamp;
    sc_asset_id source;
} known_file;

struct sc_image_store {
    sc_spool *spool;
    sc_disk_cache disk;
    _Atomic uint64_t added_bytes; /* The count starts again at each sweep. */

    pthread_mutex_t lock;  /* The lock guards the tables. */
    GHashTable *by_path;   /* This maps a path to its known_file. */
    GHashTable *by_source; /* This maps a source's hash to its sc_image, and holds the store's reference. */
    GHashTable *by_asset;  /* This maps an asset id to a set of sc_image_frame, since equal frames have one id. */
};

sc_image_store *sc_image_store_create(const char *state_folder) {
    sc_image_store *store = SC_NEW(sc_image_store);
    *store = (sc_image_store){
        .spool = sc_spool_create(state_folder, MEMORY_BUDGET),
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .by_path = g_hash_table_new_full(g_str_hash, g_str_equal, free, free),
        .by_source = g_hash_table_new(sc_asset_key_hash, sc_asset_key_equal),
        .by_asset =
            g_hash_table_new_full(sc_asset_key_hash, sc_asset_key_equal, free, (GDestroyNotify)g_hash_table_unref),
    };
    char *cache_folder = state_folder ? sc_format("%s/picture-cache", state_folder) : NULL;
    sc_disk_cache_init(&store->disk, cache_folder, DISK_CACHE_BYTES);
    free(cache_folder);
    return store;
}

sc_spool *sc_image_store_spool(const sc_image_store *store) { return store->spool; }

/* ---- Adding and removing */

static void discard(sc_image_store *store, sc_image *image) {
    for (sc_image_frame *frame = image->frames; frame < image->frames + image->frame_count; frame++) {
        for (sc_rendition *rendition; (rendition = frame->full.next); free(rendition)) {
            frame->full.next = rendition->next;
            sc_spool_free(store->spool, &rendition->file);
        }
        sc_spool_free(store->spool, &frame->full.file);
    }
    sc_spool_free(store->spool, &image->svg);
    sc_image_release(image);
}

static sc_image *find_source(sc_image_store *store, sc_asset_id source) {
    pthread_mutex_lock(&store->lock);
    sc_image *image = g_hash_table_lookup(store->by_source, &source);
    if (image) sc_image_retain(image);
    pthread_mutex_unlock(&store->lock);
    return image;
}

static sc_image *create_image(sc_image_store *store, sc_asset_id source, const sc_decoded *decoded, bool untrusted) {
    sc_image *image = sc_alloc(1, sizeof *image + decoded->frames.count * sizeof *image->frames);
    *image = (sc_image){1,
                        source,
                        decoded->width,
                        decoded->height,
                        decoded->mirrored,
                        untrusted,
                        decoded->loops,
                        .frame_count = (uint32_t)decoded->frames.count};
    if (decoded->svg.size) image->svg = sc_spool_put(store->spool, decoded->svg);
    size_t size = decoded->svg.size + IMAGE_OVERHEAD_BYTES;
    for (size_t i = 0; i < decoded->frames.count; i++) {
        const sc_decoded_frame *frame = &decoded->frames.items[i];
        sc_rendition full = {.media_type = frame->media_type, .file = sc_spool_put(store->spool, frame->file)};
        sc_asset_id id = sc_asset_id_of(frame->file.data, frame->file.size);
        image->frames[i] = (sc_image_frame){image, id, frame->width, frame->height, frame->duration_ms, full};
        size += frame->file.size;
    }
    store->added_bytes += SC_MAX(size, decoded->source_size);
    return image;
}

/* Returns a new reference. If another thread has added the same source in the meantime, its image is used. */
static sc_image *add_image(sc_image_store *store, sc_asset_id source, const sc_decoded *decoded, bool untrusted) {
    sc_image *image = create_image(store, source, decoded, untrusted);
    pthread_mutex_lock(&store->lock);
    sc_image *earlier = g_hash_table_lookup(store->by_source, &source);
    if (!earlier) g_hash_table_insert(store->by_source, &image->source, image);
    for (sc_image_frame *frame = image->frames; !earlier && frame < image->frames + image->frame_count; frame++) {
        GHashTable *equals = g_hash_table_lookup(store->by_asset, &frame->id);
        if (!equals) {
            equals = g_hash_table_new(NULL, NULL);
            g_hash_table_insert(store->by_asset, sc_copy(&frame->id, sizeof frame->id), equals);
        }
        g_hash_table_add(equals, frame);
    }
    sc_image *kept = sc_image_retain(earlier ? earlier : image);
    pthread_mutex_unlock(&store->lock);
    if (earlier) discard(store, image);
    return kept;
}

static gboolean has_no_image(gpointer path, gpointer file, gpointer store) {
    (void)path;
    return !g_hash_table_contains(((sc_image_store *)store)->by_source, &((known_file *)file)->source);
}

static void remove_images(sc_image_store *store, bool all) {
    pthread_mutex_lock(&store->lock);
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, store->by_source);
    for (gpointer value; g_hash_table_iter_next(&iterator, NULL, &value);) {
        sc_image *image = value;
        if (!all && image->references > 1) continue;
        g_hash_table_iter_remove(&iterator);
        for (sc_image_frame *frame = image->frames; frame < image->frames + image->frame_count; frame++) {
            GHashTable *equals = g_hash_table_lookup(store->by_asset, &frame->id);
            g_hash_table_remove(equals, frame);
            if (!g_hash_table_size(equals)) g_hash_table_remove(store->by_asset, &frame->id);
        }
        discard(store, image);
    }
    g_hash_table_foreach_remove(store->by_path, has_no_image, store);
    store->added_bytes = 0;
    pthread_mutex_unlock(&store->lock);
}

bool sc_image_store_needs_sweep(const sc_image_store *store) { return store->added_bytes > SWEEP_EVERY_BYTES; }
void sc_image_store_sweep(sc_image_store *store) { remove_images(store, false); }

void sc_image_store_destroy(sc_image_store *store) {
    if (!store) return;
    remove_images(store, true);
    g_hash_table_unref(store->by_asset);
    g_hash_table_unref(store->by_source);
    g_hash_table_unref(store->by_path);
    sc_disk_cache_finish(&store->disk);
    sc_spool_destroy(store->spool);
    free(store);
    sc_decode_stop_idle(0);
}

sc_image_frame *sc_image_store_find(sc_image_store *store, sc_asset_id id, int level) {
    sc_image_frame *found = NULL;
    pthread_mutex_lock(&store->lock);
    GHashTable *equals = g_hash_table_lookup(store->by_asset, &id);
    GHashTableIter iterator;
    if (equals) g_hash_table_iter_init(&iterator, equals);
    for (gpointer frame; equals && !found && g_hash_table_iter_next(&iterator, &frame, NULL);) {
        sc_picture picture = sc_image_picture(frame);
        if (level >= picture.finest && level <= picture.coarsest) found = frame;
    }
    pthread_mutex_unlock(&store->lock);
    return found;
}

/* ---- Reading */

/* Returns the hash of a source together with two numbers that say what is made of it. */
static sc_asset_id derived_id(sc_asset_id source, uint32_t first, uint32_t second) {
    struct {
        sc_asset_id source;
        uint32_t numbers[2];
    } key = {source, {first, second}};
    return sc_asset_id_of(&key, sizeof key);
}

/* What an SVG with links looks like depends on more than its own bytes, so it is never cached by them. */
static bool stands_alone(const sc_decoded *decoded) { return !decoded->links.count && !decoded->warning.size; }

static bool decode_through_cache(sc_image_store *store, const sc_decode_desc *desc, sc_asset_id source,
                                 sc_decoded *decoded, sc_error *err) {
    char name[SC_ASSET_HEX_SIZE];
    sc_asset_id_to_hex(derived_id(source, SC_DECODE_VERSION, 0), name);
    sc_buffer *cached = sc_disk_cache_read(&store->disk, name);
    if (cached && sc_decoded_from_reply(cached, desc->file, decoded, NULL)) return true;
    int64_t start_us = sc_clock_monotonic_us();
    if (!sc_decode_picture(desc, decoded, err)) return false;
    if (stands_alone(decoded) && sc_clock_monotonic_us() - start_us > WORTH_CACHING_US)
        sc_disk_cache_write(&store->disk, name, sc_buffer_bytes(decoded->reply));
    return true;
}

static sc_image *convert(sc_image_store *store, const sc_folder *folder, const char *path, const sc_decode_desc *desc,
                         sc_asset_id source, sc_error *err) {
    if (sc_spool_bytes_in_memory(store->spool) > MAX_MEMORY_BYTES) {
        sc_error_set(err, "the images in memory fill the limit of %d GiB", (int)(MAX_MEMORY_BYTES >> 30));
        return NULL;
    }
    sc_decoded decoded;
    if (!decode_through_cache(store, desc, source, &decoded, err)) return NULL;
    for (size_t i = 0; folder->on_file && i < decoded.links.count; i++) {
        char *link = sc_copy(decoded.links.items[i].data, decoded.links.items[i].size);
        folder->on_file(folder->context, link);
        free(link);
    }
    if (decoded.warning.size) sc_log_warning("'%s': %.*s", path, (int)decoded.warning.size, decoded.warning.data);
    if (!stands_alone(&decoded)) source = sc_asset_id_of(decoded.reply->data, decoded.reply->size);
    sc_image *image = add_image(store, source, &decoded, desc->untrusted);
    sc_decoded_finish(&decoded);
    return image;
}

static sc_image *find_unchanged(sc_image_store *store, const char *path, sc_file_stamp stamp) {
    pthread_mutex_lock(&store->lock);
    const known_file *file = g_hash_table_lookup(store->by_path, path);
    bool unchanged = file && sc_file_stamp_equal(file->stamp, stamp);
    sc_asset_id source = unchanged ? file->source : (sc_asset_id){0};
    pthread_mutex_unlock(&store->lock);
    return unchanged ? find_source(store, source) : NULL;
}

static void remember_file(sc_image_store *store, const char *path, known_file file) {
    pthread_mutex_lock(&store->lock);
    g_hash_table_replace(store->by_path, sc_copy_text(path), sc_copy(&file, sizeof file));
    pthread_mutex_unlock(&store->lock);
}

static sc_image *read_found(sc_image_store *store, const sc_folder *folder, const char *path, const char *found,
                            const atomic_bool *cancelled, sc_error *err) {
    sc_file_stamp stamp = sc_file_stamp_of_path(found);
    sc_image *image = find_unchanged(store, found, stamp);
    if (image) return image;
    int64_t changed_us = (int64_t)stamp.changed.tv_sec * 1000000 + stamp.changed.tv_nsec / 1000;
    bool settled = llabs(sc_clock_unix_us() - changed_us) > TIMESTAMP_STEP_US;
    sc_buffer *file = sc_file_read(found, SC_MAX_ASSET_BYTES, err);
    if (!file) return NULL;
    sc_asset_id source = sc_asset_id_of(file->data, file->size);
    bool is_upload =
        folder->uploads && g_str_has_prefix(found, folder->uploads) && found[strlen(folder->uploads)] == '/';
    sc_decode_desc desc = {sc_buffer_bytes(file), is_upload, folder->scene, found, cancelled};
    image = find_source(store, source);
    if (!image) image = convert(store, folder, path, &desc, source, err);
    sc_buffer_release(file);
    if (!image) sc_error_prefix(err, "cannot use the image '%s'", path);
    if (image && settled && sc_asset_id_equal(image->source, source))
        remember_file(store, found, (known_file){stamp, source});
    return image;
}

sc_image *sc_image_store_read(sc_image_store *store, const sc_folder *folder, const char *path,
                              const atomic_bool *cancelled, sc_error *err) {
    char *found = sc_folder_find(folder, path, err);
    sc_image *image = found ? read_found(store, folder, path, found, cancelled, err) : NULL;
    free(found);
    return image;
}

sc_image *sc_image_store_rasterise(sc_image_store *store, const sc_image *svg, uint32_t width, uint32_t height,
                                   const atomic_bool *cancelled, sc_error *err) {
    sc_asset_id source = derived_id(svg->source, width, height);
    sc_image *image = find_source(store, source);
    if (image) return image;
    sc_buffer *text = sc_spool_read(store->spool, &svg->svg);
    if (!text) {
        sc_error_set(err, "its copy on disk cannot be read");
        return NULL;
    }
    sc_decoded decoded;
    sc_decode_desc desc = {sc_buffer_bytes(text), svg->untrusted, .cancelled = cancelled};
    if (sc_decode_resized(&desc, width, height, &decoded, err)) {
        decoded.svg = desc.file;
        image = add_image(store, source, &decoded, svg->untrusted);
        sc_decoded_finish(&decoded);
    }
    sc_buffer_release(text);
    return image;
}

static sc_image *add_finished(sc_image_store *store, sc_decoded_frame frame, bool untrusted) {
    sc_asset_id source = derived_id(sc_asset_id_of(frame.file.data, frame.file.size), 0, 0);
    sc_image *image = find_source(store, source);
    if (image) return image;
    return add_image(store, source,
                     &(sc_decoded){.width = frame.width, .height = frame.height, .frames = {&frame, 1, 1}}, untrusted);
}

sc_image *sc_image_store_decode(sc_image_store *store, sc_bytes file, const char *path, const atomic_bool *cancelled,
                                sc_error *err) {
    sc_asset_id source = sc_asset_id_of(file.data, file.size);
    sc_image *image = find_source(store, source);
    sc_decode_desc desc = {.file = file, .cancelled = cancelled};
    return image ? image : convert(store, &(sc_folder){0}, path, &desc, source, err);
}

sc_image *sc_image_store_add_png(sc_image_store *store, sc_bytes png) {
    enum { WIDTH_AT = 16, HEIGHT_AT = 20, HEADER_BYTES = 24 };
    assert(png.size >= HEADER_BYTES);
    uint32_t width = sc_read_big_endian(png.data + WIDTH_AT, 4), height = sc_read_big_endian(png.data + HEIGHT_AT, 4);
    return add_finished(store, (sc_decoded_frame){png, "image/png", width, height, 0}, false);
}

sc_image *sc_image_store_add_jpeg(sc_image_store *store, sc_bytes jpeg, uint32_t width, uint32_t height) {
    return add_finished(store, (sc_decoded_frame){jpeg, "image/jpeg", width, height, 0}, true);
}

sc_image *sc_image_store_blank(sc_image_store *store) {
    static const uint8_t png[] = {0x89, 0x50, 0x4e, 0x47, 0x0d, 0x0a, 0x1a, 0x0a, 0x00, 0x00, 0x00, 0x0d, 0x49, 0x48,
                                  0x44, 0x52, 0x00, 0x00, 0x00, 0x01, 0x00, 0x00, 0x00, 0x01, 0x08, 0x06, 0x00, 0x00,
                                  0x00, 0x1f, 0x15, 0xc4, 0x89, 0x00, 0x00, 0x00, 0x0b, 0x49, 0x44, 0x41, 0x54, 0x78,
                                  0xda, 0x63, 0x60, 0x00, 0x02, 0x00, 0x00, 0x05, 0x00, 0x01, 0xe9, 0xfa, 0xdc, 0xd8,
                                  0x00, 0x00, 0x00, 0x00, 0x49, 0x45, 0x4e, 0x44, 0xae, 0x42, 0x60, 0x82};
    return sc_image_store_add_png(store, (sc_bytes){png, sizeof png});
}
