/* The video pool shares a few players among the videos on the display. A player is not tied to a node: each paint takes
 * the one that is nearest to the position it needs. So nodes that play one file in step share a decoder, and a player
 * that was prepared for a seek or a cue takes over on the very frame. */
#pragma once

#include "client/core/media_list.h"
#include "client/view/draw/video.h"

typedef struct sc_video_pool sc_video_pool;

typedef struct {
    sc_device *device;
    int (*open)(void *context, sc_asset_id asset); /* This returns a new descriptor of a file that is held, or -1. */
    void (*fault)(void *context, const sc_media_file *file, const char *message);
    void (*wake)(void *context); /* Any thread may call this hook when there is reason to advance. */
    void *context;
} sc_video_pool_desc;

sc_video_pool *sc_video_pool_create(const sc_video_pool_desc *desc);
/* Accepts NULL. */
void sc_video_pool_destroy(sc_video_pool *pool);

/* Moves the videos of the last paint to the scene's time, and prepares those that are about to start. Returns how many
 * seconds remain until a paint would show another frame: 0 if it would now, or infinity. */
double sc_video_pool_advance(sc_video_pool *pool, const sc_media_scene *scene, bool hidden, int64_t now_us);
/* Call this before each paint. */
void sc_video_pool_begin_paint(sc_video_pool *pool);
/* This serves sc_image_source's `video_frame`. */
const sc_video_texture *sc_video_pool_frame(sc_video_pool *pool, const sc_media *media);
/* Returns whether the last paint had the right frame of every video whose file was held. */
bool sc_video_pool_painted_exactly(const sc_video_pool *pool);
/* Returns whether the last paint showed a video, or a state of one, that the paint before it did not. */
bool sc_video_pool_has_started(const sc_video_pool *pool);
/* Closes the players of a file. The next paint opens it again. */
void sc_video_pool_close_file(sc_video_pool *pool, sc_asset_id asset);
/* Makes every frame be uploaded again, after the device has lost its textures. */
void sc_video_pool_forget_textures(sc_video_pool *pool);
