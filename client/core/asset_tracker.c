#include "client/core/asset_tracker.h"

#include <assert.h>
#include <uthash.h>

#include "shared/table.h"

enum { MAX_ASSETS = 262144 };

typedef struct sc_tracked_asset {
    sc_asset_id id;
    sc_asset_state state;
    bool whole; /* Something needs the image at full size. */
    uint64_t tick, preload;
    int64_t used_us;
    UT_hash_handle hh;
} tracked_asset;

typedef struct {
    sc_asset_tracker *tracker;
    uint64_t tick, preload;
    int64_t now_us;
} asset_use;

static tracked_asset *find(const sc_asset_tracker *tracker, sc_asset_id id) {
    tracked_asset *entry;
    HASH_FIND(hh, tracker->table, &id, sizeof id, entry);
    return entry;
}

void sc_asset_tracker_finish(sc_asset_tracker *tracker) {
    SC_TABLE_FREE(tracker->table);
    free(tracker->missing.items);
}

static void note_use(void *context, sc_asset_id id, bool has_renditions) {
    const asset_use *use = context;
    sc_asset_tracker *tracker = use->tracker;
    tracker->newest_tick = SC_MAX(tracker->newest_tick, use->tick);
    if (!tracker->hooks->asset) return;
    tracked_asset *entry = find(tracker, id);
    if (!entry) {
        if (HASH_COUNT(tracker->table) >= MAX_ASSETS) return;
        entry = SC_NEW(tracked_asset);
        *entry = (tracked_asset){.id = id, .state = SC_ASSET_COMING, .tick = use->tick};
        HASH_ADD(hh, tracker->table, id, sizeof id, entry);
        SC_PUSH(tracker->missing, entry);
    }
    if (!has_renditions && !entry->whole && entry->state == SC_ASSET_HELD) {
        entry->state = SC_ASSET_COMING;
        entry->tick = use->tick;
        SC_PUSH(tracker->missing, entry);
    }
    entry->whole |= !has_renditions;
    entry->used_us = use->now_us;
    entry->preload = SC_MAX(entry->preload, use->preload);
}

void sc_asset_tracker_add_frame(sc_asset_tracker *tracker, sc_bytes frame, uint64_t tick, int64_t now_us) {
    sc_frame_each_asset(frame, note_use, &(asset_use){tracker, tick, 0, now_us});
}

void sc_asset_tracker_preload(sc_asset_tracker *tracker, const sc_asset_id *ids, size_t count, uint64_t tick,
                              int64_t now_us) {
    asset_use use = {tracker, tick, ++tracker->preloads, now_us};
    for (size_t i = 0; i < count; i++) note_use(&use, ids[i], false);
}

void sc_asset_tracker_restart(sc_asset_tracker *tracker) {
    tracker->newest_tick = 0;
    tracker->preloads++;
    for (size_t i = 0; i < tracker->missing.count; i++) tracker->missing.items[i]->tick = 0;
}

bool sc_asset_tracker_poll(sc_asset_tracker *tracker) {
    const sc_session_hooks *hooks = tracker->hooks;
    bool changed = false;
    size_t kept = 0;
    tracker->failed = 0;
    for (size_t i = 0; i < tracker->missing.count; i++) {
        tracked_asset *entry = tracker->missing.items[i];
        assert(entry->state != SC_ASSET_HELD);
        sc_asset_state state =
            (hooks->scaled_asset && !entry->whole ? hooks->scaled_asset : hooks->asset)(hooks->context, entry->id);
        changed |= state != entry->state;
        entry->state = state;
        tracker->failed += state == SC_ASSET_FAILED;
        if (state != SC_ASSET_HELD) tracker->missing.items[kept++] = entry;
    }
    tracker->missing.count = kept;
    return changed;
}

static bool unused(const sc_asset_tracker *tracker, const tracked_asset *entry, int64_t now_us) {
    if (entry->preload && entry->preload == tracker->preloads) return false;
    return now_us - entry->used_us > SC_ASSET_KEEP_US;
}

void sc_asset_tracker_sweep(sc_asset_tracker *tracker, sc_mirror *const *mirrors, size_t count, int64_t now_us) {
    if (!tracker->table || now_us < tracker->next_sweep_us) return;
    tracker->next_sweep_us = now_us + SC_ASSET_SWEEP_US;
    for (size_t i = 0; i < count; i++)
        if (mirrors[i]) sc_mirror_each_asset(mirrors[i], note_use, &(asset_use){tracker, 0, 0, now_us});
    size_t kept = 0;
    for (size_t i = 0; i < tracker->missing.count; i++)
        if (!unused(tracker, tracker->missing.items[i], now_us))
            tracker->missing.items[kept++] = tracker->missing.items[i];
    tracker->missing.count = kept;
    tracked_asset *entry, *next;
    HASH_ITER(hh, tracker->table, entry, next) {
        if (!unused(tracker, entry, now_us)) continue;
        if (tracker->hooks->asset_unused) tracker->hooks->asset_unused(tracker->hooks->context, entry->id);
        HASH_DEL(tracker->table, entry);
        free(entry);
    }
}

typedef struct {
    const sc_asset_tracker *tracker;
    bool settled;
} settled_check;

static void check_asset(void *context, sc_asset_id id, bool has_renditions) {
    (void)has_renditions;
    settled_check *check = context;
    const tracked_asset *entry = check->settled ? find(check->tracker, id) : NULL;
    if (entry && entry->state == SC_ASSET_COMING) check->settled = false;
}

bool sc_asset_tracker_settled(const sc_asset_tracker *tracker, const sc_mirror *mirror) {
    settled_check check = {tracker, true};
    if (tracker->missing.count > tracker->failed) sc_mirror_each_asset(mirror, check_asset, &check);
    return check.settled;
}

uint64_t sc_asset_tracker_first_missing(const sc_asset_tracker *tracker) {
    uint64_t first = UINT64_MAX;
    for (size_t i = 0; i < tracker->missing.count; i++) first = SC_MIN(first, tracker->missing.items[i]->tick);
    return first;
}
