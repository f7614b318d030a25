#include "client/core/needs.h"
#include "shared/table.h"

#include <uthash.h>

enum {
    SWEEP_US = 2000000,
    /* Long enough for a frame to wait its turn, and for an image that comes and goes to be decoded only once. */
    KEEP_US = 10000000,
    MAX_ASSETS = 262144,
};

typedef struct sc_need {
    sc_asset_id id;
    sc_asset_state state;
    uint64_t tick, preload;
    int64_t named_us;
    UT_hash_handle hh;
} need;

typedef struct {
    sc_needs *needs;
    uint64_t tick, preload;
    int64_t now_us;
} naming;

static need *find(const sc_needs *needs, sc_asset_id id) {
    need *entry;
    HASH_FIND(hh, needs->table, &id, sizeof id, entry);
    return entry;
}

void sc_needs_finish(sc_needs *needs) {
    SC_TABLE_FREE(needs->table);
    free(needs->missing.items);
}

static void name_asset(void *context, sc_asset_id id) {
    const naming *how = context;
    sc_needs *needs = how->needs;
    needs->newest_tick = SC_MAX(needs->newest_tick, how->tick);
    if (!needs->hooks->asset) return;
    need *entry = find(needs, id);
    if (!entry) {
        if (HASH_COUNT(needs->table) >= MAX_ASSETS) return;
        entry = SC_NEW(need);
        *entry = (need){.id = id, .state = SC_ASSET_COMING, .tick = how->tick};
        HASH_ADD(hh, needs->table, id, sizeof id, entry);
        SC_PUSH(needs->missing, entry);
    }
    entry->named_us = how->now_us;
    entry->preload = SC_MAX(entry->preload, how->preload);
}

void sc_needs_add_frame(sc_needs *needs, sc_bytes frame, uint64_t tick, int64_t now_us) {
    sc_frame_each_asset(frame, name_asset, &(naming){needs, tick, 0, now_us});
}

void sc_needs_preload(sc_needs *needs, const sc_asset_id *ids, size_t count, uint64_t tick, int64_t now_us) {
    naming how = {needs, tick, ++needs->preloads, now_us};
    for (size_t i = 0; i < count; i++) name_asset(&how, ids[i]);
}

void sc_needs_restart(sc_needs *needs) {
    needs->newest_tick = 0;
    needs->preloads++;
    for (size_t i = 0; i < needs->missing.count; i++) needs->missing.items[i]->tick = 0;
}

bool sc_needs_poll(sc_needs *needs) {
    bool changed = false;
    size_t kept = 0;
    needs->failed = 0;
    for (size_t i = 0; i < needs->missing.count; i++) {
        need *entry = needs->missing.items[i];
        sc_asset_state state = needs->hooks->asset(needs->hooks->context, entry->id);
        changed |= state != entry->state;
        entry->state = state;
        needs->failed += state == SC_ASSET_FAILED;
        if (state != SC_ASSET_HELD) needs->missing.items[kept++] = entry;
    }
    needs->missing.count = kept;
    return changed;
}

static bool unused(const sc_needs *needs, const need *entry, int64_t now_us) {
    if (entry->preload && entry->preload == needs->preloads) return false;
    return now_us - entry->named_us > KEEP_US;
}

void sc_needs_sweep(sc_needs *needs, sc_mirror *const *mirrors, size_t count, int64_t now_us) {
    if (!needs->table || now_us < needs->next_sweep_us) return;
    needs->next_sweep_us = now_us + SWEEP_US;
    for (size_t i = 0; i < count; i++)
        if (mirrors[i]) sc_mirror_each_asset(mirrors[i], name_asset, &(naming){needs, 0, 0, now_us});
    size_t kept = 0;
    for (size_t i = 0; i < needs->missing.count; i++)
        if (!unused(needs, needs->missing.items[i], now_us)) needs->missing.items[kept++] = needs->missing.items[i];
    needs->missing.count = kept;
    need *entry, *next;
    HASH_ITER(hh, needs->table, entry, next) {
        if (!unused(needs, entry, now_us)) continue;
        if (needs->hooks->asset_unused) needs->hooks->asset_unused(needs->hooks->context, entry->id);
        HASH_DEL(needs->table, entry);
        free(entry);
    }
}

typedef struct {
    const sc_needs *needs;
    bool settled;
} inquiry;

static void inquire(void *context, sc_asset_id id) {
    inquiry *question = context;
    const need *entry = question->settled ? find(question->needs, id) : NULL;
    if (entry && entry->state == SC_ASSET_COMING) question->settled = false;
}

bool sc_needs_settled(const sc_needs *needs, const sc_mirror *mirror) {
    inquiry question = {needs, true};
    if (needs->missing.count > needs->failed) sc_mirror_each_asset(mirror, inquire, &question);
    return question.settled;
}

uint64_t sc_needs_first_missing(const sc_needs *needs) {
    uint64_t first = UINT64_MAX;
    for (size_t i = 0; i < needs->missing.count; i++) first = SC_MIN(first, needs->missing.items[i]->tick);
    return first;
}
