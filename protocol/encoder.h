/* Turns one store's changes into one stream of frames. Make it when a stage gets its first watcher and destroy it when
 * the last one goes, so that an unwatched stage costs nothing; the next one needs a new stream id.
 *
 * In each tick, once the store has all its changes and before they are cleared:
 *
 *     if (store->changed || !sc_encoder_still(encoder)) sent = sc_encoder_delta(encoder, tick, out);
 *
 * From then until the store next changes, a key frame and the hash describe that tick. */
#pragma once

#include "protocol/node_table.h"
#include "shared/buffer.h"

typedef struct sc_encoder sc_encoder;

/* Reads nothing yet: the stream starts from the store as the first delta, key frame or hash finds it. */
sc_encoder *sc_encoder_create(sc_node_table *table, uint32_t stream);
/* Accepts NULL. Does not touch the store, which may be gone. */
void sc_encoder_destroy(sc_encoder *encoder);

/* Appends this tick's delta, or returns false if there is none: nothing changed or moves, or the stream starts at this
 * tick. It leaves the store's changes alone. */
bool sc_encoder_delta(sc_encoder *encoder, uint64_t tick, sc_buffer *out);
/* Thousands of small stages do not stay in the cache from tick to tick, and each would wait for one pointer after
 * another. So ask for what a delta will touch ahead of it: for each depth in turn, with other work between the calls.
 */
enum { SC_ENCODER_FETCH_DEPTHS = 3 };
void sc_encoder_fetch(const sc_encoder *encoder, unsigned depth);
/* Whether it needs no visit until the store changes. */
bool sc_encoder_still(const sc_encoder *encoder);
/* Taking in a large store all at once would hold up the tick, so each delta takes a slice, and those deltas are for
 * nobody. This says whether that is over, or the store is small. A key frame or a hash takes in whatever is left. */
bool sc_encoder_ready(const sc_encoder *encoder);
/* Appends a key frame. Deltas of later ticks follow it. */
void sc_encoder_key(sc_encoder *encoder, uint64_t tick, sc_buffer *out);
/* What sc_mirror_hash gives after the frames so far. Costs in proportion to what moves. */
uint32_t sc_encoder_hash(sc_encoder *encoder, uint64_t tick);
/* The last tick at which the stream named an image that it was not using before; false if it uses none now. */
bool sc_encoder_image_tick(const sc_encoder *encoder, uint64_t *tick);

/* ---- The same frames for scenecast.v1.json, one WebSocket message each. */

/* About as much text as can be written in a third of a tick. */
enum { SC_MAX_JSON_FRAME_BYTES = 6 * 1024 * 1024 };

typedef enum {
    SC_JSON_NOTHING, /* no property changed */
    SC_JSON_WRITTEN,
    SC_JSON_TOO_LARGE, /* what it had written by the time that it gave up is left in the buffer */
} sc_json_outcome;

sc_json_outcome sc_encoder_json_key(sc_encoder *encoder, uint64_t tick, sc_buffer *out);
/* After sc_encoder_delta, and before the store's changes are cleared. */
sc_json_outcome sc_encoder_json_delta(sc_encoder *encoder, uint64_t tick, sc_buffer *out);
