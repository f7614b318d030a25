#include "protocol/encoder/motion.h"

#include <math.h>

static void wake(sc_motion *motion, sc_channel channel) {
    const uint64_t *changes = sc_changes(motion->table, channel);
    sc_lane *lane = motion->lanes[channel];
    sc_indices *woken = &motion->indices;
    const uint64_t *awake = lane->awake, *jumps = motion->jumps;
    for (size_t i = 0, words = sc_bits_words(SC_MIN(motion->table->end, motion->adopted)); i < words; i++) {
        uint64_t asleep = changes[i] & ~awake[i];
        if (!asleep) continue;
        SC_EACH_IN_WORD(slot, i, asleep & ~jumps[i]) SC_PUSH(*woken, (uint32_t)slot);
    }
    if (!woken->count) return;
    motion->awake_lanes |= 1u << channel;
    sc_track_insert(&lane->track, woken, lane->rest, sc_initial_units(channel));
    for (size_t i = 0; i < woken->count; i++) {
        sc_bits_add(lane->awake, woken->items[i]);
        sc_motion_put_rest(motion, channel, woken->items[i], sc_initial_units(channel));
        sc_precision_woken(&motion->precision, woken->items[i], channel);
    }
    motion->awake_count += (uint32_t)woken->count;
    woken->count = 0;
}

/* ---- A move of more than a quarter of the stage's shorter side is a jump. */

typedef struct {
    double distance; /* on the stage; infinite on one of no size */
    uint32_t parent; /* the last one asked about, since siblings and chains come in runs */
    sc_affine world; /* its transform */
} leap_rule;

static leap_rule leap_rule_of(const sc_node_table *table) {
    double side = fmin(sc_node_table_get(table, SC_ROOT, SC_WIDTH), sc_node_table_get(table, SC_ROOT, SC_HEIGHT));
    return (leap_rule){side > 0 ? side / 4 : HUGE_VAL, SC_NO_SLOT, SC_IDENTITY};
}

/* In units: a move cannot be a leap unless x or y changes by more. Viewers' errors are allowed for. */
static uint32_t least_leap(const leap_rule *rule, double zoom) {
    return (uint32_t)fmin(rule->distance * 0.7 / zoom * sc_channels[SC_X].units, INT32_MAX);
}

/* From where viewers had it on the last tick, in its parent's space. */
static double travel(const sc_motion *motion, sc_channel channel, uint32_t slot) {
    const sc_lane *lane = motion->lanes[channel];
    if (!lane || !sc_bits_has(lane->awake, slot)) return 0;
    uint32_t *const *columns = lane->track.columns, i = sc_track_seek(&lane->track, 0, slot);
    int32_t before = (int32_t)(columns[SC_TRACK_P][i] - columns[SC_TRACK_V][i]);
    return ((double)(int32_t)columns[SC_TRACK_TRUTH][i] - before) / sc_channels[channel].units;
}

static void judge_leap(sc_motion *motion, leap_rule *rule, uint32_t slot) {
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

static void answer_alarms(sc_motion *motion, sc_channel channel, leap_rule *rule, size_t from, size_t to) {
    const sc_track *track = &motion->lanes[channel]->track;
    uint32_t *const *columns = track->columns, centre = sc_precision_centre(channel);
    uint32_t leap = channel <= SC_Y ? least_leap(rule, fmax(motion->precision.most_zoom, 1)) : INT32_MAX;
    for (size_t alarm = from; alarm < to; alarm++) {
        uint32_t i = motion->indices.items[alarm], end = SC_MIN(i + SC_TRACK_CHUNK, track->count);
        for (; i < end; i++) {
            uint32_t slot = columns[SC_TRACK_SLOT][i], truth = columns[SC_TRACK_TRUTH][i];
            uint32_t change = truth - (columns[SC_TRACK_P][i] - columns[SC_TRACK_V][i]);
            if (sc_track_beyond(truth - centre, columns[SC_TRACK_BOUND][i]))
                sc_precision_doubt(&motion->precision, slot);
            if (channel <= SC_Y && sc_track_beyond(change, leap) &&
                sc_track_beyond(change,
                                least_leap(rule, sc_precision_zoom_above(&motion->precision, motion->table, slot))))
                judge_leap(motion, rule, slot);
        }
    }
}

static void advance(sc_motion *motion) {
    leap_rule rule = leap_rule_of(motion->table);
    size_t ends[SC_CHANNEL_COUNT], start = 0; /* of each channel's alarms */
    SC_EACH_CHANNEL(channel, motion->awake_lanes) {
        sc_lane *lane = motion->lanes[channel];
        uint32_t leap = channel <= SC_Y ? least_leap(&rule, fmax(motion->precision.most_zoom, 1)) : INT32_MAX;
        sc_track_pass pass = {channel, motion->table->values[channel], sc_precision_centre(channel), leap,
                              &lane->clamped};
        sc_track_advance(&lane->track, &pass, &motion->indices);
        ends[channel] = motion->indices.count;
    }
    SC_EACH_CHANNEL(channel, motion->awake_lanes) {
        if (start < ends[channel]) answer_alarms(motion, channel, &rule, start, ends[channel]);
        start = ends[channel];
    }
    motion->indices.count = 0;
}

/* ---- New tolerances. */

static void refresh_slot(sc_motion *motion, sc_channel channel, uint32_t slot, uint32_t *entry) {
    sc_track *track = &motion->lanes[channel]->track;
    uint32_t i = *entry = sc_track_seek(track, *entry, slot);
    track->columns[SC_TRACK_TOLERANCE][i] = sc_precision_tolerance(&motion->precision, motion->table, slot, channel);
    track->columns[SC_TRACK_BOUND][i] = sc_precision_bound(&motion->precision, slot, channel);
    sc_bits_add(track->attention, i);
}

static void refresh(sc_motion *motion) {
    uint64_t *stale = motion->precision.stale;
    uint32_t entries[SC_CHANNEL_COUNT] = {0};
    for (size_t i = 0, words = sc_bits_words(motion->table->end); i < words; i++) {
        if (!stale[i]) continue;
        SC_EACH_CHANNEL(channel, motion->awake_lanes) {
            SC_EACH_IN_WORD(slot, i, stale[i] & motion->lanes[channel]->awake[i])
                refresh_slot(motion, channel, (uint32_t)slot, &entries[channel]);
        }
        stale[i] = 0;
    }
    motion->precision.any_stale = false;
}

void sc_motion_watch(sc_motion *motion) {
    SC_EACH_CHANNEL(channel, motion->table->changed & SC_ALL_CHANNELS) wake(motion, channel);
    /* Finding leaps needs the zooms. They are first worked out here, to spare the tick that builds the first key frame.
     */
    if (!motion->precision.envelopes[SC_ROOT].zoom) sc_precision_settle(&motion->precision, motion->table);
    advance(motion);
    sc_precision_settle(&motion->precision, motion->table);
    if (motion->precision.any_stale) refresh(motion);
}
