/* Turns one store's changes into one stream of frames. Make it when a stage gets its first watcher and destroy it when
 * the last one goes, so that an unwatched stage costs nothing; the next one needs a new stream id.
 *
 * In each tick, once the store has all its changes and before they are cleared:
 *
 *     if (store->changed || !sc_encoder_still(encoder)) sent = sc_encoder_delta(encoder, tick, out);
 *
 * From then until the store next changes, a key frame and the hash describe that tick. */
#pragma once

#include "protocol/store.h"
#include "shared/buffer.h"

typedef struct sc_encoder sc_encoder;

/* Reads nothing yet: the stream starts from the store as the first delta, key frame or hash finds it. */
sc_encoder *sc_encoder_create(sc_store *store, uint32_t stream);
/* Accepts NULL. Does not touch the store, which may be gone. */
void sc_encoder_destroy(sc_encoder *encoder);

/* Appends this tick's delta, or returns false if there is none: nothing changed or moves, or the stream starts at this
 * tick. It leaves the store's changes alone. */
bool sc_encoder_delta(sc_encoder *encoder, uint64_t tick, sc_buffer *out);
/* Whether it needs no visit until the store changes. */
bool sc_encoder_still(const sc_encoder *encoder);
/* Appends a key frame. Deltas of later ticks follow it. */
void sc_encoder_key(sc_encoder *encoder, uint64_t tick, sc_buffer *out);
/* What sc_mirror_hash gives after the frames so far. Costs in proportion to what moves. */
uint32_t sc_encoder_hash(sc_encoder *encoder, uint64_t tick);
/* The last tick at which the stream named an image that it was not using before; false if it uses none now. */
bool sc_encoder_image_tick(const sc_encoder *encoder, uint64_t *tick);

/* The same frames for scenecast.v1.json, one WebSocket message each. The delta is asked for after sc_encoder_delta and
 * before the store's changes are cleared; it returns false if no property changed. */
void sc_encoder_json_key(sc_encoder *encoder, uint64_t tick, sc_buffer *out);
bool sc_encoder_json_delta(sc_encoder *encoder, uint64_t tick, sc_buffer *out);
