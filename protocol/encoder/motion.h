/* The numbers of a stream: what viewers believe of each channel, and the lists that correct them. */
#pragma once

#include "protocol/encoder/precision.h"
#include "protocol/encoder/tokens.h"

/* One channel of every node. Made when the store first has a column for it. */
typedef struct {
    sc_track track;
    uint64_t *awake;                /* the slots in the track */
    uint32_t *rest;                 /* by slot: P less the initial P; 0 while it is awake */
    uint8_t fix_bits, fix_bits_age; /* the k of its list of fixes, and the lists since that was chosen */
    bool clamped, clamp_logged;
} sc_lane;

typedef struct {
    const sc_node_table *table;
    sc_lane *lanes[SC_CHANNEL_COUNT];
    size_t capacity;
    uint32_t
        adopted; /* a multiple of 64, or SC_ALL_SLOTS: the slots from here on do not wake, and may be out of date */
    sc_precision precision;
    uint64_t *jumps; /* the slots that were made or jumped on this tick */
    bool any_jumps;
    uint32_t awake_count; /* entries in all tracks */
    uint32_t awake_lanes; /* a bit for each channel whose track has any */
    uint32_t rest_hash;   /* the terms of every channel that is not awake */
    sc_tokens lists[SC_OP_STATE];
    sc_indices indices;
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

/* A tick's first half, in watch.c: wakes what changed, advances every track, and finds jumps and new tolerances. It is
 * over before anything is written, because one channel's value can change what another may get away with. */
void sc_motion_watch(sc_motion *motion);
/* Keeps `rest` and the hash in step. */
static inline void sc_motion_put_rest(sc_motion *motion, sc_channel channel, uint32_t slot, uint32_t p) {
    uint32_t *rest = &motion->lanes[channel]->rest[slot], initial = sc_initial_units(channel);
    motion->rest_hash += sc_hash_channel(slot, channel, p) - sc_hash_channel(slot, channel, *rest + initial);
    *rest = p - initial;
}

/* The store's set of slots for a change, or NULL if it is empty. */
static inline const uint64_t *sc_changes(const sc_node_table *table, unsigned change) {
    return table->changed >> change & 1 ? table->changes[change] : NULL;
}

enum { SC_ALL_CHANNELS = (1 << SC_CHANNEL_COUNT) - 1 };

/* Each channel that has a bit in the mask. */
#define SC_EACH_CHANNEL(channel, mask)                                                                                 \
    for (uint32_t mask_ = (mask), channel; mask_ && ((channel) = __builtin_ctz(mask_), true); mask_ &= mask_ - 1)

/* Each member of one word of a set. */
#define SC_EACH_IN_WORD(slot, index, word)                                                                             \
    for (uint64_t rest_ = (word), slot; rest_ && ((slot) = (index)*64 + __builtin_ctzll(rest_), true);                 \
         rest_ &= rest_ - 1)
