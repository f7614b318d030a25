/* Fixes are computed a batch at a time. The predictors that need one are scattered, so they are first copied side by
 * side, where the arithmetic is one vector pass. */
#pragma once

#include "protocol/encoder/predictors.h"

enum {
    SC_LARGEST_FIX = 1 << 28,
    SC_FIX_BATCH = 64,                /* A batch ends with the word of `attention` that brings it to this many. */
    SC_FIX_ROOM = SC_FIX_BATCH + 128, /* The extra room is for that last word, and for padding. */
};

typedef struct {
    uint32_t count;
    uint32_t entries[SC_FIX_ROOM];
    uint32_t errors[SC_FIX_ROOM], tolerances[SC_FIX_ROOM];
    /* This is each fix's size in units, or 0 if the entry has stopped, is near enough, or is too far for a fix. */
    uint32_t sizes[SC_FIX_ROOM];
    /* These are what each fix adds to its predictor, and the timing that it leaves, with the old step. */
    uint32_t ps[SC_FIX_ROOM], vs[SC_FIX_ROOM], as[SC_FIX_ROOM], timings[SC_FIX_ROOM];
} sc_fixes;

/* Fills the batch from that word of `attention` on, and returns the word for the next batch. */
size_t sc_fixes_plan(sc_fixes *fixes, const sc_predictors *predictors, sc_channel channel, size_t word);
