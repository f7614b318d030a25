#include "protocol/encoder/predictors.h"

#include <math.h>

#include "protocol/encoder/passes.h"

/* Adding this leaves a double's nearest integer, wrapped, in its low bits. */
#define ROUNDER 0x1.8p52
#define MAX_ANGLE_UNITS 0x1p50

/* Columns this small keep their memory when they empty, so that one ball that stops and starts allocates nothing. */
enum { KEPT_ENTRIES = 1024 };
enum { ENTRIES_PER_LINE = SC_CACHE_LINE / sizeof(uint32_t), VALUES_PER_LINE = SC_CACHE_LINE / sizeof(double) };

void sc_predictors_finish(sc_predictors *predictors) {
    free(predictors->columns[0]);
    *predictors = (sc_predictors){0};
}

/* The columns and `attention` share one block, so that a few predictors take a few adjacent cache lines. In a larger
 * block each column starts on a line, so that no vector lies across two. */
static void reserve(sc_predictors *predictors, uint32_t count) {
    if (count <= predictors->capacity) return;
    size_t old = predictors->capacity, capacity = sc_pass_padded(count + count / 8);
    if (capacity > SC_PREDICTORS_CHUNK) capacity += -capacity % ENTRIES_PER_LINE;
    uint32_t *before = predictors->columns[0];
    uint32_t *block = sc_alloc_lines(SC_COLUMN_COUNT * capacity + 2 * sc_bits_words(capacity), sizeof *block);
    for (size_t column = 0; column < SC_COLUMN_COUNT; column++) {
        uint32_t *moved = predictors->columns[column] = block + column * capacity;
        if (old) memcpy(moved, before + column * old, old * sizeof *block);
        memset(moved + old, 0, (capacity - old) * sizeof *block);
    }
    free(before);
    predictors->attention = (uint64_t *)(block + SC_COLUMN_COUNT * capacity);
    predictors->capacity = (uint32_t)capacity;
}

static void move(sc_predictors *predictors, uint32_t to, uint32_t from, uint32_t count) {
    for (int column = 0; count && column < SC_COLUMN_COUNT; column++)
        memmove(predictors->columns[column] + to, predictors->columns[column] + from, count * sizeof(uint32_t));
}

static uint32_t bisect(const uint32_t *slots, uint32_t low, uint32_t high, uint32_t slot) {
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (slots[middle] < slot)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

uint32_t sc_predictors_seek(const sc_predictors *predictors, uint32_t from, uint32_t slot) {
    const uint32_t *slots = predictors->columns[SC_COLUMN_SLOT];
    uint32_t high = from;
    for (uint32_t stride = 1; high < predictors->count && slots[high] < slot; stride *= 2) {
        from = high + 1;
        high += stride;
    }
    return bisect(slots, from, SC_MIN(high, predictors->count), slot);
}

/* The loop runs backwards, so that each old entry moves once. */
void sc_predictors_insert(sc_predictors *predictors, const sc_indices *slots, const uint32_t *rest, uint32_t initial) {
    uint32_t unmoved = predictors->count;
    reserve(predictors, predictors->count + (uint32_t)slots->count);
    predictors->count += (uint32_t)slots->count;
    for (uint32_t waiting = (uint32_t)slots->count; waiting; waiting--) {
        uint32_t slot = slots->items[waiting - 1], p = rest[slot] + initial;
        const uint32_t *present = predictors->columns[SC_COLUMN_SLOT];
        uint32_t place = unmoved && present[unmoved - 1] > slot ? bisect(present, 0, unmoved, slot) : unmoved;
        move(predictors, place + waiting, place, unmoved - place);
        unmoved = place;
        const uint32_t entry[SC_COLUMN_COUNT] = {slot, p, 0, 0, SC_TIMING_AT_REST, p, 0, INT32_MAX};
        for (int column = 0; column < SC_COLUMN_COUNT; column++)
            predictors->columns[column][place + waiting - 1] = entry[column];
    }
}

void sc_predictors_drop(sc_predictors *predictors, const sc_indices *entries) {
    for (uint32_t i = 0; i < entries->count; i++) {
        uint32_t start = entries->items[i] + 1,
                 end = i + 1 < entries->count ? entries->items[i + 1] : predictors->count;
        move(predictors, start - i - 1, start, end - start);
    }
    predictors->count -= (uint32_t)entries->count;
    if (!predictors->count && predictors->capacity > KEPT_ENTRIES) sc_predictors_finish(predictors);
}

static double unit_limit(sc_channel channel) {
    return sc_channels[channel].measure == SC_MEASURE_ANGLE ? MAX_ANGLE_UNITS : SC_MAX_UNITS;
}

static inline uint64_t bits_of(double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

uint32_t sc_channel_units(sc_channel channel, double value, bool *clamped) {
    double limit = unit_limit(channel), units = value * sc_channels[channel].units;
    if (!(fabs(units) <= limit)) {
        if (sc_channels[channel].measure == SC_MEASURE_ANGLE && isfinite(value)) {
            units = fmod(value, 512 * 360) * sc_channels[channel].units;
        } else {
            units = isnan(value) ? 0 : copysign(limit, value);
            *clamped = true;
        }
    }
    return (uint32_t)bits_of(units + ROUNDER);
}

/* Returns whether all were in range. Magnitudes compare as their bits do, with NaN above all. */
SC_IN_PASS bool round_values(const double *restrict values, size_t count, sc_channel channel,
                             uint32_t *restrict truths) {
    const double units = sc_channels[channel].units;
    uint64_t limit = bits_of(unit_limit(channel)), margins = 0;
    for (size_t i = 0; i < count; i++) {
        margins |= limit - (bits_of(values[i] * units) & INT64_MAX);
        truths[i] = (uint32_t)bits_of(values[i] * units + ROUNDER);
    }
    return !(margins >> 63);
}

/* An unbroken run of slots is read where it lies. Lanes past `count` hold the slots of old entries, or 0, so they are
 * safe to read. */
SC_IN_PASS void read_truths(const uint32_t *slots, uint32_t count, const sc_predictors_pass *pass, uint32_t *truths) {
    double gathered[SC_PREDICTORS_CHUNK];
    const double *values = pass->values + slots[0];
    size_t lanes = sc_pass_padded(count);
    if (count < lanes || slots[count - 1] - slots[0] >= count) {
        for (size_t i = 0; i < lanes; i++) gathered[i] = pass->values[slots[i]];
        values = gathered;
    }
    if (round_values(values, lanes, pass->channel, truths)) return;
    for (size_t i = 0; i < count; i++)
        truths[i] = sc_channel_units(pass->channel, pass->values[slots[i]], pass->clamped);
}

/* Advances up to 32 entries. Returns a bit for each one that needs attention, and gives one for each alarm. */
SC_IN_PASS uint32_t advance_run(const sc_predictors *predictors, size_t start, uint32_t count, const uint32_t *truths,
                                const sc_predictors_pass *pass, uint32_t *alarms) {
#define FOUR_BITS(from) 1u << (from), 2u << (from), 4u << (from), 8u << (from)
    static const uint32_t bits[32] = {FOUR_BITS(0),  FOUR_BITS(4),  FOUR_BITS(8),  FOUR_BITS(12),
                                      FOUR_BITS(16), FOUR_BITS(20), FOUR_BITS(24), FOUR_BITS(28)};
    uint32_t *const *columns = predictors->columns;
    uint32_t *ps = columns[SC_COLUMN_P] + start, *vs = columns[SC_COLUMN_V] + start;
    uint32_t *timings = columns[SC_COLUMN_TIMING] + start, *lasts = columns[SC_COLUMN_TRUTH] + start;
    const uint32_t *as = columns[SC_COLUMN_A] + start, *tolerances = columns[SC_COLUMN_TOLERANCE] + start;
    const uint32_t *bounds = columns[SC_COLUMN_BOUND] + start;
    const uint32_t centre = pass->centre, leap = pass->leap;
    const int32_t ticks_to_stop = (int32_t)(sc_ticks_to_stop(pass->channel) << SC_TIMING_SAME);
    uint32_t attention = 0, alarm = 0;
    SC_ARRAYS_APART
    for (size_t i = 0; i < sc_pass_padded(count); i++) {
        uint32_t truth = truths[i], change = truth - lasts[i], v = vs[i] + as[i], p = ps[i] + v;
        uint32_t timing = SC_TIMING_ADVANCED(timings[i]) + (1u << SC_TIMING_SAME);
        timing &= -(uint32_t)(change == 0) | ((1u << SC_TIMING_SAME) - 1);
        bool strayed = sc_beyond(truth - p, tolerances[i]), stopped = (int32_t)timing >= ticks_to_stop;
        bool escaped = sc_beyond(truth - centre, bounds[i]), leapt = sc_beyond(change, leap);
        attention |= bits[i] & -(uint32_t)(strayed | stopped);
        alarm |= bits[i] & -(uint32_t)(escaped | leapt);
        vs[i] = v;
        ps[i] = p;
        timings[i] = timing;
        lasts[i] = truth;
    }
    uint32_t used = (uint32_t)((UINT64_C(1) << count) - 1);
    *alarms |= alarm & used;
    return attention & used;
}

SC_IN_PASS void advance_chunk(const sc_predictors *predictors, uint32_t start, uint32_t count,
                              const sc_predictors_pass *pass, sc_indices *alarms) {
    uint32_t truths[SC_PREDICTORS_CHUNK], alarm = 0;
    read_truths(predictors->columns[SC_COLUMN_SLOT] + start, count, pass, truths);
    uint64_t attention = advance_run(predictors, start, SC_MIN(count, 32), truths, pass, &alarm);
    if (count > 32)
        attention |= (uint64_t)advance_run(predictors, start + 32, count - 32, truths + 32, pass, &alarm) << 32;
    predictors->attention[start / SC_PREDICTORS_CHUNK] = attention;
    if (alarm) SC_PUSH(*alarms, start);
}

/* The slots are prefetched furthest ahead, since they say which values to prefetch. */
SC_IN_PASS void fetch_ahead(const sc_predictors *predictors, uint32_t start, const double *values) {
    enum { SLOTS_AHEAD = 8 * SC_PREDICTORS_CHUNK, AHEAD = 3 * SC_PREDICTORS_CHUNK };
    if (predictors->count < SC_PREDICTORS_LARGE || start + SLOTS_AHEAD + SC_PREDICTORS_CHUNK > predictors->count)
        return;
#pragma GCC unroll 8
    for (int column = 0; column < SC_COLUMN_COUNT; column++) {
        const uint32_t *entries =
            predictors->columns[column] + start + (column == SC_COLUMN_SLOT ? SLOTS_AHEAD : AHEAD);
#pragma GCC unroll 4
        for (size_t i = 0; i < SC_PREDICTORS_CHUNK; i += ENTRIES_PER_LINE) __builtin_prefetch(entries + i);
    }
    const uint32_t *soon = predictors->columns[SC_COLUMN_SLOT] + start + AHEAD;
    size_t stride = soon[SC_PREDICTORS_CHUNK - 1] - soon[0] < SC_PREDICTORS_CHUNK ? VALUES_PER_LINE : 2;
    for (size_t i = 0; i < SC_PREDICTORS_CHUNK; i += stride) __builtin_prefetch(values + soon[i]);
}

/* Whole chunks get a copy of the code in which every length is a constant. */
SC_PASS void advance_chunks(sc_predictors predictors, sc_predictors_pass pass, sc_indices *alarms) {
    uint32_t start = 0;
    for (; predictors.count - start >= SC_PREDICTORS_CHUNK; start += SC_PREDICTORS_CHUNK) {
        fetch_ahead(&predictors, start, pass.values);
        advance_chunk(&predictors, start, SC_PREDICTORS_CHUNK, &pass, alarms);
    }
    if (start < predictors.count) advance_chunk(&predictors, start, predictors.count - start, &pass, alarms);
}

void sc_predictors_advance(sc_predictors *predictors, const sc_predictors_pass *pass, sc_indices *alarms) {
    advance_chunks(*predictors, *pass, alarms);
}
