/* The numbers of a stream: what viewers believe of each channel, and the lists that correct them. */
#pragma once

#include "protocol/encoder/motion_list.h"
#include "protocol/encoder/precision.h"

/* One channel of every node. Made when the store first has a column for it. */
typedef struct {
    sc_predictors predictors;
    uint64_t *awake;                /* the slots in the predictors */
    uint32_t *rest;                 /* by slot: P less the initial P; 0 while it is awake */
    uint8_t fix_bits, fix_bits_age; /* the k of its list of fixes, and the lists since that was chosen */
    bool clamped, clamp_logged;
} sc_encoder_channel;

typedef struct {
    const sc_node_table *table;
    sc_channel_set used; /* These are the channels that have an entry in `channels`. */
    size_t capacity;
    uint32_t
        adopted; /* a multiple of 64, or SC_ALL_SLOTS: the slots from here on do not wake, and may be out of date */
    sc_precision precision;
    uint64_t *jumps; /* the slots that were made or jumped on this tick */
    bool any_jumps;
    uint32_t awake_count;          /* entries in all tracks */
    sc_channel_set awake_channels; /* a bit for each channel whose predictors has any */
    uint32_t rest_hash;            /* the terms of every channel that is not awake */
    sc_motion_list lists[SC_OP_STATE];
    sc_indices indices;
    sc_encoder_channel *channels[SC_CHANNEL_COUNT];
} sc_motion;

#define SC_ALL_SLOTS UINT32_MAX

void sc_motion_finish(sc_motion *motion);

/* Begins a tick, or the stream. */
void sc_motion_begin(sc_motion *motion);
/* Takes the next `count` slots from the store as they are, at rest: a multiple of 64, or all that are left. */
void sc_motion_adopt(sc_motion *motion, uint32_t count);
/* Forgets the nodes in a set of slots. */
void sc_motion_remove(sc_motion *motion, const uint64_t *removed);
void sc_motion_made(sc_motion *motion, uint32_t slot);
void sc_motion_jump(sc_motion *motion, uint32_t slot);

/* For sc_encoder_fetch: what it points to, at depth 0, and what that points to, at 1. */
void sc_motion_fetch(const sc_motion *motion, unsigned depth);
/* These return how many sections they wrote. */
size_t sc_motion_write_delta(sc_motion *motion, sc_buffer *out);
size_t sc_motion_write_key(sc_motion *motion, sc_buffer *out);

uint32_t sc_motion_hash(const sc_motion *motion);

/* A tick's first half, in watch.c: wakes what changed, advances every predictors, and finds jumps and new tolerances.
 * It is over before anything is written, because one channel's value can change what another may get away with. */
void sc_motion_advance(sc_motion *motion);
/* Keeps `rest` and the hash in step. */
static inline void sc_motion_put_rest(sc_motion *motion, sc_channel channel, uint32_t slot, uint32_t p) {
    uint32_t *rest = &motion->channels[channel]->rest[slot], initial = sc_initial_units(channel);
    motion->rest_hash += sc_hash_channel(slot, channel, p) - sc_hash_channel(slot, channel, *rest + initial);
    *rest = p - initial;
}
