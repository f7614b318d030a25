/* A plan reduces a part of a shape to what a step does while the time is inside that part: at most one curve, one ease
 * and a few ramps. Plans exist only for speed, and a kind need not have one.
 *
 * Seeking a part goes through a function pointer at every level. Virtual machines commonly switch off the prediction of
 * such calls, and then each costs as much as all the arithmetic of a node. A plan runs with plain branches. */
#pragma once

#include "server/engine/actions/curves.h"
#include "shared/fetch.h"

enum { SC_MAX_RAMPS = 7 };

typedef enum { SC_CURVE_NONE, SC_CURVE_LINE, SC_CURVE_JUMP, SC_CURVE_BEZIER, SC_CURVE_SPLINE } sc_curve_type;

enum {
    SC_RAMP_TO = 0,    /* from + (amount - from) p */
    SC_RAMP_BY = 1,    /* from + amount p */
    SC_RAMP_TIMES = 2, /* from + (from amount - from) p */
    SC_RAMP_LEVEL = 4, /* sc_plan_ramp sets this flag and the next. */
    SC_RAMP_EASED = 8,
};

/* A ramp moves one channel linearly. `from` and `amount` index a run's state, which the run's words follow. */
typedef struct {
    uint8_t channel, how, from, amount;
} sc_ramp;

typedef double sc_ease_curve(double progress, double parameter);

typedef struct sc_plan {
    sc_ease_curve *ease; /* A plan without an ease has NULL here. */
    uint8_t duration, ease_parameter;
    uint8_t curve, curve_words, curve_word_count, motion;
    bool absolute, curve_eased; /* An absolute curve is that of a _to action. */
    uint8_t ramp_count;
    sc_ramp ramps[SC_MAX_RAMPS];
    bool usable;
    bool easing;   /* While the plan is made, this says that the current part is under the ease. */
    uint8_t words; /* This is the index of the run's first word. */
} sc_plan;

/* Returns the plans of a shape's parts, which the caller frees. */
sc_plan *sc_plans_create(const sc_action *shape);

/* A kind's `plan` calls these. Each returns false if the plan cannot hold any more. */
bool sc_plan_part(sc_plan *plan, const sc_part *part);
bool sc_plan_curve(sc_plan *plan, const sc_part *part, sc_curve_type curve, bool absolute);
bool sc_plan_ramp(sc_plan *plan, sc_channel channel, unsigned how, uint32_t from, uint32_t amount);

/* ---- Running plans. The arithmetic of one node is one long dependency chain. So runs are gathered into a batch, and
 * each step is taken for all of them before the next. The outcome is the same, because a plan calls no callback, curves
 * and ramps write different channels, and both keep their order. */

enum { SC_PLAN_BATCH_SIZE = 64, SC_FETCHED_RUN_LINES = 4 };

typedef struct {
    const sc_plan *plan;
    sc_word *state;
    uint32_t slot;
    /* The caller gives the plain progress, strictly inside the part. The second is the eased one. */
    double progress[2];
    const void *upcoming; /* This run of a later batch is prefetched meanwhile. */
} sc_plan_item;

typedef struct {
    sc_node_table *table; /* All the items are in this table. */
    sc_plan_item items[SC_PLAN_BATCH_SIZE];
} sc_plan_batch;

/* Prefetches one cache line of a run. Spreading these over the steps keeps memory busy all through the arithmetic. */
static inline void sc_plan_item_fetch(const sc_plan_item *item, size_t line) {
    sc_fetch_at(item->upcoming, line * SC_CACHE_LINE);
}

void sc_plan_batch_run(sc_plan_batch *batch, size_t count);
