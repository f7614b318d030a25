#include "protocol/encoder/motion.h"

#include "protocol/encoder/fixes.h"
#include "protocol/wire.h"
#include "shared/log.h"

enum {
    STOPPED_ONE_IN = 64,
    FEW_SAMPLES = 24,
    MANY_SAMPLES = 256,
    FIX_BITS_LIFE = 32, /* The k of a channel's fixes is chosen again after this many lists. */
};

void sc_motion_finish(sc_motion *motion) {
    SC_EACH_CHANNEL(channel, motion->used) {
        sc_encoder_channel *state = motion->channels[channel];
        sc_predictors_finish(&state->predictors);
        free(state->awake);
        free(state->rest);
        free(state);
    }
    for (size_t i = 0; i < SC_COUNT(motion->lists); i++) free(motion->lists[i].items);
    sc_precision_finish(&motion->precision);
    free(motion->jumps);
    free(motion->indices.items);
}

static void extend_channel(sc_encoder_channel *state, size_t old, size_t capacity) {
    state->awake = sc_extend(state->awake, sc_bits_words(old), sc_bits_words(capacity), sizeof *state->awake);
    state->rest = sc_extend(state->rest, old, capacity, sizeof *state->rest);
}

void sc_motion_begin(sc_motion *motion) {
    size_t old = motion->capacity, capacity = motion->table->capacity;
    if (motion->any_jumps) memset(motion->jumps, 0, sc_bits_words(old) * sizeof *motion->jumps);
    motion->any_jumps = false;
    if (capacity > old) {
        motion->jumps = sc_extend(motion->jumps, sc_bits_words(old), sc_bits_words(capacity), sizeof *motion->jumps);
        sc_precision_reserve(&motion->precision, capacity);
        SC_EACH_CHANNEL(channel, motion->used) extend_channel(motion->channels[channel], old, capacity);
        motion->capacity = capacity;
    }
    SC_EACH_CHANNEL(channel, motion->table->columns & ~motion->used)
        extend_channel(motion->channels[channel] = SC_NEW(sc_encoder_channel), 0, capacity);
    motion->used = motion->table->columns;
}

static void log_clamping(sc_encoder_channel *state, sc_channel channel) {
    if (!state->clamped || state->clamp_logged) return;
    state->clamp_logged = true;
    sc_log_warning("a node's %s went out of range, so viewers show it clamped to plus or minus %d",
                   sc_channels[channel].name, (int)(SC_MAX_UNITS / sc_channels[channel].units));
}

static void adopt_channel(sc_motion *motion, sc_channel channel, uint32_t from, uint32_t to) {
    sc_encoder_channel *state = motion->channels[channel];
    const double *values = motion->table->values[channel], initial = sc_channels[channel].initial;
    for (uint32_t slot = from; slot < to; slot++)
        if (values[slot] != initial || state->rest[slot])
            sc_motion_put_rest(motion, channel, slot, sc_channel_units(channel, values[slot], &state->clamped));
    log_clamping(state, channel);
}

void sc_motion_adopt(sc_motion *motion, uint32_t count) {
    const sc_node_table *table = motion->table;
    if (motion->adopted == SC_ALL_SLOTS) return;
    uint32_t from = motion->adopted, to = SC_MIN(from + count, table->end);
    motion->adopted = to < table->end ? to : SC_ALL_SLOTS;
    SC_EACH_CHANNEL(channel, motion->used) adopt_channel(motion, channel, from, to);
    SC_RESERVE(motion->precision.invalid, to - from);
    for (uint32_t slot = from; slot < to; slot++)
        if (sc_node_table_live(table, slot)) sc_precision_invalidate(&motion->precision, slot);
}

void sc_motion_jump(sc_motion *motion, uint32_t slot) {
    sc_bits_add(motion->jumps, slot);
    motion->any_jumps = true;
    sc_precision_invalidate(&motion->precision, slot);
}

void sc_motion_made(sc_motion *motion, uint32_t slot) {
    sc_precision_made(&motion->precision, slot);
    sc_motion_jump(motion, slot);
}

/* Drops the predictors whose entries are in motion->indices. */
static void put_to_sleep(sc_motion *motion, sc_channel channel) {
    sc_encoder_channel *state = motion->channels[channel];
    sc_indices *entries = &motion->indices;
    if (!entries->count) return;
    for (size_t i = 0; i < entries->count; i++)
        sc_bits_remove(state->awake, state->predictors.columns[SC_COLUMN_SLOT][entries->items[i]]);
    sc_predictors_drop(&state->predictors, entries);
    if (!state->predictors.count) motion->awake_channels &= ~SC_CHANNEL_BIT(channel);
    motion->awake_count -= (uint32_t)entries->count;
    entries->count = 0;
}

void sc_motion_remove(sc_motion *motion, const uint64_t *removed) {
    uint32_t end = motion->table->end;
    SC_EACH_CHANNEL(channel, motion->used) {
        sc_encoder_channel *state = motion->channels[channel];
        uint32_t entry = 0;
        SC_EACH_BIT(slot, removed, end) {
            if (state->rest[slot]) sc_motion_put_rest(motion, channel, slot, sc_initial_units(channel));
            if (sc_bits_has(state->awake, slot))
                SC_PUSH(motion->indices, entry = sc_predictors_seek(&state->predictors, entry, slot));
        }
        put_to_sleep(motion, channel);
    }
}

/* ---- Deltas. */

void sc_motion_fetch(const sc_motion *motion, unsigned depth) {
    const sc_node_table *table = motion->table;
    if (!depth) {
        sc_fetch(&table->changed,
                 (size_t)((const char *)&table->values[SC_HEIGHT + 1] - (const char *)&table->changed));
        sc_fetch(table->channel_changes, (SC_OPACITY + 1) * sizeof *table->channel_changes);
        sc_fetch(motion->precision.envelopes, 1);
        sc_fetch(motion->lists[SC_OP_FIX].items, 1);
    }
    SC_EACH_CHANNEL(channel, motion->awake_channels) {
        const sc_encoder_channel *state = motion->channels[channel];
        if (!depth) {
            sc_fetch(state, sizeof *state);
            continue;
        }
        sc_fetch(state->predictors.columns[0],
                 SC_MIN(state->predictors.capacity, 32) * sizeof(uint32_t) * SC_COLUMN_COUNT + 1);
        sc_fetch(state->awake, 1);
        sc_fetch(table->channel_changes[channel], 1);
        sc_fetch(table->values[channel], SC_MIN(table->end, 32) * sizeof(double));
    }
    if (!depth) return;
    sc_fetch(table->values[SC_WIDTH], 1);
    sc_fetch(table->values[SC_HEIGHT], 1);
    sc_fetch(motion->jumps, 1);
}

static inline void push(sc_motion *motion, sc_operation operation, uint32_t slot, uint32_t u) {
    SC_PUSH(motion->lists[operation], (sc_motion_entry){slot, u});
}

static void rest_entry(sc_predictors *predictors, uint32_t i) {
    uint32_t *const *columns = predictors->columns;
    columns[SC_COLUMN_P][i] = columns[SC_COLUMN_TRUTH][i];
    columns[SC_COLUMN_V][i] = columns[SC_COLUMN_A][i] = 0;
    columns[SC_COLUMN_TIMING][i] = columns[SC_COLUMN_TIMING][i] >> SC_TIMING_SAME << SC_TIMING_SAME | SC_TIMING_AT_REST;
}

/* Jumps one value, and returns whether viewers must be told. An awake entry stays awake, since it is likely to move. */
static bool jump_slot(sc_motion *motion, sc_channel channel, uint32_t slot, uint32_t *entry, uint32_t *p) {
    sc_encoder_channel *state = motion->channels[channel];
    if (!sc_bits_has(state->awake, slot)) {
        *p = sc_channel_units(channel, motion->table->values[channel][slot], &state->clamped);
        if (*p == state->rest[slot] + sc_initial_units(channel)) return false;
        sc_motion_put_rest(motion, channel, slot, *p);
        return true;
    }
    uint32_t *const *columns = state->predictors.columns,
                    i = *entry = sc_predictors_seek(&state->predictors, *entry, slot);
    *p = columns[SC_COLUMN_TRUTH][i];
    bool differs = columns[SC_COLUMN_TIMING][i] & SC_TIMING_MOVING || columns[SC_COLUMN_P][i] != *p;
    rest_entry(&state->predictors, i);
    return differs;
}

static void list_jumps(sc_motion *motion, sc_channel channel) {
    const uint64_t *resized =
        sc_precision_aspect(channel) == SC_ASPECT_SIZE ? sc_node_table_changes(motion->table, SC_CHANGE_RESIZED) : NULL;
    uint32_t entry = 0, previous = sc_initial_units(channel), p;
    if (!motion->any_jumps && !resized) return;
    for (size_t i = 0, words = sc_bits_words(motion->table->end); i < words; i++) {
        SC_EACH_IN_WORD(slot, i, motion->jumps[i] | (resized ? resized[i] : 0)) {
            if (!jump_slot(motion, channel, (uint32_t)slot, &entry, &p)) continue;
            push(motion, SC_OP_JUMP, (uint32_t)slot, sc_zigzag(p - previous));
            previous = p;
        }
    }
}

/* Sets an entry exactly. This is rare: the entry has stopped, or no fix can bring it near enough. */
static void set_entry(sc_motion *motion, sc_channel channel, uint32_t i, bool stopped) {
    sc_predictors *predictors = &motion->channels[channel]->predictors;
    uint32_t slot = predictors->columns[SC_COLUMN_SLOT][i], truth = predictors->columns[SC_COLUMN_TRUTH][i];
    uint32_t error = truth - predictors->columns[SC_COLUMN_P][i];
    if (error || predictors->columns[SC_COLUMN_TIMING][i] & SC_TIMING_MOVING)
        push(motion, SC_OP_SET, slot, sc_zigzag(error));
    rest_entry(predictors, i);
    if (!stopped) return;
    predictors->columns[SC_COLUMN_TIMING][i] = SC_TIMING_AT_REST | sc_ticks_to_stop(channel) << SC_TIMING_SAME;
    SC_PUSH(motion->indices, i);
}

/* Dropping an entry moves all that follow it, so in a large channel the stopped entries wait until there are enough
 * of them. Many move again first, because they had only paused at the end of a swing. */
static void retire_stopped(sc_motion *motion, sc_channel channel) {
    sc_encoder_channel *state = motion->channels[channel];
    sc_indices *stopped = &motion->indices;
    if (stopped->count * STOPPED_ONE_IN < state->predictors.count) stopped->count = 0;
    for (size_t i = 0; i < stopped->count; i++) {
        uint32_t slot = state->predictors.columns[SC_COLUMN_SLOT][stopped->items[i]];
        sc_motion_put_rest(motion, channel, slot, state->predictors.columns[SC_COLUMN_P][stopped->items[i]]);
        /* After a zoom, the subtree's tolerances may be needlessly fine. */
        if (sc_precision_aspect(channel) == SC_ASPECT_SCALE && motion->table->slots[slot].first_child)
            sc_precision_invalidate(&motion->precision, slot);
    }
    put_to_sleep(motion, channel);
}

/* Handles an entry that needed attention but gets no fix. */
static void set_if_needed(sc_motion *motion, sc_channel channel, uint32_t i) {
    uint32_t *const *columns = motion->channels[channel]->predictors.columns;
    uint32_t error = columns[SC_COLUMN_TRUTH][i] - columns[SC_COLUMN_P][i];
    bool stopped = columns[SC_COLUMN_TIMING][i] >> SC_TIMING_SAME >= sc_ticks_to_stop(channel);
    if (stopped || sc_beyond(error, columns[SC_COLUMN_TOLERANCE][i])) set_entry(motion, channel, i, stopped);
}

/* A large channel's predictors have left the cache by the time they are corrected. Prefetching a little with each
 * fix overlaps the wait with the work, whereas prefetching a whole batch at once does not. */
__attribute__((always_inline)) static inline void fetch_ahead(const sc_predictors *predictors, uint32_t entry) {
    enum { AHEAD = 1024 };
    if (predictors->count < SC_PREDICTORS_LARGE || entry + AHEAD >= predictors->count) return;
#pragma GCC unroll 8
    for (int column = 0; column <= SC_COLUMN_TOLERANCE; column++)
        __builtin_prefetch(predictors->columns[column] + entry + AHEAD);
}

/* A step is sent only with a fix that needs it, so a tolerance that wavers costs nothing between fixes. */
static void list_batch(sc_motion *motion, sc_channel channel, const sc_fixes *batch) {
    const sc_predictors predictors = motion->channels[channel]->predictors;
    sc_motion_list *fixes = &motion->lists[SC_OP_FIX];
    sc_motion_entry *fix = fixes->items + fixes->count;
    for (size_t i = 0, count = batch->count; i < count; i++) {
        uint32_t entry = batch->entries[i], size = batch->sizes[i], timing = batch->timings[i];
        fetch_ahead(&predictors, entry);
        if (__builtin_expect(!size, 0)) {
            set_if_needed(motion, channel, entry);
            continue;
        }
        uint32_t slot = predictors.columns[SC_COLUMN_SLOT][entry],
                 shift = (uint32_t)__builtin_ctz(batch->tolerances[i]) - 1;
        if (__builtin_expect(shift != sc_timing_shift(timing), 0)) {
            push(motion, SC_OP_STEP, slot, shift);
            timing = sc_timing_with_shift(timing, shift);
        }
        *fix++ = (sc_motion_entry){slot, 2 * ((size >> shift) - 2) + (batch->errors[i] >> 31)};
        predictors.columns[SC_COLUMN_P][entry] += batch->ps[i];
        predictors.columns[SC_COLUMN_V][entry] += batch->vs[i];
        predictors.columns[SC_COLUMN_A][entry] += batch->as[i];
        predictors.columns[SC_COLUMN_TIMING][entry] = timing;
    }
    fixes->count = (size_t)(fix - fixes->items);
}

static void list_corrections(sc_motion *motion, sc_channel channel) {
    const sc_predictors *predictors = &motion->channels[channel]->predictors;
    sc_fixes batch;
    SC_RESERVE(motion->lists[SC_OP_FIX], predictors->capacity);
    for (size_t word = 0; word < sc_bits_words(predictors->count);) {
        word = sc_fixes_plan(&batch, predictors, channel, word);
        list_batch(motion, channel, &batch);
    }
}

static size_t write_list(sc_motion *motion, sc_channel channel, sc_operation operation, sc_buffer *out) {
    sc_encoder_channel *state = motion->channels[channel];
    sc_motion_list *list = &motion->lists[operation];
    if (!list->count) return 0;
    /* Fixes are alike from tick to tick, except in a burst of long ones, when everything starts or turns at once. */
    bool usual = operation == SC_OP_FIX && list->count * 2 < state->predictors.count;
    if (usual && !(state->fix_bits_age++ % FIX_BITS_LIFE))
        state->fix_bits = (uint8_t)sc_motion_list_best_bits(list, MANY_SAMPLES);
    unsigned bits = usual ? state->fix_bits : sc_motion_list_best_bits(list, FEW_SAMPLES);
    return sc_motion_list_write(list, sc_motion_code(channel, operation), bits, out);
}

size_t sc_motion_write_delta(sc_motion *motion, sc_buffer *out) {
    size_t sections = 0;
    sc_motion_advance(motion);
    bool jumps = motion->any_jumps || sc_node_table_changes(motion->table, SC_CHANGE_RESIZED);
    SC_EACH_CHANNEL(channel, jumps ? motion->used : motion->awake_channels) {
        sc_encoder_channel *state = motion->channels[channel];
        list_jumps(motion, channel);
        list_corrections(motion, channel);
        for (sc_operation operation = 0; operation < SC_OP_STATE; operation++)
            sections += write_list(motion, channel, operation, out);
        retire_stopped(motion, channel);
        log_clamping(state, channel);
    }
    return sections;
}

/* ---- Key frames and the hash. */

static size_t write_values(sc_motion *motion, sc_channel channel, sc_buffer *out) {
    const sc_encoder_channel *state = motion->channels[channel];
    const uint32_t *p = state->predictors.columns[SC_COLUMN_P], initial = sc_initial_units(channel);
    sc_motion_list *list = &motion->lists[SC_OP_JUMP];
    uint32_t end = (uint32_t)SC_MIN(motion->table->end, motion->capacity), previous = 0;
    SC_RESERVE(*list, end);
    sc_motion_entry *entry = list->items;
    const uint64_t *awake = state->awake;
    const uint32_t *rest = state->rest;
    for (uint32_t slot = 0; slot < end;) {
        static const uint32_t untouched[64];
        uint32_t stop = SC_MIN(slot + 64, end);
        uint64_t word = awake[slot / 64];
        if (!word && !memcmp(rest + slot, untouched, (stop - slot) * sizeof *rest)) slot = stop;
        for (; slot < stop; slot++, word >>= 1) {
            uint32_t offset = word & 1 ? *p++ - initial : rest[slot];
            if (!offset) continue;
            *entry++ = (sc_motion_entry){slot, sc_zigzag(offset - previous)};
            previous = offset;
        }
    }
    list->count = (size_t)(entry - list->items);
    return sc_motion_list_write(list, sc_motion_code(channel, SC_OP_JUMP), sc_motion_list_best_bits(list, MANY_SAMPLES),
                                out);
}

static size_t write_states(const sc_predictors *predictors, sc_channel channel, sc_buffer *out) {
    enum { MOST_BYTES = 20 };
    const uint32_t *slots = predictors->columns[SC_COLUMN_SLOT], *timings = predictors->columns[SC_COLUMN_TIMING];
    const uint32_t *vs = predictors->columns[SC_COLUMN_V], *as = predictors->columns[SC_COLUMN_A];
    sc_section_writer section = sc_section_open(out, sc_motion_code(channel, SC_OP_STATE));
    uint8_t *at = sc_buffer_reserve(out, (size_t)predictors->count * MOST_BYTES + SC_WIRE_NUMBER_BYTES);
    uint32_t entries = 0;
    for (uint32_t i = 0, count = predictors->count, next_slot = 0; i < count; i++) {
        if (!(timings[i] & SC_TIMING_MOVING)) continue;
        at = sc_wire_integer(at, slots[i] - next_slot);
        at = sc_wire_word(at, (int32_t)vs[i]);
        at = sc_wire_word(at, (int32_t)as[i]);
        at = sc_wire_word(at, timings[i] & SC_TIMING_MASK);
        next_slot = slots[i] + 1;
        entries++;
    }
    out->size = (size_t)(at - out->data);
    section.count = 4 * (size_t)entries;
    return sc_section_close(&section);
}

size_t sc_motion_write_key(sc_motion *motion, sc_buffer *out) {
    size_t sections = 0;
    SC_EACH_CHANNEL(channel, motion->used) {
        sections += write_values(motion, channel, out);
        sections += write_states(&motion->channels[channel]->predictors, channel, out);
    }
    return sections;
}

sc_hash_sums sc_motion_hash(const sc_motion *motion) {
    sc_hash_sums hash = motion->rest_hash;
    SC_EACH_CHANNEL(channel, motion->awake_channels) {
        const sc_predictors *predictors = &motion->channels[channel]->predictors;
        uint32_t sum = 0;
        for (uint32_t i = 0; i < predictors->count; i++)
            sum +=
                sc_hash_channel(predictors->columns[SC_COLUMN_SLOT][i], channel, predictors->columns[SC_COLUMN_P][i]);
        *sc_hash_of_channel(&hash, channel) += sum;
    }
    return hash;
}
