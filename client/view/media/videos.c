#include "client/view/media/videos.h"

#include "client/view/media/player.h"
#include "shared/log.h"

enum {
    PREPARED_PRELOADS = 4, /* The last videos of the preload list wait on their first frames. */
    MAX_PLAYERS = SC_MAX_PLAYING_VIDEOS + PREPARED_PRELOADS + 2,
    IDLE_US = 2000000, /* A player that is not used for this long is closed. */
};
/* A change of position by more than this many seconds is a seek, for which a second player is prepared. */
#define SEEK_SECONDS 0.2

typedef struct {
    sc_video_player *player;
    sc_media media; /* The player last showed this media, or was prepared for it. */
    double position;
    bool painted;     /* The last paint used the player. */
    bool was_painted; /* The paint before it did. */
    bool reserved;    /* The last advance prepared the player for a cue or a seek. */
    bool reported;
    int64_t used_us;
    uint64_t uploaded; /* This is the serial of the frame in the texture. */
    sc_video_texture texture;
} pooled_video;

struct sc_video_pool {
    sc_video_pool_desc desc;
    pooled_video videos[MAX_PLAYERS]; /* An entry without a player is free. */
    sc_media_scene scene;             /* Only the clock of this copy is used. */
    int64_t now_us;
    size_t painted_count;
    bool exact, started, warned;
};

#define EACH_VIDEO(video, pool)                                                                                        \
    for (pooled_video * (video) = (pool)->videos; (video) < (pool)->videos + MAX_PLAYERS; (video)++)                   \
        if ((video)->player)

sc_video_pool *sc_video_pool_create(const sc_video_pool_desc *desc) {
    sc_video_pool *pool = SC_NEW(sc_video_pool);
    pool->desc = *desc;
    return pool;
}

static void close_video(sc_video_pool *pool, pooled_video *video) {
    sc_video_player_destroy(video->player);
    sc_video_texture_finish(&video->texture, pool->desc.device);
    *video = (pooled_video){0};
}

void sc_video_pool_destroy(sc_video_pool *pool) {
    if (!pool) return;
    EACH_VIDEO(video, pool) close_video(pool, video);
    free(pool);
}

void sc_video_pool_forget_textures(sc_video_pool *pool) {
    EACH_VIDEO(video, pool) {
        sc_video_texture_finish(&video->texture, pool->desc.device);
        video->uploaded = 0;
    }
}

static bool plays(const pooled_video *video, const sc_media_file *file) {
    return sc_asset_id_equal(video->media.file.asset, file->asset);
}

void sc_video_pool_close_file(sc_video_pool *pool, sc_asset_id asset) {
    EACH_VIDEO(video, pool) {
        if (sc_asset_id_equal(video->media.file.asset, asset)) close_video(pool, video);
    }
}

static double position_now(const sc_video_pool *pool, const sc_media *media) {
    return sc_media_position(media, pool->scene.time * pool->scene.hz, pool->scene.hz);
}

/* When the pool is full, the player that has been unused for longest makes room. */
static pooled_video *open_video(sc_video_pool *pool, const sc_media *media, double position, bool urgent) {
    pooled_video *video = NULL;
    for (pooled_video *each = pool->videos; each < pool->videos + MAX_PLAYERS; each++) {
        bool needed = each->painted || each->was_painted || (each->reserved && !urgent);
        if (!needed && (!video || each->used_us < video->used_us)) video = each;
    }
    int descriptor = video ? pool->desc.open(pool->desc.context, media->file.asset) : -1;
    if (descriptor < 0) return NULL;
    close_video(pool, video);
    sc_video_player_desc desc = {media->file, descriptor, pool->desc.device->create_yuv_texture != NULL,
                                 pool->desc.wake, pool->desc.context};
    *video = (pooled_video){.player = sc_video_player_create(&desc, position), .media = *media};
    return video;
}

static sc_shown_frame show(sc_video_pool *pool, pooled_video *video, double position) {
    video->position = position;
    video->used_us = pool->now_us;
    return sc_video_player_show(video->player, position);
}

/* ---- Painting. */

/* A player that has the frame is best. Next is one that was showing the file, whose last frame can stay up while it
 * seeks. One that is reserved for something else is taken only if it is already there. */
static pooled_video *choose_video(sc_video_pool *pool, const sc_media *media, double position) {
    pooled_video *best = NULL;
    double least_cost = INFINITY;
    EACH_VIDEO(video, pool) {
        if (!plays(video, &media->file)) continue;
        if (video->painted && video->position == position) return video;
        double distance = fabs(sc_video_player_distance(video->player, position));
        bool has_frame = sc_video_player_has(video->player, position);
        if (video->painted || (video->reserved && !has_frame && distance > SEEK_SECONDS)) continue;
        double cost =
            distance + (has_frame ? 0 : 2 * SC_MAX_MEDIA_SECONDS) + (video->was_painted ? 0 : SC_MAX_MEDIA_SECONDS);
        if (cost < least_cost) best = video, least_cost = cost;
    }
    return best;
}

void sc_video_pool_begin_paint(sc_video_pool *pool) {
    EACH_VIDEO(video, pool) {
        video->was_painted = video->painted;
        video->painted = false;
    }
    pool->painted_count = 0;
    pool->exact = true;
    pool->started = false;
}

static bool has_room_to_paint(sc_video_pool *pool) {
    if (pool->painted_count < SC_MAX_PLAYING_VIDEOS) return true;
    if (!pool->warned)
        sc_log_warning("more than %d videos are on this screen, so the rest show their posters", SC_MAX_PLAYING_VIDEOS);
    pool->warned = true;
    return false;
}

const sc_video_texture *sc_video_pool_frame(sc_video_pool *pool, const sc_media *media) {
    if (!media->file.has_video || !pool->scene.hz) return NULL;
    double position = position_now(pool, media);
    pooled_video *video = choose_video(pool, media, position);
    if (!video || !video->painted) {
        if (!has_room_to_paint(pool) || (!video && !(video = open_video(pool, media, position, true)))) return NULL;
        pool->painted_count++;
        pool->started |= !video->was_painted || video->media.take != media->take || video->media.rate != media->rate;
        video->painted = true;
        video->reserved = false;
        video->media = *media;
        sc_shown_frame shown = show(pool, video, position);
        pool->exact &= shown.exact;
        if (shown.serial != video->uploaded)
            sc_video_texture_write(&video->texture, pool->desc.device, &shown.frame->picture, shown.frame->turns);
        video->uploaded = shown.serial;
    }
    return video->uploaded ? &video->texture : NULL;
}

bool sc_video_pool_painted_exactly(const sc_video_pool *pool) { return pool->exact; }

bool sc_video_pool_has_started(const sc_video_pool *pool) { return pool->started; }

/* ---- Advancing. */

static void prepare(sc_video_pool *pool, const sc_media *media) {
    pooled_video *spare = NULL;
    EACH_VIDEO(video, pool) {
        if (!plays(video, &media->file) || video->painted || video->reserved) continue;
        if (!spare || video->position == media->position) spare = video;
    }
    if (!spare && !(spare = open_video(pool, media, media->position, false))) return;
    spare->reserved = true;
    show(pool, spare, media->position);
}

/* Only a file that is on this display has its seeks prepared, one at a time, since a tween seeks on every tick. */
static bool is_coming_seek(const sc_video_pool *pool, const sc_media *media) {
    bool shown = false;
    for (const pooled_video *video = pool->videos; video < pool->videos + MAX_PLAYERS; video++) {
        if (!video->player || !plays(video, &media->file)) continue;
        double then = sc_media_position(&video->media, (double)media->tick, pool->scene.hz);
        if (video->reserved || (video->painted && fabs(then - media->position) < SEEK_SECONDS)) return false;
        shown |= video->painted;
    }
    return shown;
}

static void prepare_coming(sc_video_pool *pool, const sc_media_scene *scene) {
    for (size_t i = 0; i < scene->count; i++) {
        const sc_listed_media *item = &scene->items[i];
        if (item->role == SC_MEDIA_UPCOMING && is_coming_seek(pool, &item->media)) prepare(pool, &item->media);
    }
    for (size_t i = scene->count, prepared = 0; i-- > 0 && prepared < PREPARED_PRELOADS;) {
        const sc_listed_media *item = &scene->items[i];
        if (item->role != SC_MEDIA_PRELOADED || !item->media.file.has_video) continue;
        bool in_use = false;
        EACH_VIDEO(video, pool) in_use |= plays(video, &item->media.file) && (video->painted || video->reserved);
        if (!in_use) prepare(pool, &item->media);
        prepared++;
    }
}

double sc_video_pool_advance(sc_video_pool *pool, const sc_media_scene *scene, bool hidden, int64_t now_us) {
    if (scene->timed) pool->scene = *scene;
    pool->now_us = now_us;
    double wait = INFINITY;
    EACH_VIDEO(video, pool) {
        video->reserved = false;
        const char *fault = video->reported ? NULL : sc_video_player_fault(video->player);
        if (fault) pool->desc.fault(pool->desc.context, &video->media.file, fault);
        video->reported |= fault != NULL;
        if (hidden) video->painted = false;
        if (!video->painted) continue;
        sc_shown_frame shown = show(pool, video, position_now(pool, &video->media));
        bool moves = scene->timed && video->media.rate > 0 && video->position < video->media.file.duration;
        if (shown.serial != video->uploaded) wait = 0;
        if (moves) wait = fmin(wait, shown.remaining / video->media.rate);
    }
    if (!hidden) prepare_coming(pool, scene);
    EACH_VIDEO(video, pool) {
        if (!video->painted && now_us - video->used_us > IDLE_US) close_video(pool, video);
    }
    return wait;
}
