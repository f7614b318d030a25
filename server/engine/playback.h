/* Playback keeps the position of each video and sound node, and tells viewers of it through the node's media resource.
 * Media plays in the scene's time: it follows the time scale, and waits while its node is paused or detached. */
#pragma once

#include "server/engine/field.h"

typedef struct sc_playbacks sc_playbacks;

/* A content source builds a resource for a node's `file`, whose attachment starts with this. For a video the resource
 * is the poster, and becomes the node's content. For a sound it is only kept here. */
typedef struct {
    sc_media_file file;
} sc_media_origin;

sc_playbacks *sc_playbacks_create(sc_engine *engine);
void sc_playbacks_destroy(sc_playbacks *playbacks);
/* Reports the nodes that have ended, and updates the resources of those that have changed. It ends the engine's
 * step. */
void sc_playbacks_step(sc_playbacks *playbacks);

/* `ended` is called when a node that does not loop reaches its end. It may do anything but destroy the engine. */
void sc_playbacks_on_ended(sc_playbacks *playbacks, void (*ended)(void *context, sc_node_id node), void *context);

static inline bool sc_kind_plays_media(sc_kind kind) { return SC_MEDIA_KINDS >> kind & 1; }

/* These are the keys of the custom fields, which all use the same operations. */
enum { SC_PLAYBACK_LOOP, SC_PLAYBACK_RATE, SC_PLAYBACK_POSITION, SC_PLAYBACK_DURATION, SC_PLAYBACK_VOLUME };
extern const sc_field_ops sc_playback_ops;

/* These two take the place of sc_node_set_content and the content source's `get` for a video or a sound. */
void sc_playback_apply_content(const sc_patch *patch, sc_node *node);
sc_value sc_playback_get_content(const sc_engine *engine, const sc_node *node, sc_content_key key);

/* Checks that a file has a sound, and has viewers fetch it ahead of its cues. */
bool sc_playback_prepare_cue(const sc_engine *engine, const char *path, sc_error *err);
/* Plays a sound once, for the clients that watch the stage on this tick. A file that cannot be loaded is ignored. */
void sc_playback_cue(sc_engine *engine, sc_stage *stage, const char *path, double volume);
