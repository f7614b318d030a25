#include "server/engine/actions/plan.h"

bool sc_plan_part(sc_plan *plan, const sc_part *part) { return part->kind->plan && part->kind->plan(plan, part); }

bool sc_plan_curve(sc_plan *plan, const sc_part *part, sc_curve_type curve, bool absolute) {
    if (plan->curve) return false;
    plan->curve = curve;
    plan->curve_words = plan->words + part->words;
    plan->curve_word_count = part->word_count;
    plan->motion = part->state;
    plan->absolute = absolute;
    plan->curve_eased = plan->easing;
    return true;
}

bool sc_plan_ramp(sc_plan *plan, sc_channel channel, unsigned how, uint32_t from, uint32_t amount) {
    if (plan->ramp_count == SC_MAX_RAMPS) return false;
    if (sc_channels[channel].measure == SC_MEASURE_LEVEL) how |= SC_RAMP_LEVEL;
    if (plan->easing) how |= SC_RAMP_EASED;
    plan->ramps[plan->ramp_count++] = (sc_ramp){channel, how, from, amount};
    return true;
}

sc_plan *sc_plans_create(const sc_action *shape) {
    const sc_part *top = shape->parts;
    sc_plan *plans = sc_alloc(top->size, sizeof *plans);
    if (top->state_size + shape->word_count > UINT8_MAX) return plans;
    for (uint32_t i = 0; i < top->size; i++) {
        plans[i].words = top->state_size;
        plans[i].duration = top->state_size + top[i].duration;
        plans[i].usable = sc_plan_part(&plans[i], &top[i]);
    }
    return plans;
}

/* ---- Running plans. */

enum { VALUES_AHEAD = 2 * SC_PLAN_BATCH_SIZE * sizeof(double) };

/* Records at once the changes to one channel within 64 neighbouring slots. */
static inline void note_block(sc_node_table *table, sc_channel channel, uint32_t block, uint64_t changed) {
    if (!changed) return;
    sc_node_table_note_channel(table, block * 64 + (uint32_t)__builtin_ctzll(changed), channel);
    table->channel_changes[channel][block] |= changed;
}

/* This function is out of line, so that the commoner curves keep the registers. */
static __attribute__((noinline)) sc_pair spline_offset(const sc_word *words, size_t count, sc_pair from, double p) {
    return sc_curve_spline(words, count, from, p);
}

static inline sc_pair offset_of(const sc_plan_item *item, const sc_motion_state *motion) {
    const sc_plan *plan = item->plan;
    const sc_word *words = item->state + plan->curve_words;
    double p = item->progress[plan->curve_eased];
    sc_pair from = plan->absolute ? motion->start : (sc_pair){0, 0};
    if (plan->curve == SC_CURVE_LINE) return sc_curve_line(words, from, p);
    if (plan->curve == SC_CURVE_JUMP) return sc_curve_jump(words, from, p);
    if (plan->curve == SC_CURVE_BEZIER) return sc_curve_bezier(words, from, p);
    return spline_offset(words, plan->curve_word_count, from, p);
}

static void run_curves(const sc_plan_item *item, const sc_plan_item *end, sc_node_table *table) {
    double *xs = sc_node_table_column(table, SC_X), *ys = sc_node_table_column(table, SC_Y);
    while (item < end) {
        uint32_t block = item->slot / 64;
        uint64_t new_x = 0, new_y = 0;
        for (; item < end && item->slot / 64 == block; item++) {
            sc_plan_item_fetch(item, 2);
            sc_plan_item_fetch(item, 3);
            if (!item->plan->curve) continue;
            uint32_t slot = item->slot;
            sc_fetch_at((slot % 2 ? xs : ys) + slot, VALUES_AHEAD);
            sc_motion_state *motion = (sc_motion_state *)(item->state + item->plan->motion);
            sc_pair from = {xs[slot], ys[slot]},
                    to = sc_motion_move(motion, from, sc_motion_round(offset_of(item, motion)));
            xs[slot] = to[0];
            ys[slot] = to[1];
            __typeof__(to != from) moved = to != from;
            new_x |= moved[0] & UINT64_C(1) << slot % 64;
            new_y |= moved[1] & UINT64_C(1) << slot % 64;
        }
        note_block(table, SC_X, block, new_x);
        note_block(table, SC_Y, block, new_y);
    }
}

static void run_ramps(const sc_plan_item *item, sc_node_table *table) {
    const sc_word *state = item->state;
    uint32_t slot = item->slot;
    for (const sc_ramp *each = item->plan->ramps, *end = each + item->plan->ramp_count; each < end; each++) {
        sc_ramp ramp = *each;
        double from = state[ramp.from].number, change = state[ramp.amount].number;
        if (ramp.how & SC_RAMP_TIMES) change *= from;
        if (!(ramp.how & SC_RAMP_BY)) change -= from;
        double value = from + change * item->progress[(ramp.how & SC_RAMP_EASED) != 0];
        sc_fetch_at(table->values[ramp.channel], slot * sizeof(double) + VALUES_AHEAD);
        sc_node_table_set(table, slot, ramp.channel, ramp.how & SC_RAMP_LEVEL ? sc_level(value) : sc_bounded(value));
    }
}

void sc_plan_batch_run(sc_plan_batch *batch, size_t count) {
    if (!count) return;
    sc_plan_item *first = batch->items, *end = first + count;
    const sc_plan_item *ramped[SC_PLAN_BATCH_SIZE];
    size_t ramped_count = 0;
    for (sc_plan_item *item = first; item < end; item++) {
        const sc_plan *plan = item->plan;
        sc_plan_item_fetch(item, 1);
        ramped[ramped_count] = item;
        ramped_count += plan->ramp_count != 0;
        if (plan->ease) item->progress[1] = plan->ease(item->progress[0], item->state[plan->ease_parameter].number);
    }
    run_curves(first, end, batch->table);
    for (size_t i = 0; i < ramped_count; i++) run_ramps(ramped[i], batch->table);
}
