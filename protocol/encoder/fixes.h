/* Fixes, worked out a batch at a time. The entries that need one are scattered over a predictors, so they are first
 * copied side by side, where the arithmetic is one vector pass. */
#pragma once

#include "protocol/encoder/predictors.h"

enum {
    SC_LARGEST_FIX = 1 << 28,
    SC_FIX_BATCH = 64,                /* a batch ends with the word of `attention` that brings it to this many */
    SC_FIX_ROOM = SC_FIX_BATCH + 128, /* for that word, and for padding */
};

typedef struct {
    uint32_t count;
    uint32_t entries[SC_FIX_ROOM];
    uint32_t errors[SC_FIX_ROOM], tolerances[SC_FIX_ROOM];
    /* Of the fix: its size in units, or 0 if the entry has stopped, is near enough, or is beyond a fix. */
    uint32_t sizes[SC_FIX_ROOM];
    /* What it adds to the predictor, and the timing that it leaves, with the old step. */
    uint32_t ps[SC_FIX_ROOM], vs[SC_FIX_ROOM], as[SC_FIX_ROOM], timings[SC_FIX_ROOM];
} sc_fixes;

/* Fills the batch from that word of `attention` on, and returns the word for the next batch. */
size_t sc_fixes_plan(sc_fixes *fixes, const sc_predictors *predictors, sc_channel channel, size_t word);
