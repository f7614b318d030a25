/* This file runs the first half of a tick, which writes nothing. See sc_motion_advance. */
#include "protocol/encoder/motion.h"

#include <math.h>

static void wake(sc_motion *motion, sc_channel channel) {
    const uint64_t *changes = motion->table->channel_changes[channel];
    sc_encoder_channel *state = motion->channels[channel];
    sc_indices *woken = &motion->indices;
    const uint64_t *awake = state->awake, *jumps = motion->jumps;
    for (size_t i = 0, words = sc_bits_words(SC_MIN(motion->table->end, motion->adopted)); i < words; i++) {
        uint64_t asleep = changes[i] & ~awake[i];
        if (!asleep) continue;
        SC_EACH_IN_WORD(slot, i, asleep & ~jumps[i]) SC_PUSH(*woken, (uint32_t)slot);
    }
    if (!woken->count) return;
    motion->awake_channels |= SC_CHANNEL_BIT(channel);
    sc_predictors_insert(&state->predictors, woken, state->rest, sc_initial_units(channel));
    for (size_t i = 0; i < woken->count; i++) {
        sc_bits_add(state->awake, woken->items[i]);
        sc_motion_put_rest(motion, channel, woken->items[i], sc_initial_units(channel));
        sc_precision_woken(&motion->precision, woken->items[i], channel);
    }
    motion->awake_count += (uint32_t)woken->count;
    woken->count = 0;
}

/* ---- A move of more than a quarter of the stage's shorter side is a jump. */

typedef struct {
    double distance; /* The distance is measured on the stage, and is infinite if the stage has no size. */
    uint32_t parent; /* The last parent is cached, since siblings and chains come in runs. */
    sc_affine world; /* This is that parent's transform. */
} leap_rule;

static leap_rule leap_rule_of(const sc_node_table *table) {
    double side = fmin(sc_node_table_get(table, SC_ROOT, SC_WIDTH), sc_node_table_get(table, SC_ROOT, SC_HEIGHT));
    return (leap_rule){side > 0 ? side / 4 : HUGE_VAL, SC_NO_SLOT, SC_IDENTITY};
}

/* Returns the change in x or y, in units, below which a move cannot be a jump. It allows for viewers' errors. */
static uint32_t least_leap(const leap_rule *rule, double zoom) {
    return (uint32_t)fmin(rule->distance * 0.7 / zoom * sc_channels[SC_X].units, INT32_MAX);
}

/* Returns how far the node is from where viewers had it on the last tick, in its parent's space. */
static double travel(const sc_motion *motion, sc_channel channel, uint32_t slot) {
    const sc_encoder_channel *state = motion->channels[channel];
    if (!state || !sc_bits_has(state->awake, slot)) return 0;
    uint32_t *const *columns = state->predictors.columns, i = sc_predictors_seek(&state->predictors, 0, slot);
    int32_t before = (int32_t)(columns[SC_COLUMN_P][i] - columns[SC_COLUMN_V][i]);
    return ((double)(int32_t)columns[SC_COLUMN_TRUTH][i] - before) / sc_channels[channel].units;
}

static void jump_if_far(sc_motion *motion, leap_rule *rule, uint32_t slot) {
    const sc_node_table *table = motion->table;
    uint32_t parent = table->slots[slot].parent;
    if (parent == SC_NO_SLOT)
        rule->world = SC_IDENTITY;
    else if (table->slots[parent].parent == rule->parent)
        rule->world = sc_affine_multiply(rule->world, sc_node_table_local(table, parent));
    else if (parent != rule->parent)
        rule->world = sc_node_table_world(table, parent);
    rule->parent = parent;
    double x = travel(motion, SC_X, slot), y = travel(motion, SC_Y, slot);
    const sc_affine *world = &rule->world;
    if (hypot(world->a * x + world->c * y, world->b * x + world->d * y) > rule->distance) sc_motion_jump(motion, slot);
}

static void handle_alarms(sc_motion *motion, sc_channel channel, leap_rule *rule, size_t from, size_t to) {
    const sc_predictors *predictors = &motion->channels[channel]->predictors;
    uint32_t *const *columns = predictors->columns, centre = sc_precision_centre(channel);
    uint32_t leap = channel <= SC_Y ? least_leap(rule, fmax(motion->precision.most_zoom, 1)) : INT32_MAX;
    for (size_t alarm = from; alarm < to; alarm++) {
        uint32_t i = motion->indices.items[alarm], end = SC_MIN(i + SC_PREDICTORS_CHUNK, predictors->count);
        for (; i < end; i++) {
            uint32_t slot = columns[SC_COLUMN_SLOT][i], truth = columns[SC_COLUMN_TRUTH][i];
            uint32_t change = truth - (columns[SC_COLUMN_P][i] - columns[SC_COLUMN_V][i]);
            if (sc_beyond(truth - centre, columns[SC_COLUMN_BOUND][i]))
                sc_precision_invalidate(&motion->precision, slot);
            if (channel <= SC_Y && sc_beyond(change, leap) &&
                sc_beyond(change, least_leap(rule, sc_precision_zoom_above(&motion->precision, motion->table, slot))))
                jump_if_far(motion, rule, slot);
        }
    }
}

static void advance(sc_motion *motion) {
    leap_rule rule = leap_rule_of(motion->table);
    size_t ends[SC_CHANNEL_COUNT], start = 0; /* Each channel's alarms end at its entry in `ends`. */
    SC_EACH_CHANNEL(channel, motion->awake_channels) {
        sc_encoder_channel *state = motion->channels[channel];
        uint32_t leap = channel <= SC_Y ? least_leap(&rule, fmax(motion->precision.most_zoom, 1)) : INT32_MAX;
        sc_predictors_pass pass = {channel, motion->table->values[channel], sc_precision_centre(channel), leap,
                                   &state->clamped};
        sc_predictors_advance(&state->predictors, &pass, &motion->indices);
        ends[channel] = motion->indices.count;
    }
    SC_EACH_CHANNEL(channel, motion->awake_channels) {
        if (start < ends[channel]) handle_alarms(motion, channel, &rule, start, ends[channel]);
        start = ends[channel];
    }
    motion->indices.count = 0;
}

/* ---- New tolerances. */

static void refresh_slot(sc_motion *motion, sc_channel channel, uint32_t slot, uint32_t *entry) {
    sc_predictors *predictors = &motion->channels[channel]->predictors;
    uint32_t i = *entry = sc_predictors_seek(predictors, *entry, slot);
    predictors->columns[SC_COLUMN_TOLERANCE][i] =
        sc_precision_tolerance(&motion->precision, motion->table, slot, channel);
    predictors->columns[SC_COLUMN_BOUND][i] = sc_precision_bound(&motion->precision, slot, channel);
    sc_bits_add(predictors->attention, i);
}

static void refresh(sc_motion *motion) {
    uint64_t *stale = motion->precision.stale;
    uint32_t entries[SC_CHANNEL_COUNT] = {0};
    for (size_t i = 0, words = sc_bits_words(motion->table->end); i < words; i++) {
        if (!stale[i]) continue;
        SC_EACH_CHANNEL(channel, motion->awake_channels) {
            SC_EACH_IN_WORD(slot, i, stale[i] & motion->channels[channel]->awake[i])
                refresh_slot(motion, channel, (uint32_t)slot, &entries[channel]);
        }
        stale[i] = 0;
    }
    motion->precision.any_stale = false;
}

void sc_motion_advance(sc_motion *motion) {
    SC_EACH_CHANNEL(channel, motion->table->changed_channels) wake(motion, channel);
    /* Finding leaps needs the zooms. They are first worked out here, to spare the tick that builds the first key
     * frame. */
    if (!motion->precision.envelopes[SC_ROOT].zoom) sc_precision_settle(&motion->precision, motion->table);
    advance(motion);
    sc_precision_settle(&motion->precision, motion->table);
    if (motion->precision.any_stale) refresh(motion);
}
