/* A plan is a part of a shape boiled down to what a step does while the time is inside it: at most one curve, one ease
 * and a few ramps. It is only for speed, and a kind need not have one.
 *
 * Seeking a part goes through a pointer at every level. Virtual machines commonly switch off the prediction of such
 * calls, and then each costs as much as all the arithmetic of a node. A plan is followed with plain branches. */
#pragma once

#include "server/engine/actions/curves.h"
#include "shared/fetch.h"

enum { SC_MAX_RAMPS = 7 };

typedef enum { SC_CURVE_NONE, SC_CURVE_LINE, SC_CURVE_JUMP, SC_CURVE_BEZIER, SC_CURVE_SPLINE } sc_curve;

enum {
    SC_RAMP_TO = 0,    /* from + (amount - from) p */
    SC_RAMP_BY = 1,    /* from + amount p */
    SC_RAMP_TIMES = 2, /* from + (from amount - from) p */
    SC_RAMP_LEVEL = 4, /* these two are set by sc_plan_ramp */
    SC_RAMP_EASED = 8,
};

/* Places are indices into a run's state, which its words follow. */
typedef struct {
    uint8_t channel, how, from, amount;
} sc_ramp;

typedef double sc_ease_curve(double progress, double parameter);

typedef struct sc_plan {
    sc_ease_curve *ease; /* or NULL */
    uint8_t duration, ease_parameter;
    uint8_t curve, curve_words, curve_word_count, track;
    bool absolute, curve_eased; /* absolute: the curve is a _to action's */
    uint8_t ramp_count;
    sc_ramp ramps[SC_MAX_RAMPS];
    bool usable;
    bool easing;   /* while it is being made: the part in hand is under the ease */
    uint8_t words; /* the place of the run's first word */
} sc_plan;

/* The plans of a shape's parts, to be freed by the caller. */
sc_plan *sc_plans_create(const sc_action *shape);

/* For a kind's `plan`. Each is false if the plan cannot hold it. */
bool sc_plan_part(sc_plan *plan, const sc_part *part);
bool sc_plan_curve(sc_plan *plan, const sc_part *part, sc_curve curve, bool absolute);
bool sc_plan_ramp(sc_plan *plan, sc_channel channel, unsigned how, uint32_t from, uint32_t amount);

/* ---- Following plans. The arithmetic of one node is one long chain, in which each step waits for the last. So runs
 * are gathered, and each step is taken for all of them in turn. The outcome is the same: a plan calls no callback,
 * curves and ramps touch different channels, and each keep their order. */

enum { SC_BATCH_SIZE = 64, SC_FETCHED_RUN_LINES = 4 };

typedef struct {
    const sc_plan *plan;
    sc_word *state;
    uint32_t slot;
    double progress[2];   /* plain and eased. The first is given, and is strictly inside the part */
    const void *upcoming; /* a run of a later batch, to be fetched meanwhile */
} sc_follower;

typedef struct {
    sc_node_table *table; /* of them all */
    sc_follower items[SC_BATCH_SIZE];
} sc_batch;

/* Asks for one cache line of a run. Spread over the steps, that keeps memory busy all through the arithmetic. */
static inline void sc_follower_fetch(const sc_follower *item, size_t line) {
    sc_fetch_at(item->upcoming, line * SC_CACHE_LINE);
}

void sc_batch_follow(sc_batch *batch, size_t count);
