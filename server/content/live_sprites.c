#include "server/content/live_sprites.h"

#include <math.h>

#include "shared/log.h"

/* An SVG is drawn for its box only once the box has kept its size for this long, so that a tween draws it once. */
#define SETTLE_SECONDS 0.25
/* A raster that was drawn for a box is kept while the box stays between these multiples of that size. */
#define MOST_GROWTH 1.2
#define MOST_SHRINKAGE 0.33
/* Only viewers of release 1.0 depend on this raster. The others fetch larger renditions of it when they need to. */
enum { MAX_RASTER_SIDE = 4096, MAX_RASTER_PIXELS = 3840 * 2160 };
enum { MAX_JOBS = 64, MAX_RASTERISED_FRAMES = 256 };

typedef struct raster_job raster_job;

typedef struct sc_live_sprite {
    UT_hash_handle hh;
    sc_node_id id;
    sc_resource *content; /* This is the content that the node had when last seen. It holds a reference. */

    uint32_t frame, laps;
    double elapsed_s; /* The frame has shown for this long. */

    sc_point box, drawn_for; /* `drawn_for` is the box that the rasters were last asked for, or zero. */
    double steady_s;         /* The box has kept its size for this long. */
    raster_job *job;
} live_sprite;

struct raster_job {
    sc_load_job job;
    sc_image_store *store;
    sc_live_sprites *live; /* This is NULL once the sprite no longer wants the result. */
    sc_resource *content;  /* This reference keeps the SVGs. */
    sc_point box;
    sc_image **rasters; /* There is one for each of the sprite's files. */
    bool done, failed;
};

static void set_field(sc_engine *engine, sc_node *node, const char *name, sc_value value) {
    sc_node_configure(engine, node, &(sc_setting){sc_field_find(SC_KIND_SPRITE, name, NULL), value}, 1, NULL);
}

/* ---- Drawing SVGs for their boxes */

static void free_job(raster_job *job) {
    for (size_t i = 0; i < sc_sprite_sources_of(job->content)->files.count; i++) sc_image_release(job->rasters[i]);
    free(job->rasters);
    sc_resource_release(job->content);
    free(job);
}

static void draw_rasters(sc_load_job *base) {
    raster_job *job = (raster_job *)base;
    const sc_sprite_sources *sources = sc_sprite_sources_of(job->content);
    for (size_t i = 0; i < sources->files.count && !job->failed; i++) {
        const sc_image *svg = sources->files.items[i]->images.items[0];
        if (!sc_image_is_svg(svg)) continue;
        double across = job->box.x / svg->width, down = job->box.y / svg->height;
        double scale = job->content->frame_list.fit == SC_FIT_CONTAIN ? fmin(across, down) : fmax(across, down);
        scale = fmin(scale, fmin(MAX_RASTER_SIDE / fmax(svg->width, svg->height),
                                 sqrt(MAX_RASTER_PIXELS / (svg->width * svg->height))));
        uint32_t width = (uint32_t)fmax(round(svg->width * scale), 1);
        uint32_t height = (uint32_t)fmax(round(svg->height * scale), 1);
        if (width == svg->frames[0].width && height == svg->frames[0].height) continue;
        sc_error err;
        job->rasters[i] = sc_image_store_rasterise(job->store, svg, width, height, &base->cancelled, &err);
        job->failed = !job->rasters[i];
        if (job->failed && !base->cancelled)
            sc_log_warning("cannot draw '%s' at %u x %u pixels: %s", sources->files.items[i]->path, width, height,
                           err.message);
    }
}

static void finish_job(sc_load_job *base) {
    raster_job *job = (raster_job *)base;
    job->done = true;
    if (!job->live) free_job(job);
}

static void drop_job(sc_live_sprites *live, live_sprite *sprite) {
    raster_job *job = sprite->job;
    if (!job) return;
    sprite->job = NULL;
    live->job_count--;
    job->live = NULL;
    job->job.cancelled = true;
    if (job->done) free_job(job);
}

static void start_job(sc_live_sprites *live, live_sprite *sprite, bool blocking) {
    size_t count = sc_sprite_sources_of(sprite->content)->files.count;
    raster_job *job = sprite->job = SC_NEW(raster_job);
    *job = (raster_job){
        {draw_rasters, .finish = finish_job}, live->files->store, live,
        sc_resource_retain(sprite->content),  sprite->box,        .rasters = sc_alloc(count, sizeof(sc_image *))};
    sprite->drawn_for = sprite->box;
    live->job_count++;
    if (blocking) {
        draw_rasters(&job->job);
        job->done = true;
    } else {
        sc_loader_submit(live->loader, &job->job);
    }
}

static void use_rasters(sc_live_sprites *live, live_sprite *sprite, const sc_node *node) {
    if (!sprite->job->failed) {
        sc_resource *content = sc_sprite_with_rasters(live->files, live->key, sprite->content, sprite->job->rasters);
        sc_node_set_content(node, content);
        sc_resource_release(sprite->content);
        sprite->content = content;
    }
    drop_job(live, sprite);
}

static bool outgrows(double side, double drawn_for) {
    return side > drawn_for * MOST_GROWTH || side < drawn_for * MOST_SHRINKAGE;
}

static void follow_box(sc_live_sprites *live, live_sprite *sprite, const sc_node *node, double dt, bool blocking) {
    sc_point box = {sc_node_get(node, SC_WIDTH), sc_node_get(node, SC_HEIGHT)};
    sprite->steady_s = box.x == sprite->box.x && box.y == sprite->box.y ? sprite->steady_s + dt : 0;
    sprite->box = box;
    bool has_own_box = node->flags & (SC_NODE_OWN_WIDTH | SC_NODE_OWN_HEIGHT) && box.x > 0 && box.y > 0;
    bool is_due =
        sprite->drawn_for.x == 0 || (sprite->steady_s >= SETTLE_SECONDS &&
                                     (outgrows(box.x, sprite->drawn_for.x) || outgrows(box.y, sprite->drawn_for.y)));
    if (has_own_box && is_due && !sprite->job && live->job_count < MAX_JOBS &&
        sc_sprite_sources_of(sprite->content)->files.count <= MAX_RASTERISED_FRAMES)
        start_job(live, sprite, blocking);
    if (sprite->job && sprite->job->done) use_rasters(live, sprite, node);
}

/* ---- Playing animated files */

/* Returns false when the animation has played as many times as its file asks. */
static bool advance(live_sprite *sprite, const sc_image *animation, double dt) {
    /* A step of the time scale can be longer than any animation, and then only this many frames are passed. */
    enum { MOST_FRAMES_IN_A_TICK = 4096 };
    sprite->elapsed_s += dt;
    for (int passed = 0; passed < MOST_FRAMES_IN_A_TICK; passed++) {
        double duration_s = animation->frames[sprite->frame].duration_ms / 1000.0;
        if (sprite->elapsed_s < duration_s - 1e-9) return true;
        bool ends_lap = sprite->frame + 1 == animation->frame_count;
        if (ends_lap && animation->loops && ++sprite->laps >= animation->loops) return false;
        sprite->elapsed_s -= duration_s;
        sprite->frame = ends_lap ? 0 : sprite->frame + 1;
    }
    sprite->elapsed_s = 0;
    return true;
}

static void play(live_sprite *sprite, sc_engine *engine, sc_node *node, const sc_image *animation) {
    if (node->flags & SC_NODE_PAUSED || !sc_node_staged(engine, node)) return;
    uint32_t shown = sc_node_table_of(node)->slots[node->slot].frame % animation->frame_count;
    bool restarts = animation->loops && sprite->laps >= animation->loops;
    if (restarts) sprite->laps = 0;
    if (shown != sprite->frame || restarts) { /* The script has set the frame, or set `playing` after the end. */
        sprite->frame = shown != sprite->frame ? shown : 0;
        sprite->elapsed_s = 0;
    }
    bool goes_on = advance(sprite, animation, engine->dt);
    if (sprite->frame != shown) sc_node_set_frame(node, (uint16_t)sprite->frame);
    if (!goes_on) set_field(engine, node, "playing", sc_value_bool(false));
}

/* ---- The list */

static void forget(sc_live_sprites *live, live_sprite *sprite) {
    HASH_DEL(live->sprites, sprite); /* NOLINT(clang-analyzer-unix.Malloc): it misreads uthash */
    drop_job(live, sprite);
    sc_resource_release(sprite->content);
    free(sprite);
}

void sc_live_sprites_finish(sc_live_sprites *live) {
    while (live->sprites) forget(live, live->sprites);
}

static bool is_live(const sc_resource *content) {
    const sc_sprite_sources *sources = content ? sc_sprite_sources_of(content) : NULL;
    return sources && (sources->animation || sources->has_svg || sources->has_mirrored);
}

void sc_live_sprites_notice(sc_live_sprites *live, sc_node_id id, const sc_node *node) {
    sc_resource *content = (sc_resource *)sc_node_table_content(sc_node_table_of(node), node->slot);
    live_sprite *sprite;
    HASH_FIND(hh, live->sprites, &id, sizeof id, sprite);
    if (sprite && sprite->content == content) return;
    if (!sprite) {
        if (!is_live(content)) return;
        sprite = SC_NEW(live_sprite);
        sprite->id = id;
        HASH_ADD(hh, live->sprites, id, sizeof id, sprite);
    }
    const sc_image *played = sprite->content ? sc_sprite_sources_of(sprite->content)->animation : NULL;
    if (played && (!content || played != sc_sprite_sources_of(content)->animation)) {
        /* The frame number belonged to the last animation, unless the script has just set another. */
        if (sc_node_table_of(node)->slots[node->slot].frame == sprite->frame) sc_node_set_frame(node, 0);
        sprite->frame = sprite->laps = 0;
        sprite->elapsed_s = 0;
    }
    drop_job(live, sprite);
    sprite->drawn_for = (sc_point){0, 0};
    sc_resource_release(sprite->content);
    sprite->content = sc_resource_retain(content);
}

void sc_live_sprites_step(sc_live_sprites *live, sc_engine *engine, bool blocking) {
    live_sprite *sprite, *next;
    HASH_ITER(hh, live->sprites, sprite, next) {
        sc_node *node = sc_engine_node(engine, sprite->id);
        if (node) sc_live_sprites_notice(live, sprite->id, node);
        if (!node || !is_live(sprite->content)) {
            forget(live, sprite);
            continue;
        }
        const sc_sprite_sources *sources = sc_sprite_sources_of(sprite->content);
        if (sources->has_mirrored && sc_node_table_flag(sc_node_table_of(node), node->slot, SC_FLIP_X))
            sc_sprite_advise_on_flip(sources);
        if (sources->has_svg)
            follow_box(live, sprite, node, 1.0 / engine->hz, blocking);
        else if (sources->animation && sources->playing && !blocking)
            play(sprite, engine, node, sources->animation);
    }
}

static bool shows_replaced_file(const sc_resource *content) {
    const sc_sprite_sources *sources = sc_sprite_sources_of(content);
    for (size_t i = 0; i < sources->files.count; i++)
        if (sources->files.items[i]->replaced) return true;
    return false;
}

void sc_live_sprites_replace(sc_engine *engine) {
    for (size_t i = 0; i < engine->nodes.count; i++) {
        sc_node *node = &engine->nodes.items[i];
        if (!node->stage || sc_node_kind(node) != SC_KIND_SPRITE) continue;
        const sc_resource *content = sc_node_table_content(sc_node_table_of(node), node->slot);
        /* Setting any field builds the frame list again, from the files that are now at its paths. */
        if (content && shows_replaced_file(content))
            set_field(engine, node, "fit", sc_sprite_get(content, SC_CONTENT_FIT));
    }
}
