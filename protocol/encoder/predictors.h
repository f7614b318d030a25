/* The nodes on which one channel is awake: those that move, and those that have just changed and may start to. Their
 * predictors lie in dense columns, in order of slot, so a tick is one vector pass that never sees a node at rest. */
#pragma once

#include "protocol/frame.h"

typedef enum {
    SC_COLUMN_SLOT,
    SC_COLUMN_P,
    SC_COLUMN_V,
    SC_COLUMN_A,
    SC_COLUMN_TIMING,    /* the predictor's, with SC_TIMING_MOVING and SC_TIMING_SAME */
    SC_COLUMN_TRUTH,     /* the store's value, in units */
    SC_COLUMN_TOLERANCE, /* how far P may stray: twice the wanted step, or 0 where only the exact value will do */
    SC_COLUMN_BOUND,     /* the tolerances of other entries assume that the truth is within this of the centre */
    SC_COLUMN_COUNT,
} sc_predictor_column;

enum {
    SC_TIMING_MOVING = 1 << 17, /* viewers have a predictor for it too */
    SC_TIMING_SAME = 24,        /* from this bit up: for how many ticks the truth has not changed */
    SC_PREDICTORS_CHUNK = 64,
    SC_PREDICTORS_LARGE = 16384,     /* entries: from here on it may not stay in the cache, and fetching ahead pays */
    SC_MAX_UNITS = INT32_MAX - 8191, /* short of the wrap by more than any tolerance */
};

typedef struct {
    uint32_t *columns[SC_COLUMN_COUNT];
    uint64_t *attention; /* the entries that may need something sent on this tick */
    uint32_t count, capacity;
} sc_predictors;

typedef SC_ARRAY(uint32_t) sc_indices;

void sc_predictors_finish(sc_predictors *predictors);
/* Adds entries at rest for `slots`, which rise. Each one's P is taken from rest[slot] + initial. It spoils `attention`.
 */
void sc_predictors_insert(sc_predictors *predictors, const sc_indices *slots, const uint32_t *rest, uint32_t initial);
/* `entries` rise. It spoils `attention`. */
void sc_predictors_drop(sc_predictors *predictors, const sc_indices *entries);
/* The first entry from `from` on whose slot is at least `slot`; quick if that is near. */
uint32_t sc_predictors_seek(const sc_predictors *predictors, uint32_t from, uint32_t slot);

/* A value in the channel's units. Sets *clamped if it was out of range. */
uint32_t sc_channel_units(sc_channel channel, double value, bool *clamped);

/* Levels move in whole steps, so a slow fade repeats its value without having stopped. */
static inline uint32_t sc_ticks_to_stop(sc_channel channel) {
    return sc_channels[channel].measure == SC_MEASURE_LEVEL ? 4 : 1;
}

static inline bool sc_beyond(uint32_t difference, uint32_t bound) { return difference + bound > 2 * bound; }

typedef struct {
    sc_channel channel;
    const double *values;
    uint32_t centre; /* of the bounds */
    uint32_t leap;   /* a change of more than this raises an alarm */
    bool *clamped;
} sc_predictors_pass;

/* Reads the truth, advances the predictors and fills in `attention`. Adds to `alarms` the first entry of each chunk in
 * which some entry leapt or left its bound. */
void sc_predictors_advance(sc_predictors *predictors, const sc_predictors_pass *pass, sc_indices *alarms);
