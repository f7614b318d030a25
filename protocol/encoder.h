/* An encoder turns one node table's changes into one stream of frames. Create it when a stage gets its first watcher
 * and destroy it when the last one goes, so that an unwatched stage costs nothing. The next encoder needs a new
 * stream id. In each tick, once the table has all its changes and before they are cleared, call sc_encoder_delta if
 * the table has changed or the encoder is not still. From then until the table next changes, a key frame and the
 * hash describe that tick. */
#pragma once

#include "protocol/node_table.h"
#include "shared/buffer.h"

typedef struct sc_encoder sc_encoder;

/* The stream starts from the table as the first delta, key frame or hash finds it, so this reads nothing yet. */
sc_encoder *sc_encoder_create(sc_node_table *table, uint32_t stream);
/* Accepts NULL. It does not touch the table, which may already be gone. */
void sc_encoder_destroy(sc_encoder *encoder);

/* Appends this tick's delta, and leaves the table's changes alone. It returns false if there is no delta, because
 * nothing changed or moves, or because the stream starts at this tick. */
bool sc_encoder_delta(sc_encoder *encoder, uint64_t tick, sc_buffer *out);
/* Prefetches what a delta will touch. Thousands of small stages do not stay in the cache from tick to tick, and each
 * would wait for one pointer after another. Call this for each depth in turn, with other work between the calls. */
enum { SC_ENCODER_FETCH_DEPTHS = 3 };
void sc_encoder_fetch(const sc_encoder *encoder, unsigned depth);
/* Returns whether the encoder can be skipped until the table changes. */
bool sc_encoder_still(const sc_encoder *encoder);
/* Returns whether a key frame is cheap yet. Reading a large table at once would delay the tick, so each delta reads
 * a slice, and those deltas are sent to nobody. A key frame or a hash reads whatever is left. */
bool sc_encoder_ready(const sc_encoder *encoder);
/* Appends a key frame. Deltas of later ticks follow it. */
void sc_encoder_key(sc_encoder *encoder, uint64_t tick, sc_buffer *out);
/* Returns what sc_mirror_hash gives after the frames so far, in time proportional to what moves. */
uint64_t sc_encoder_hash(sc_encoder *encoder, uint64_t tick);
/* Returns those of the features `among` that the stage uses or has used. It may pass over every node. */
sc_feature_set sc_encoder_features(const sc_encoder *encoder, sc_feature_set among);
/* Gives the last tick at which the stream began to use a new image. It returns false if the stream uses no image. */
bool sc_encoder_image_tick(const sc_encoder *encoder, uint64_t *tick);

/* ---- The same frames for scenecast.v1.json, one WebSocket message each. */

/* About this much text can be written in a third of a tick. */
enum { SC_MAX_JSON_FRAME_BYTES = 6 * 1024 * 1024 };

typedef enum {
    SC_JSON_NOTHING, /* No property changed. */
    SC_JSON_WRITTEN,
    SC_JSON_TOO_LARGE, /* The buffer holds a partial frame. */
} sc_json_outcome;

sc_json_outcome sc_encoder_json_key(sc_encoder *encoder, uint64_t tick, sc_buffer *out);
/* Call this after sc_encoder_delta, and before the table's changes are cleared. */
sc_json_outcome sc_encoder_json_delta(sc_encoder *encoder, uint64_t tick, sc_buffer *out);
