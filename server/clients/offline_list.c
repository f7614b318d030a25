#include "server/clients/offline_list.h"

#include <math.h>

#include "server/content/file_table.h"

void sc_offline_list_clear(sc_offline_list *list) {
    for (size_t i = 0; i < list->entries.count; i++) sc_loaded_release(list->entries.items[i].file);
    free(list->entries.items);
    *list = (sc_offline_list){0};
}

static bool can_be_shown(const sc_loaded *file) { return !file->sheet && file->images.count; }

bool sc_offline_list_add(sc_offline_list *list, sc_content *content, const char *path, double seconds, sc_error *err) {
    if (list->entries.count == SC_MAX_OFFLINE_ITEMS)
        return sc_fail(err, "an offline list has at most %d items", SC_MAX_OFFLINE_ITEMS);
    sc_loaded *file = sc_file_table_load(sc_content_files(content), path, SC_LOAD_EITHER, err);
    if (!file) return false;
    if (!can_be_shown(file)) return sc_fail(err, "'%s' is neither a picture nor a video", path);
    SC_PUSH(list->entries, (sc_offline_entry){sc_loaded_retain(file), seconds});
    return true;
}

const char *sc_offline_entry_path(const sc_offline_entry *entry) { return entry->file->path; }

bool sc_offline_list_refresh(sc_offline_list *list, sc_content *content) {
    bool changed = false;
    for (size_t i = 0; i < list->entries.count; i++) {
        sc_offline_entry *entry = &list->entries.items[i];
        sc_loaded *current = sc_file_table_find(sc_content_files(content), entry->file->path);
        if (!current || current == entry->file || !can_be_shown(current)) continue;
        sc_loaded_release(entry->file);
        entry->file = sc_loaded_retain(current);
        changed = true;
    }
    return changed;
}

/* Returns the level of the smallest rendition that is sharp when the picture is fitted to the display. */
static int choose_level(const sc_picture *picture, sc_point display) {
    double scale = fmin(display.x / picture->width, display.y / picture->height);
    return (int)sc_clamp(floor(-log2(scale)), picture->finest, picture->coarsest);
}

static sc_offline_item describe(const sc_offline_list *list, const sc_offline_entry *entry, sc_point display) {
    sc_picture picture = sc_image_picture(&entry->file->images.items[0]->frames[0]);
    sc_offline_item item = {entry->seconds, picture.width, picture.height, .is_clip = entry->file->clip != NULL};
    if (item.is_clip) {
        item.clip = entry->file->clip->file;
        if (item.seconds == 0) item.seconds = fmax(item.clip.duration, SC_MIN_OFFLINE_SECONDS);
    } else {
        item.picture = picture.asset;
        item.level = choose_level(&picture, display);
        if (item.seconds == 0) item.seconds = list->seconds;
    }
    return item;
}

size_t sc_offline_list_describe(const sc_offline_list *list, sc_point display,
                                sc_offline_item items[SC_MAX_OFFLINE_ITEMS]) {
    for (size_t i = 0; i < list->entries.count; i++) items[i] = describe(list, &list->entries.items[i], display);
    return list->entries.count;
}
