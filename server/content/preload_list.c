#include "server/content/preload_list.h"

#include <glib.h>

enum { MAX_PRELOADS = 16384, MAX_PRELOADED_CLIPS = 256 };

void sc_preload_list_finish(sc_preload_list *list) {
    for (size_t i = 0; i < list->files.count; i++) sc_loaded_release(list->files.items[i]);
    free(list->files.items);
    free(list->assets.items);
    free(list->media.items);
}

static size_t frames_of(const sc_loaded *loaded) {
    size_t count = 0;
    for (size_t i = 0; i < loaded->images.count; i++) count += loaded->images.items[i]->frame_count;
    return count;
}

bool sc_preload_list_add(sc_preload_list *list, sc_loaded *loaded, sc_error *err) {
    if (loaded->preloaded) return true;
    if (list->frame_count + frames_of(loaded) > MAX_PRELOADS)
        return sc_fail(err, "cannot preload '%s': the limit is %d images", loaded->path, MAX_PRELOADS);
    size_t clips = 0;
    for (size_t i = 0; loaded->clip && i < list->files.count; i++) clips += list->files.items[i]->clip != NULL;
    if (clips == MAX_PRELOADED_CLIPS)
        return sc_fail(err, "cannot preload '%s': the limit is %d videos and sounds", loaded->path,
                       MAX_PRELOADED_CLIPS);
    loaded->preloaded = true;
    loaded->awaits_use = false;
    SC_PUSH(list->files, sc_loaded_retain(loaded));
    list->frame_count += frames_of(loaded);
    list->version++;
    return true;
}

void sc_preload_list_remove(sc_preload_list *list, sc_loaded *loaded) {
    if (!loaded->preloaded) return;
    loaded->preloaded = false;
    SC_DROP(list->files, loaded);
    list->frame_count -= frames_of(loaded);
    list->version++;
    sc_loaded_release(loaded);
}

static void list_assets(sc_preload_list *list) {
    GHashTable *seen = g_hash_table_new(sc_asset_key_hash, sc_asset_key_equal);
    list->assets.count = list->media.count = 0;
    for (size_t i = 0; i < list->files.count; i++) {
        const sc_loaded *loaded = list->files.items[i];
        if (loaded->clip) SC_PUSH(list->media, loaded->clip->file);
        for (size_t k = 0; k < loaded->images.count; k++) {
            sc_image *image = loaded->images.items[k];
            for (sc_image_frame *frame = image->frames; frame < image->frames + image->frame_count; frame++)
                if (g_hash_table_add(seen, &frame->id)) SC_PUSH(list->assets, frame->id);
        }
    }
    g_hash_table_unref(seen);
    list->listed_version = list->version;
}

const sc_asset_id *sc_preload_list_assets(sc_preload_list *list, size_t *count) {
    if (list->listed_version != list->version) list_assets(list);
    *count = list->assets.count;
    return list->assets.items;
}

const sc_media_file *sc_preload_list_media(sc_preload_list *list, size_t *count) {
    if (list->listed_version != list->version) list_assets(list);
    *count = list->media.count;
    return list->media.items;
}
