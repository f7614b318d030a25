/* These are the predictors of the nodes on which one channel is awake: those that move, and those that have just
 * changed and may start to. They lie in dense columns, in order of slot, so a tick is one vector pass that never
 * sees a node at rest. */
#pragma once

#include "protocol/frame.h"

typedef enum {
    SC_COLUMN_SLOT,
    SC_COLUMN_P,
    SC_COLUMN_V,
    SC_COLUMN_A,
    SC_COLUMN_TIMING,    /* This is the predictor's timing, with SC_TIMING_MOVING and SC_TIMING_SAME. */
    SC_COLUMN_TRUTH,     /* This is the table's value, in units. */
    SC_COLUMN_TOLERANCE, /* P may stray this far: twice the wanted step, or 0 if it must be exact. */
    SC_COLUMN_BOUND,     /* Other entries' tolerances assume that the value is within this of the centre. */
    SC_COLUMN_COUNT,
} sc_predictor_column;

enum {
    SC_TIMING_MOVING = 1 << 17, /* This bit means that viewers have a predictor for the value too. */
    SC_TIMING_SAME = 24,        /* The bits from this one up count the ticks for which the value has not changed. */
    SC_PREDICTORS_CHUNK = 64,
    /* From this many entries on, the columns may leave the cache, and prefetching pays. */
    SC_PREDICTORS_LARGE = 16384,
    SC_MAX_UNITS = INT32_MAX - 8191, /* This is short of the wrap by more than any tolerance. */
};

typedef struct {
    uint32_t *columns[SC_COLUMN_COUNT];
    uint64_t *attention; /* These entries may need something sent on this tick. */
    uint32_t count, capacity;
} sc_predictors;

typedef SC_ARRAY(uint32_t) sc_indices;

void sc_predictors_finish(sc_predictors *predictors);
/* Adds entries at rest for `slots`, which are in rising order. Each one's P is rest[slot] + initial. This
 * invalidates `attention`. */
void sc_predictors_insert(sc_predictors *predictors, const sc_indices *slots, const uint32_t *rest, uint32_t initial);
/* Drops `entries`, which are in rising order. This invalidates `attention`. */
void sc_predictors_drop(sc_predictors *predictors, const sc_indices *entries);
/* Returns the first entry from `from` on whose slot is at least `slot`. It is quick if that entry is near. */
uint32_t sc_predictors_seek(const sc_predictors *predictors, uint32_t from, uint32_t slot);

/* Converts a value to the channel's wire units. It sets *clamped if the value was out of range. */
uint32_t sc_channel_units(sc_channel channel, double value, bool *clamped);

/* Returns after how many equal ticks a value has stopped. Levels move in whole steps, so a slow fade repeats values. */
static inline uint32_t sc_ticks_to_stop(sc_channel channel) {
    return sc_channels[channel].measure == SC_MEASURE_LEVEL ? 4 : 1;
}

static inline bool sc_beyond(uint32_t difference, uint32_t bound) { return difference + bound > 2 * bound; }

typedef struct {
    sc_channel channel;
    const double *values;
    uint32_t centre; /* The bounds are measured from this value. */
    uint32_t leap;   /* A change of more than this raises an alarm. */
    bool *clamped;
} sc_predictors_pass;

/* Reads the table's values, advances the predictors and fills in `attention`. It adds to `alarms` the first entry of
 * each chunk in which some entry changed by more than `leap` or left its bound. */
void sc_predictors_advance(sc_predictors *predictors, const sc_predictors_pass *pass, sc_indices *alarms);
