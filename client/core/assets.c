#include "client/core/assets.h"

#include <math.h>
#include <uthash.h>
#include <utlist.h>

#include "client/core/asset_fetcher.h"
#include "shared/clock.h"
#include "shared/log.h"

enum { MAX_JOBS = 16, SPOOL_MEMORY_BYTES = 8 * 1024 * 1024 };
/* An image of unknown size is decoded as soon as it arrives if it is this small, which saves reading it twice. */
enum { SMALL_IMAGE_BYTES = 1024 * 1024 };
/* Planning may take this share of the drawing thread's time, however large the scene. */
enum { TIME_PER_PLANNING_TIME = 20 };
enum { NO_LEVEL = INT8_MAX };
/* A preloaded image comes after everything that a survey finds. */
#define PRELOAD_DISTANCE 1000.0

typedef struct held_file {
    int level;
    sc_spooled spooled; /* This is empty for a file in the disk cache. */
    struct held_file *next;
} held_file;

typedef struct held_asset {
    sc_fetch_job job; /* An asset has at most one job at a time. */
    bool busy, dropped;
    sc_asset_id id;
    UT_hash_handle hh;
    bool whole, has_renditions, undecodable;
    int64_t wanted_us;      /* The session first asked for the asset at this time. */
    uint64_t order;         /* Among equals, the asset that was asked for first goes first. */
    uint32_t width, height; /* The size is 0 until a survey or a fetch tells it. */
    held_file *files;
    unsigned failures;
    int64_t retry_us;

    void *decoded;
    int decoded_level;
    bool drawn; /* A painter has asked for the image since the last plan. */

    /* The last survey found these. */
    double distance;
    int level, coarsest;
    bool surveyed;   /* Some survey has found the asset, near or far. */
    int64_t near_us; /* A survey last found it near the screen at this time. */

    /* The last plan decided these. */
    int planned_level; /* The image is to be decoded at this level or a finer one, or not at all for NO_LEVEL. */
    sc_asset_state state;
} held_asset;

struct sc_assets {
    sc_net_client_hooks hooks;
    sc_asset_fetcher *fetcher;
    sc_spool *spool;
    held_asset *table;
    SC_ARRAY(held_asset *) dropped; /* These still have a job. */
    SC_ARRAY(held_asset *) ranked;
    uint64_t budget, last_order;
    size_t jobs;

    bool stale, moved; /* `stale` asks for a plan at once, and `moved` for one when the next is due. */
    bool all_fit; /* All the images are in use, decoded and without renditions, so it does not matter where they are. */
    int64_t now_us, next_plan_us, next_survey_us, next_retry_us;
};

static held_asset *find(const sc_assets *assets, sc_asset_id id) {
    held_asset *asset;
    HASH_FIND(hh, assets->table, &id, sizeof id, asset);
    return asset;
}

static void release_decoded(const sc_assets *assets, held_asset *asset) {
    if (asset->decoded) assets->hooks.release(asset->decoded);
    asset->decoded = NULL;
}

static uint64_t bytes_at(const held_asset *asset, int level) {
    return sc_decoded_bytes(asset->width, asset->height, level);
}

/* Returns the smallest file from which the image can be decoded at that level, or NULL. An image that is enlarged is
 * an SVG, and the server draws each of its levels better than halving would. */
static held_file *file_for(const held_asset *asset, int level) {
    held_file *best = NULL;
    for (held_file *file = asset->files; file; file = file->next)
        if ((file->level == level || (file->level >= 0 && file->level < level)) && (!best || file->level > best->level))
            best = file;
    return best;
}

/* ---- Jobs */

static void start_job(sc_assets *assets, held_asset *asset, int file_level, size_t max_bytes) {
    held_file *file;
    LL_SEARCH_SCALAR(asset->files, file, level, file_level);
    bool decodes_smaller = asset->planned_level != NO_LEVEL && asset->planned_level > file_level;
    asset->job = (sc_fetch_job){asset->id, file_level, file ? file->spooled : (sc_spooled){0},
                                decodes_smaller ? asset->planned_level - file_level : 0, .max_bytes = max_bytes};
    asset->busy = true;
    assets->jobs++;
    sc_asset_fetcher_submit(assets->fetcher, &asset->job, asset->distance == 0);
}

static void note_failure(sc_assets *assets, held_asset *asset) {
    asset->undecodable = asset->job.outcome == SC_FETCH_UNDECODABLE;
    asset->retry_us =
        assets->now_us + sc_backoff_us(SC_ASSET_FIRST_RETRY_US, SC_ASSET_LONGEST_RETRY_US, asset->failures);
    if ((++asset->failures != SC_ASSET_TRIES && !asset->undecodable) || asset->dropped) return;
    char name[SC_RENDITION_NAME_SIZE];
    sc_rendition_name(asset->id, asset->job.level, name);
    sc_log_warning("cannot show the image %s: %s", name, asset->job.err.message);
}

/* Keeps whatever a job has brought, even one that was cut short when the fetcher stopped. */
static void keep_results(sc_assets *assets, held_asset *asset) {
    const sc_fetch_job *job = &asset->job;
    asset->busy = false;
    assets->jobs--;
    if (job->outcome == SC_FETCH_FAILED) return;
    held_file *file;
    LL_SEARCH_SCALAR(asset->files, file, level, job->level);
    if (!file) {
        file = SC_NEW(held_file);
        LL_PREPEND(asset->files, file);
    }
    file->level = job->level;
    file->spooled = job->file;
    if (!job->level) asset->width = job->width, asset->height = job->height;
    if (!job->decoded) return;
    release_decoded(assets, asset);
    asset->decoded = job->decoded;
    asset->decoded_level = job->level + job->halvings;
}

static void free_asset(sc_assets *assets, held_asset *asset) {
    if (asset->busy) keep_results(assets, asset);
    release_decoded(assets, asset);
    for (held_file *file; (file = asset->files); free(file)) {
        asset->files = file->next;
        sc_spool_free(assets->spool, &file->spooled);
    }
    free(asset);
}

/* Returns whether an image that may show has been decoded. */
static bool collect_jobs(sc_assets *assets) {
    bool changed = false;
    for (sc_fetch_job *job = sc_asset_fetcher_collect(assets->fetcher), *next; job; job = next) {
        next = job->next;
        held_asset *asset = (held_asset *)job;
        keep_results(assets, asset);
        if (job->outcome == SC_FETCH_HELD)
            asset->failures = 0;
        else
            note_failure(assets, asset);
        changed |= job->decoded != NULL;
        assets->stale = true;
        if (!asset->dropped) continue;
        SC_DROP(assets->dropped, asset);
        free_asset(assets, asset);
    }
    return changed;
}

/* ---- Planning */

static void note_use(void *context, const sc_picture *picture, int level, double distance) {
    sc_assets *assets = context;
    held_asset *asset = find(assets, picture->asset);
    if (!asset) return;
    asset->has_renditions |= sc_picture_has_renditions(picture);
    asset->surveyed = true;
    /* A frame of a sheet can be cut only from the full image. */
    if (!sc_picture_has_renditions(picture) && asset->decoded_level) release_decoded(assets, asset);
    if (!(distance <= SC_SURVEY_SCREENS)) return;
    if (sc_picture_has_renditions(picture)) asset->width = picture->width, asset->height = picture->height;
    bool first = asset->level == NO_LEVEL;
    asset->coarsest = first ? picture->coarsest : SC_MIN(asset->coarsest, picture->coarsest);
    asset->level = SC_MIN(asset->level, level);
    asset->distance = fmin(asset->distance, distance);
    asset->near_us = assets->now_us;
}

static int nearest_first(const void *a, const void *b) {
    const held_asset *first = *(held_asset *const *)a, *second = *(held_asset *const *)b;
    if (first->distance != second->distance) return first->distance < second->distance ? -1 : 1;
    /* Of the images that nothing is near, those that were near most recently are kept longest. */
    if (first->near_us != second->near_us) return first->near_us > second->near_us ? -1 : 1;
    return (first->order > second->order) - (first->order < second->order);
}

static void rank(sc_assets *assets, const sc_surveyed_stage *stages, size_t count) {
    held_asset *asset;
    for (asset = assets->table; asset; asset = asset->hh.next) asset->level = NO_LEVEL, asset->distance = INFINITY;
    for (size_t i = 0; i < count; i++) sc_survey(stages[i], note_use, assets);
    assets->ranked.count = 0;
    for (asset = assets->table; asset; asset = asset->hh.next) {
        if (asset->level == NO_LEVEL && asset->whole) {
            asset->level = asset->coarsest = 0;
            asset->distance = asset->drawn ? 0 : PRELOAD_DISTANCE;
        }
        asset->drawn = false;
        SC_PUSH(assets->ranked, asset);
    }
    if (assets->ranked.count) qsort(assets->ranked.items, assets->ranked.count, sizeof asset, nearest_first);
}

static int coarsened(const held_asset *asset, int steps) { return SC_MIN(asset->level + steps, asset->coarsest); }

/* Returns by how many levels the images that show must be blurred to fit the budget. */
static int find_coarsening(const sc_assets *assets) {
    for (int steps = 0;; steps++) {
        uint64_t fixed = 0, flexible = 0;
        for (size_t i = 0; i < assets->ranked.count && assets->ranked.items[i]->distance == 0; i++) {
            const held_asset *asset = assets->ranked.items[i];
            int level = coarsened(asset, steps);
            *(level < asset->coarsest ? &flexible : &fixed) += bytes_at(asset, level);
        }
        /* If sheets alone fill the budget, blurring the photos beside them further would save little. */
        if (fixed + flexible <= assets->budget || flexible <= assets->budget / 8) return steps;
    }
}

/* Gives each image its level, nearest first, and returns the bytes that are left. What shows is always decoded. */
static uint64_t share_budget(sc_assets *assets) {
    int steps = find_coarsening(assets);
    uint64_t left = assets->budget;
    for (size_t i = 0; i < assets->ranked.count; i++) {
        held_asset *asset = assets->ranked.items[i];
        asset->planned_level = asset->level == NO_LEVEL ? NO_LEVEL : coarsened(asset, steps);
        if (asset->distance == PRELOAD_DISTANCE && asset->decoded) asset->planned_level = asset->decoded_level;
        if (asset->planned_level == NO_LEVEL) continue;
        uint64_t bytes = bytes_at(asset, asset->planned_level);
        if (bytes > left && asset->distance > 0)
            asset->planned_level = NO_LEVEL;
        else
            left -= SC_MIN(bytes, left);
    }
    return left;
}

/* What the plan leaves over keeps images that are sharper than they need be, or that nothing is near just now. Returns
 * whether the image must be decoded. */
static bool trim_decoded(const sc_assets *assets, held_asset *asset, uint64_t *left) {
    bool planned = asset->planned_level != NO_LEVEL;
    if (!asset->decoded) return planned;
    if (planned && asset->decoded_level >= asset->planned_level) return asset->decoded_level > asset->planned_level;
    uint64_t extra = bytes_at(asset, asset->decoded_level) - (planned ? bytes_at(asset, asset->planned_level) : 0);
    if (extra <= *left) {
        *left -= extra;
        return false;
    }
    if (asset->distance > 0) release_decoded(assets, asset); /* One that shows stays until its successor is there. */
    return planned;
}

static void request(sc_assets *assets, held_asset *asset, bool decodes, bool has_room) {
    bool shows = asset->distance == 0;
    if (asset->busy || assets->jobs >= (shows ? 2 * MAX_JOBS : MAX_JOBS)) return;
    if (asset->failures && assets->now_us < asset->retry_us) {
        assets->next_retry_us = SC_MIN(assets->next_retry_us, asset->retry_us);
        return;
    }
    const held_file *file = decodes ? file_for(asset, asset->planned_level) : NULL;
    int level = file ? file->level : !decodes || (asset->whole && asset->planned_level > 0) ? 0 : asset->planned_level;
    size_t max_bytes = !decodes ? 0 : asset->width || shows ? SIZE_MAX : has_room ? SMALL_IMAGE_BYTES : 0;
    start_job(assets, asset, level, max_bytes);
}

/* An image with renditions may be named by a frame that has yet to be played, so it waits a while to be surveyed. */
static bool awaits_survey(sc_assets *assets, const held_asset *asset) {
    int64_t until_us = asset->wanted_us + SC_SURVEY_WAIT_US;
    if (asset->whole || asset->surveyed || assets->now_us >= until_us) return false;
    assets->next_retry_us = SC_MIN(assets->next_retry_us, until_us);
    return true;
}

/* Returns whether the state of any asset has changed. */
static bool plan(sc_assets *assets, const sc_surveyed_stage *stages, size_t count) {
    rank(assets, stages, count);
    uint64_t left = share_budget(assets);
    bool has_room = left >= (uint64_t)MAX_JOBS * SMALL_IMAGE_BYTES, changed = false;
    assets->next_retry_us = SC_NEVER;
    assets->all_fit = true;
    for (size_t i = 0; i < assets->ranked.count; i++) {
        held_asset *asset = assets->ranked.items[i];
        bool decodes = trim_decoded(assets, asset, &left) && assets->hooks.decode;
        const held_file *full = file_for(asset, 0);
        bool pending = !asset->undecodable && (decodes || (asset->whole && !full));
        if (asset->busy && !decodes) asset->job.max_bytes = 0;
        if (pending) request(assets, asset, decodes, has_room);
        bool failed = asset->undecodable || (pending && asset->failures >= SC_ASSET_TRIES);
        bool coming = pending || awaits_survey(assets, asset);
        sc_asset_state state = failed ? SC_ASSET_FAILED : coming ? SC_ASSET_COMING : SC_ASSET_HELD;
        changed |= state != asset->state;
        asset->state = state;
        assets->all_fit &=
            asset->whole && asset->decoded && !asset->has_renditions && asset->distance < PRELOAD_DISTANCE;
    }
    return changed;
}

sc_assets_update_result sc_assets_update(sc_assets *assets, const sc_surveyed_stage *stages, size_t count, bool moved,
                                         int64_t now_us) {
    assets->now_us = now_us;
    bool changed = collect_jobs(assets), states_changed = false;
    assets->moved |= moved && !assets->all_fit;
    assets->stale |= now_us >= assets->next_retry_us || (assets->moved && now_us >= assets->next_survey_us);
    if (assets->stale && now_us >= assets->next_plan_us) {
        int64_t start_us = sc_clock_monotonic_us();
        states_changed = plan(assets, stages, count);
        assets->stale = assets->moved = false;
        assets->next_plan_us = now_us + (sc_clock_monotonic_us() - start_us) * TIME_PER_PLANNING_TIME;
        assets->next_survey_us = now_us + SC_SURVEY_PERIOD_US;
    }
    int64_t next_us = assets->stale   ? assets->next_plan_us
                      : assets->moved ? SC_MIN(assets->next_survey_us, assets->next_retry_us)
                                      : assets->next_retry_us;
    /* The session hears of the states that a plan has set only when it next advances. */
    if (states_changed) next_us = now_us;
    return (sc_assets_update_result){changed, next_us};
}

/* ---- The table */

sc_assets *sc_assets_create(const sc_url *url, const char *cache_folder, sc_net_client_hooks hooks, sc_error *err) {
    sc_assets *assets = SC_NEW(sc_assets);
    *assets = (sc_assets){hooks, .spool = sc_spool_create(NULL, SPOOL_MEMORY_BYTES), .budget = UINT64_MAX,
                          .all_fit = true, .next_retry_us = SC_NEVER};
    assets->fetcher = sc_asset_fetcher_create(url, cache_folder, assets->spool, hooks, err);
    if (assets->fetcher) return assets;
    sc_assets_destroy(assets);
    return NULL;
}

void sc_assets_destroy(sc_assets *assets) {
    if (!assets) return;
    sc_asset_fetcher_destroy(assets->fetcher);
    held_asset *asset = assets->table;
    HASH_CLEAR(hh, assets->table);
    for (; asset; asset = asset->hh.next) SC_PUSH(assets->dropped, asset);
    for (size_t i = 0; i < assets->dropped.count; i++) free_asset(assets, assets->dropped.items[i]);
    free(assets->dropped.items);
    free(assets->ranked.items);
    sc_spool_destroy(assets->spool);
    free(assets);
}

void sc_assets_set_address(sc_assets *assets, const char *address) {
    sc_asset_fetcher_set_address(assets->fetcher, address);
}

void sc_assets_set_budget(sc_assets *assets, uint64_t bytes) {
    assets->stale |= bytes < assets->budget;
    assets->budget = bytes;
}

sc_asset_state sc_assets_want(sc_assets *assets, sc_asset_id id, bool whole) {
    held_asset *asset = find(assets, id);
    if (asset && (asset->whole || !whole)) return asset->state;
    if (!asset) {
        asset = SC_NEW(held_asset);
        asset->id = id;
        asset->wanted_us = sc_clock_monotonic_us();
        asset->order = ++assets->last_order;
        HASH_ADD(hh, assets->table, id, sizeof id, asset);
    }
    asset->whole = whole;
    asset->has_renditions |= !whole;
    assets->stale = true;
    return asset->state = SC_ASSET_COMING;
}

void sc_assets_drop(sc_assets *assets, sc_asset_id id) {
    held_asset *asset = find(assets, id);
    if (!asset) return;
    HASH_DEL(assets->table, asset);
    assets->stale = true;
    asset->dropped = true;
    asset->job.cancelled = true;
    if (asset->busy)
        SC_PUSH(assets->dropped, asset);
    else
        free_asset(assets, asset);
}

void *sc_assets_find(sc_assets *assets, sc_asset_id id) {
    held_asset *asset = find(assets, id);
    if (!asset) return NULL;
    asset->drawn = true;
    bool unexpected = !asset->decoded && asset->distance > 0 && !asset->undecodable;
    if (unexpected && !assets->stale && assets->hooks.wake) assets->hooks.wake(assets->hooks.context);
    assets->stale |= unexpected;
    return asset->decoded;
}
