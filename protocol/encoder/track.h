/* The nodes on which one channel is awake: those that move, and those that have just changed and may start to. Their
 * predictors lie in dense columns, in order of slot, so a tick is one vector pass that never sees a node at rest. */
#pragma once

#include "protocol/frame.h"

typedef enum {
    SC_TRACK_SLOT,
    SC_TRACK_P,
    SC_TRACK_V,
    SC_TRACK_A,
    SC_TRACK_TIMING,    /* the predictor's, with SC_TRACK_MOVING and SC_TRACK_SAME */
    SC_TRACK_TRUTH,     /* the store's value, in units */
    SC_TRACK_TOLERANCE, /* how far P may stray: twice the wanted step, or 0 where only the exact value will do */
    SC_TRACK_BOUND,     /* the tolerances of other entries assume that the truth is within this of the centre */
    SC_TRACK_COLUMNS,
} sc_track_column;

enum {
    SC_TRACK_MOVING = 1 << 17, /* viewers have a predictor for it too */
    SC_TRACK_SAME = 24,        /* from this bit up: for how many ticks the truth has not changed */
    SC_TRACK_CHUNK = 64,
    SC_TRACK_LARGE = 16384,          /* entries: from here on it may not stay in the cache, and fetching ahead pays */
    SC_MAX_UNITS = INT32_MAX - 8191, /* short of the wrap by more than any tolerance */
};

typedef struct {
    uint32_t *columns[SC_TRACK_COLUMNS];
    uint64_t *attention; /* the entries that may need something sent on this tick */
    uint32_t count, capacity;
} sc_track;

typedef SC_ARRAY(uint32_t) sc_indices;

void sc_track_finish(sc_track *track);
/* Adds entries at rest for `slots`, which rise. Each one's P is taken from rest[slot] + initial. It spoils `attention`.
 */
void sc_track_insert(sc_track *track, const sc_indices *slots, const uint32_t *rest, uint32_t initial);
/* `entries` rise. It spoils `attention`. */
void sc_track_drop(sc_track *track, const sc_indices *entries);
/* The first entry from `from` on whose slot is at least `slot`; quick if that is near. */
uint32_t sc_track_seek(const sc_track *track, uint32_t from, uint32_t slot);

/* A value in the channel's units. Sets *clamped if it was out of range. */
uint32_t sc_track_units(sc_channel channel, double value, bool *clamped);

/* Levels move in whole steps, so a slow fade repeats its value without having stopped. */
static inline uint32_t sc_track_patience(sc_channel channel) {
    return sc_channels[channel].measure == SC_MEASURE_LEVEL ? 4 : 1;
}

static inline bool sc_track_beyond(uint32_t difference, uint32_t bound) { return difference + bound > 2 * bound; }

typedef struct {
    sc_channel channel;
    const double *values;
    uint32_t centre; /* of the bounds */
    uint32_t leap;   /* a change of more than this raises an alarm */
    bool *clamped;
} sc_track_pass;

/* Reads the truth, advances the predictors and fills in `attention`. Adds to `alarms` the first entry of each chunk in
 * which some entry leapt or left its bound. */
void sc_track_advance(sc_track *track, const sc_track_pass *pass, sc_indices *alarms);
