/* This part of the encoder tracks what viewers believe of each channel, and writes the lists that correct them. */
#pragma once

#include "protocol/encoder/motion_list.h"
#include "protocol/encoder/precision.h"

/* This is the state of one channel for every node. It is made when the table first has a column for the channel. */
typedef struct {
    sc_predictors predictors;
    uint64_t *awake;                /* These are the slots that have a predictor. */
    uint32_t *rest;                 /* Each slot has P minus the initial P, or 0 while it is awake. */
    uint8_t fix_bits, fix_bits_age; /* These are the k of the list of fixes, and how many lists ago it was chosen. */
    bool clamped, clamp_logged;
} sc_encoder_channel;

typedef struct {
    const sc_node_table *table;
    sc_channel_set used; /* These are the channels that have an entry in `channels`. */
    size_t capacity;
    /* The slots from this one on are unread, and do not wake. It is a multiple of 64, or SC_ALL_SLOTS. */
    uint32_t adopted;
    sc_precision precision;
    uint64_t *jumps; /* These slots were made or jumped on this tick. */
    bool any_jumps;
    uint32_t awake_count;          /* This counts the predictors of all channels. */
    sc_channel_set awake_channels; /* These are the channels that have any predictor. */
    sc_hash_sums rest_hash;        /* This is the sum of the hash terms of every value that is not awake. */
    sc_motion_list lists[SC_OP_STATE];
    sc_indices indices;
    sc_encoder_channel *channels[SC_CHANNEL_COUNT];
} sc_motion;

#define SC_ALL_SLOTS UINT32_MAX

void sc_motion_finish(sc_motion *motion);

/* Begins a tick, or the stream. */
void sc_motion_begin(sc_motion *motion);
/* Reads the next `count` slots from the table, at rest. `count` is a multiple of 64, or covers all that are left. */
void sc_motion_adopt(sc_motion *motion, uint32_t count);
/* Forgets the nodes in a set of slots. */
void sc_motion_remove(sc_motion *motion, const uint64_t *removed);
void sc_motion_made(sc_motion *motion, uint32_t slot);
void sc_motion_jump(sc_motion *motion, uint32_t slot);

/* Prefetches what `motion` points to at depth 0, and what that points to at depth 1. */
void sc_motion_fetch(const sc_motion *motion, unsigned depth);
/* These return how many sections they wrote. */
size_t sc_motion_write_delta(sc_motion *motion, sc_buffer *out);
size_t sc_motion_write_key(sc_motion *motion, sc_buffer *out);

sc_hash_sums sc_motion_hash(const sc_motion *motion);

/* Runs the first half of a tick (advance.c): wakes what changed, advances every predictor, and finds jumps and new
 * tolerances. It ends before anything is written, because one channel's value can change another's tolerance. */
void sc_motion_advance(sc_motion *motion);
/* Sets a slot's value at rest, and updates the hash to match. */
static inline void sc_motion_put_rest(sc_motion *motion, sc_channel channel, uint32_t slot, uint32_t p) {
    uint32_t *rest = &motion->channels[channel]->rest[slot], initial = sc_initial_units(channel);
    *sc_hash_of_channel(&motion->rest_hash, channel) +=
        sc_hash_channel(slot, channel, p) - sc_hash_channel(slot, channel, *rest + initial);
    *rest = p - initial;
}
