#include "client/core/media_list.h"

#include "protocol/timing.h"

/* A viewer looks at no more than this many media nodes, and as many that are upcoming. */
enum { MAX_LISTED = 1024 };

void sc_media_list_finish(sc_media_list *list) {
    free(list->upcoming.items);
    free(list->preloaded.items);
    free(list->items.items);
}

void sc_media_list_restart(sc_media_list *list, bool new_run) {
    list->upcoming.count = 0;
    if (!new_run) return;
    list->preloaded.count = 0;
    list->newest_tick = list->first_missing_tick = 0;
}

static bool has_file(const sc_listed_media *items, size_t count, const sc_listed_media *item) {
    for (size_t i = 0; i < count; i++)
        if (sc_asset_id_equal(items[i].media.file.asset, item->media.file.asset)) return true;
    return false;
}

static void note_missing(sc_media_list *list, uint64_t tick) {
    list->first_missing_tick = list->has_missing ? SC_MIN(list->first_missing_tick, tick) : tick;
    list->has_missing = true;
}

/* A new file counts as missing until the next update, since only that may ask the viewer. */
static void note_file(sc_media_list *list, const sc_listed_media *item) {
    list->in_use = true;
    if (has_file(list->items.items, list->items.count, item)) return;
    note_missing(list, item->named_tick);
    list->newest_tick = SC_MAX(list->newest_tick, item->named_tick);
}

typedef struct {
    sc_media_list *list;
    uint32_t stream;
    uint64_t tick, view_tick;
} frame_arrival;

static void add_upcoming(void *context, const sc_resource *resource) {
    const frame_arrival *arrival = context;
    sc_media_list *list = arrival->list;
    sc_listed_media item = {resource->media, SC_MEDIA_UPCOMING, arrival->stream, arrival->tick, resource->media.volume};
    if ((item.media.once && item.media.tick < arrival->view_tick) || list->upcoming.count == MAX_LISTED) return;
    note_file(list, &item);
    SC_PUSH(list->upcoming, item);
}

void sc_media_list_add_frame(sc_media_list *list, sc_bytes frame, uint32_t stream, uint64_t tick, uint64_t view_tick) {
    sc_frame_each_resource(frame, SC_RESOURCE_MEDIA, add_upcoming, &(frame_arrival){list, stream, tick, view_tick});
}

void sc_media_list_preload(sc_media_list *list, const sc_media_file *files, size_t count, uint64_t tick) {
    list->preloaded.count = 0;
    for (size_t i = 0; i < SC_MIN(count, (size_t)MAX_LISTED); i++) {
        sc_listed_media item = {.media.file = files[i], .role = SC_MEDIA_PRELOADED, .named_tick = tick};
        note_file(list, &item);
        SC_PUSH(list->preloaded, item);
    }
}

static void gather_nodes(sc_media_list *list, sc_mirror *mirror) {
    const sc_node_table *table = sc_mirror_table(mirror);
    for (uint32_t slot = 0; slot < table->end && list->items.count < MAX_LISTED; slot++) {
        const sc_resource *resource = sc_node_table_resource(table, slot, SC_ROLE_MEDIA);
        if (!resource || resource->media.once) continue;
        SC_PUSH(list->items, (sc_listed_media){resource->media, SC_MEDIA_ON_STAGE, sc_mirror_stream(mirror),
                                               SC_MIN(resource->media.tick, sc_mirror_tick(mirror)),
                                               sc_clamp(sc_node_table_get(table, slot, SC_VOLUME), 0, 1)});
    }
}

static bool is_still_upcoming(const sc_listed_media *item, const sc_media_scene *scene) {
    if (!scene->timed) return true;
    if (!item->media.once) return (double)item->named_tick > ceil(scene->time * scene->hz);
    double end = (double)item->media.tick / scene->hz + item->media.file.duration;
    return scene->time < end + SC_LATEST_CUE_US / 1e6 + fmax(scene->audio_delay, 0);
}

void sc_media_list_update(sc_media_list *list, sc_mirror *const mirrors[2], sc_media_scene *scene,
                          sc_media_status_hook *status, void *context) {
    if (!list->in_use) return;
    list->items.count = 0;
    for (int i = 0; i < 2; i++)
        if (mirrors[i]) gather_nodes(list, mirrors[i]);
    size_t kept = 0;
    for (size_t i = 0; i < list->upcoming.count; i++) {
        if (!is_still_upcoming(&list->upcoming.items[i], scene)) continue;
        SC_PUSH(list->items, list->upcoming.items[i]);
        list->upcoming.items[kept++] = list->upcoming.items[i];
    }
    list->upcoming.count = kept;
    for (size_t i = 0; i < list->preloaded.count; i++) SC_PUSH(list->items, list->preloaded.items[i]);

    list->has_missing = false;
    list->failed = 0;
    for (size_t i = 0; i < list->items.count; i++) {
        const sc_listed_media *item = &list->items.items[i];
        sc_media_status file = status(context, &item->media.file);
        if (!file.held) note_missing(list, item->named_tick);
        list->failed += file.failed && !has_file(list->items.items, i, item);
    }
    scene->items = list->items.items;
    scene->count = list->items.count;
}
