/* This file applies motion sections and blends. A channel at rest is written to the table once, and a moving one by
 * each blend. */
#include "protocol/mirror/state.h"

#include <math.h>

enum { FETCHED_BYTES = 8192 };
/* This bit of a mover's timing means that it is at rest, and is dropped at the next delta. */
enum { STOPPED = 1 << 17 };

void sc_mirror_channels_finish(sc_mirror *mirror) {
    SC_EACH_CHANNEL(channel, mirror->used) {
        sc_mirror_channel *state = mirror->channels[channel];
        free(state->movers.items);
        free(state->slots.items);
        free(state->corrections.items);
        free(state->moving);
        free(state->cells);
        free(state);
    }
}

static sc_mirror_channel *open_channel(sc_mirror *mirror, sc_channel channel) {
    if (!mirror->channels[channel]) mirror->channels[channel] = SC_NEW(sc_mirror_channel);
    mirror->used |= SC_CHANNEL_BIT(channel);
    sc_mirror_channel *state = mirror->channels[channel];
    size_t old = state->capacity, capacity = mirror->table.capacity;
    if (capacity > old) {
        state->moving = sc_extend(state->moving, sc_bits_words(old), sc_bits_words(capacity), sizeof *state->moving);
        state->cells = sc_extend(state->cells, old, capacity, sizeof *state->cells);
        state->capacity = capacity;
        sc_node_table_column(&mirror->table, channel);
    }
    return state;
}

/* ---- Lists. */

/* A token reader keeps its own copy of the list's position, which the compiler can hold in registers. */
typedef struct {
    sc_list *list;
    const uint8_t *at, *end;
    uint32_t left, top, next;
    unsigned bits;
} token_reader;

static inline token_reader open_tokens(sc_list *list) {
    unsigned bits = (unsigned)sc_list_between(list, 0, SC_MAX_TOKEN_BITS);
    return (token_reader){list, list->cursor->at, list->cursor->end, list->left, (1u << bits) - 1, 0, bits};
}

static inline void close_tokens(const token_reader *reader) {
    reader->list->cursor->at = reader->at;
    reader->list->left = reader->left;
}

/* Returns the next element plus SC_TOKEN_OFFSET, which must be at most `most`. A one-byte element always is. */
__attribute__((always_inline)) static inline uint32_t take_element(token_reader *reader, uint32_t most) {
    if (__builtin_expect(reader->left && reader->at != reader->end && (int8_t)*reader->at >= -SC_TOKEN_OFFSET, 1)) {
        reader->left--;
        return (uint32_t)((int8_t)*reader->at++ + SC_TOKEN_OFFSET);
    }
    close_tokens(reader);
    int64_t value = sc_list_between(reader->list, -SC_TOKEN_OFFSET, (int64_t)most - SC_TOKEN_OFFSET);
    reader->at = reader->list->cursor->at;
    reader->left = reader->list->left;
    return (uint32_t)(value + SC_TOKEN_OFFSET);
}

/* Reads one entry's slot, and returns its value u. */
__attribute__((always_inline)) static inline uint32_t take_token(token_reader *reader, uint32_t *slot) {
    uint32_t token = take_element(reader, INT32_MAX), u = token & reader->top;
    *slot = reader->next + (token >> reader->bits);
    reader->next = *slot + 1;
    return u < reader->top ? u : u + take_element(reader, UINT32_MAX - u);
}

static void check_states(sc_frame_check *check, sc_list *list) {
    for (uint32_t next = 0; sc_list_more(list);) {
        uint32_t slot = sc_take_slot(list, &next);
        if (!sc_frame_check_live(check, slot)) sc_frame_check_refuse(check, list, "there is no node in slot", slot);
        sc_list_between(list, INT32_MIN, INT32_MAX);
        sc_list_between(list, INT32_MIN, INT32_MAX);
        uint32_t timing = (uint32_t)sc_list_between(list, 0, SC_TIMING_MASK);
        if ((timing & 63) > SC_MAX_INTERVAL || (timing >> SC_TIMING_M & 63) > SC_MAX_INTERVAL ||
            sc_timing_shift(timing) > SC_MAX_SHIFT)
            sc_list_fail(list);
    }
}

void sc_mirror_channels_check(sc_frame_check *check, sc_operation operation, sc_list *list) {
    if (operation == SC_OP_STATE) {
        check_states(check, list);
        return;
    }
    uint32_t largest = operation == SC_OP_STEP ? SC_MAX_SHIFT : UINT32_MAX, slot;
    token_reader tokens = open_tokens(list);
    while (tokens.left) {
        uint32_t u = take_token(&tokens, &slot);
        if (u <= largest && sc_frame_check_live(check, slot)) continue;
        if (u > largest) sc_list_fail(list);
        sc_frame_check_refuse(check, list, "there is no node in slot", slot);
        return;
    }
    close_tokens(&tokens);
}

/* ---- Movers. */

static inline double drawn(sc_channel channel, double units) {
    double value = units * (1 / sc_channels[channel].units);
    if (sc_channels[channel].measure == SC_MEASURE_LEVEL) return sc_clamp(value, 0, 255);
    return sc_channels[channel].measure == SC_MEASURE_LENGTH && value < 0 ? 0 : value;
}

static void put_at_rest(sc_mirror *mirror, sc_channel channel, uint32_t slot, uint32_t p) {
    sc_mirror_channel *state = mirror->channels[channel];
    if (sc_bits_has(state->moving, slot)) {
        uint32_t mover = state->cells[slot], last_slot = state->slots.items[--state->slots.count];
        state->movers.items[mover] = state->movers.items[--state->movers.count];
        state->slots.items[mover] = last_slot;
        state->cells[last_slot] = mover;
        sc_bits_remove(state->moving, slot);
    }
    state->cells[slot] = p - sc_initial_units(channel);
    mirror->table.values[channel][slot] = drawn(channel, (int32_t)p);
}

static void start_moving(sc_mirror_channel *state, sc_channel channel, uint32_t slot) {
    SC_PUSH(state->movers, (sc_predictor){state->cells[slot] + sc_initial_units(channel), 0, 0, SC_TIMING_AT_REST});
    state->cells[slot] = (uint32_t)state->slots.count;
    sc_bits_add(state->moving, slot);
    SC_PUSH(state->slots, slot);
}

/* Returns the slot's predictor, which the caller may then change. Movers keep their places from here to the next
 * frame, since removals and jumps come first. */
static inline sc_predictor *correct(sc_mirror_channel *state, sc_channel channel, uint32_t slot) {
    if (!sc_bits_has(state->moving, slot)) start_moving(state, channel, slot);
    sc_predictor *predictor = &state->movers.items[state->cells[slot]];
    SC_PUSH(state->corrections, (sc_correction){state->cells[slot], predictor->p - predictor->v});
    return predictor;
}

static void fetch(const void *start, size_t size) { sc_fetch(start, SC_MIN(size, (size_t)FETCHED_BYTES)); }

/* A load tester applies each frame to a different mirror, which has left the cache. The mirror's arrays are too
 * short for the processor's own prefetching to start. */
void sc_mirror_channels_fetch(const sc_mirror *mirror) {
    SC_EACH_CHANNEL(channel, mirror->used) {
        const sc_mirror_channel *state = mirror->channels[channel];
        if (!state->movers.count) continue;
        fetch(state->movers.items, state->movers.count * sizeof(sc_predictor));
        fetch(state->moving, 1);
        fetch(state->corrections.items, state->corrections.count * sizeof(sc_correction));
        fetch(state->cells, mirror->table.end * sizeof *state->cells);
    }
}

/* One predictor is one vector: P gains V and A, V gains A, and n gains 1. */
static void advance(sc_predictor *predictors, size_t count) {
    typedef uint32_t words __attribute__((vector_size(sizeof(sc_predictor)), aligned(4), may_alias));
    const words none = {0}, in_timing = {0, 0, 0, ~0u};
    for (words *state = (words *)predictors, *end = state + count; state < end; state++) {
        words now = *state, motion = now & ~in_timing;
        *state = motion + __builtin_shufflevector(motion, none, 1, 2, 3, 4) +
                 __builtin_shufflevector(motion, none, 2, 3, 4, 5) + (SC_TIMING_ADVANCED(now) & in_timing);
    }
}

void sc_mirror_channels_advance(sc_mirror *mirror) {
    SC_EACH_CHANNEL(channel, mirror->used) {
        sc_mirror_channel *state = mirror->channels[channel];
        /* The loop runs backwards, because a dropped mover is replaced by the last one. */
        for (size_t i = state->some_stopped ? state->movers.count : 0; i--;)
            if (state->movers.items[i].timing & STOPPED)
                put_at_rest(mirror, channel, state->slots.items[i], state->movers.items[i].p);
        state->some_stopped = false;
        state->corrections.count = 0;
        if (state->movers.count) advance(state->movers.items, state->movers.count);
    }
}

void sc_mirror_channels_remove(sc_mirror *mirror, uint32_t slot) {
    SC_EACH_CHANNEL(channel, mirror->used)
        if (slot < mirror->channels[channel]->capacity) put_at_rest(mirror, channel, slot, sc_initial_units(channel));
}

static void apply_states(sc_mirror_channel *state, sc_channel channel, sc_list *list) {
    SC_RESERVE(state->movers, list->left / 4);
    SC_RESERVE(state->slots, list->left / 4);
    for (uint32_t next = 0; list->left;) {
        sc_predictor *predictor = correct(state, channel, sc_take_slot(list, &next));
        predictor->v = (uint32_t)sc_list_integer(list);
        predictor->a = (uint32_t)sc_list_integer(list);
        predictor->timing = (uint32_t)sc_list_integer(list);
    }
}

void sc_mirror_channels_apply(sc_mirror *mirror, sc_channel channel, sc_operation operation, sc_list *list) {
    sc_mirror_channel *state = open_channel(mirror, channel);
    if (operation == SC_OP_STATE) {
        apply_states(state, channel, list);
        return;
    }
    uint32_t previous = sc_initial_units(channel), slot;
    for (token_reader tokens = open_tokens(list); tokens.left;) {
        uint32_t u = take_token(&tokens, &slot);
        if (operation == SC_OP_JUMP) {
            put_at_rest(mirror, channel, slot, previous += sc_unzigzag(u));
            continue;
        }
        sc_predictor *predictor = correct(state, channel, slot);
        if (operation == SC_OP_FIX)
            sc_predictor_fix(predictor, u);
        else if (operation == SC_OP_STEP)
            predictor->timing = sc_timing_with_shift(predictor->timing, u);
        else
            *predictor = (sc_predictor){predictor->p + sc_unzigzag(u), 0, 0, STOPPED};
    }
    state->some_stopped |= operation == SC_OP_SET;
}

sc_hash_sums sc_mirror_channels_hash(const sc_mirror *mirror) {
    sc_hash_sums hash = {0, 0};
    SC_EACH_CHANNEL(channel, mirror->used) {
        const sc_mirror_channel *state = mirror->channels[channel];
        for (uint32_t slot = 0, end = (uint32_t)SC_MIN(state->capacity, mirror->table.end); slot < end; slot++)
            if (state->cells[slot] && !sc_bits_has(state->moving, slot))
                *sc_hash_of_channel(&hash, channel) +=
                    sc_hash_channel(slot, channel, state->cells[slot] + sc_initial_units(channel));
        for (size_t i = 0; i < state->movers.count; i++)
            *sc_hash_of_channel(&hash, channel) +=
                sc_hash_channel(state->slots.items[i], channel, state->movers.items[i].p);
    }
    return hash;
}

/* ---- Blending. */

typedef struct {
    bool wraps;
    double unit, back, low, high;
} blender;

/* The blend counts back from P, so that an alpha of 1 gives the same number however a mirror reached this tick. */
static inline double blend(blender how, uint32_t before, uint32_t now) {
    double p = (int32_t)now, change = how.wraps ? (int32_t)(now - before) : p - (int32_t)before;
    double value = (p - how.back * change) * how.unit;
    value = value > how.low ? value : how.low;
    return value < how.high ? value : how.high;
}

static void blend_channel(const sc_mirror_channel *state, sc_channel channel, double alpha, double *values) {
    const sc_measure measure = sc_channels[channel].measure;
    const blender how = {.wraps = measure == SC_MEASURE_ANGLE,
                         .unit = 1 / sc_channels[channel].units,
                         .back = 1 - alpha,
                         .low = measure == SC_MEASURE_LEVEL || measure == SC_MEASURE_LENGTH ? 0 : -HUGE_VAL,
                         .high = measure == SC_MEASURE_LEVEL ? 255 : HUGE_VAL};
    const sc_predictor *movers = state->movers.items;
    const uint32_t *slots = state->slots.items;
    for (size_t i = 0; i < state->movers.count; i++)
        values[slots[i]] = blend(how, movers[i].p - movers[i].v, movers[i].p);
    /* The loop runs backwards, so that a mover's first correction is the one that counts. */
    for (size_t i = state->corrections.count; i--;) {
        sc_correction correction = state->corrections.items[i];
        values[slots[correction.mover]] = blend(how, correction.before, movers[correction.mover].p);
    }
}

void sc_mirror_blend(sc_mirror *mirror, double alpha) {
    SC_EACH_CHANNEL(channel, mirror->used)
        if (mirror->channels[channel]->movers.count)
            blend_channel(mirror->channels[channel], channel, sc_clamp(alpha, 0, 1), mirror->table.values[channel]);
}

bool sc_mirror_moving(const sc_mirror *mirror) {
    SC_EACH_CHANNEL(channel, mirror->used)
        if (mirror->channels[channel]->movers.count) return true;
    return false;
}
