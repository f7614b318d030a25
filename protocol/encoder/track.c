#include "protocol/encoder/track.h"

#include <math.h>

/* The compiler's portable vectors: SSE2 on x86-64, NEON on ARM, plain arithmetic elsewhere. */
enum { LANES = 4 };
typedef uint32_t words __attribute__((vector_size(16)));
typedef int32_t signed_words __attribute__((vector_size(16)));
typedef uint64_t long_pair __attribute__((vector_size(16)));
typedef double double_pair __attribute__((vector_size(16)));

/* Adding this leaves a double's nearest integer, wrapped, in its low bits. */
#define ROUNDER 0x1.8p52
#define MAX_ANGLE_UNITS 0x1p50

/* A track this small keeps its memory when it empties, so that one ball that stops and starts allocates nothing. */
enum { KEPT_ENTRIES = 1024 };

void sc_track_finish(sc_track *track) {
    free(track->columns[0]);
    *track = (sc_track){0};
}

/* The columns, then `attention`, share one block: a small track is a few adjacent cache lines, not nine scattered ones.
 */
static void reserve(sc_track *track, uint32_t count) {
    if (count <= track->capacity) return;
    size_t old = track->capacity, capacity = (count + count / 8 + LANES - 1) / LANES * LANES;
    uint32_t *block =
        sc_resize(track->columns[0], SC_TRACK_COLUMNS * capacity + 2 * sc_bits_words(capacity), sizeof *block);
    for (size_t column = SC_TRACK_COLUMNS; column--;) {
        uint32_t *moved = track->columns[column] = block + column * capacity;
        memmove(moved, block + column * old, old * sizeof *block);
        memset(moved + old, 0, (capacity - old) * sizeof *block);
    }
    track->attention = (uint64_t *)(block + SC_TRACK_COLUMNS * capacity);
    track->capacity = (uint32_t)capacity;
}

static void move(sc_track *track, uint32_t to, uint32_t from, uint32_t count) {
    for (int column = 0; count && column < SC_TRACK_COLUMNS; column++)
        memmove(track->columns[column] + to, track->columns[column] + from, count * sizeof(uint32_t));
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

uint32_t sc_track_seek(const sc_track *track, uint32_t from, uint32_t slot) {
    const uint32_t *slots = track->columns[SC_TRACK_SLOT];
    uint32_t high = from;
    for (uint32_t stride = 1; high < track->count && slots[high] < slot; stride *= 2) {
        from = high + 1;
        high += stride;
    }
    return bisect(slots, from, SC_MIN(high, track->count), slot);
}

/* From the back, so that each old entry moves once. */
void sc_track_insert(sc_track *track, const sc_indices *slots, const uint32_t *rest, uint32_t initial) {
    uint32_t unmoved = track->count;
    reserve(track, track->count + (uint32_t)slots->count);
    track->count += (uint32_t)slots->count;
    for (uint32_t waiting = (uint32_t)slots->count; waiting; waiting--) {
        uint32_t slot = slots->items[waiting - 1], p = rest[slot] + initial;
        const uint32_t *present = track->columns[SC_TRACK_SLOT];
        uint32_t place = unmoved && present[unmoved - 1] > slot ? bisect(present, 0, unmoved, slot) : unmoved;
        move(track, place + waiting, place, unmoved - place);
        unmoved = place;
        const uint32_t entry[SC_TRACK_COLUMNS] = {slot, p, 0, 0, SC_TIMING_AT_REST, p, 0, INT32_MAX};
        for (int column = 0; column < SC_TRACK_COLUMNS; column++)
            track->columns[column][place + waiting - 1] = entry[column];
    }
}

void sc_track_drop(sc_track *track, const sc_indices *entries) {
    for (uint32_t i = 0; i < entries->count; i++) {
        uint32_t start = entries->items[i] + 1, end = i + 1 < entries->count ? entries->items[i + 1] : track->count;
        move(track, start - i - 1, start, end - start);
    }
    track->count -= (uint32_t)entries->count;
    if (!track->count && track->capacity > KEPT_ENTRIES) sc_track_finish(track);
}

static double unit_limit(sc_channel channel) {
    return sc_channels[channel].measure == SC_MEASURE_ANGLE ? MAX_ANGLE_UNITS : SC_MAX_UNITS;
}

uint32_t sc_track_units(sc_channel channel, double value, bool *clamped) {
    double limit = unit_limit(channel), units = value * sc_channels[channel].units;
    if (!(fabs(units) <= limit)) {
        if (sc_channels[channel].measure == SC_MEASURE_ANGLE && isfinite(value)) {
            units = fmod(value, 512 * 360) * sc_channels[channel].units;
        } else {
            units = isnan(value) ? 0 : copysign(limit, value);
            *clamped = true;
        }
    }
    uint64_t bits;
    units += ROUNDER;
    memcpy(&bits, &units, sizeof bits);
    return (uint32_t)bits;
}

static inline words load(const uint32_t *from) {
    words loaded;
    memcpy(&loaded, from, sizeof loaded);
    return loaded;
}

static inline void save(uint32_t *to, words value) { memcpy(to, &value, sizeof value); }
static inline uint32_t either(words lanes) { return lanes[0] | lanes[1] | lanes[2] | lanes[3]; }
static inline words beyond(words difference, words bound) { return (words)(difference + bound > bound + bound); }

/* Lanes past `count` hold the slots of old entries, or 0, so they are safe to read. */
static void read_truth(const uint32_t *slots, uint32_t count, const sc_track_pass *pass, uint32_t *truth) {
    const double *values = pass->values;
    const double units = sc_channels[pass->channel].units, limit = unit_limit(pass->channel);
    words in_range = ~(words){0};
    for (uint32_t i = 0; i < count; i += LANES) {
        double_pair low = (double_pair){values[slots[i]], values[slots[i + 1]]} * units;
        double_pair high = (double_pair){values[slots[i + 2]], values[slots[i + 3]]} * units;
        in_range &= (words)((double_pair)((long_pair)low & INT64_MAX) <= limit);
        in_range &= (words)((double_pair)((long_pair)high & INT64_MAX) <= limit);
        enum { LOW = __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__ };
        words first = (words)(low + ROUNDER), second = (words)(high + ROUNDER);
        save(truth + i, (words){first[LOW], first[LOW + 2], second[LOW], second[LOW + 2]});
    }
    if (!either(~in_range)) return;
    for (uint32_t i = 0; i < count; i++) truth[i] = sc_track_units(pass->channel, values[slots[i]], pass->clamped);
}

/* Advances up to 32 entries. Returns a bit for each one that needs attention, and gives one for each alarm. */
static inline uint32_t advance_run(uint32_t *const *columns, uint32_t start, uint32_t count, const uint32_t *truths,
                                   const sc_track_pass *pass, uint32_t *alarms) {
    uint32_t *ps = columns[SC_TRACK_P] + start, *vs = columns[SC_TRACK_V] + start;
    uint32_t *timings = columns[SC_TRACK_TIMING] + start, *lasts = columns[SC_TRACK_TRUTH] + start;
    const uint32_t *as = columns[SC_TRACK_A] + start, *tolerances = columns[SC_TRACK_TOLERANCE] + start;
    const uint32_t *bounds = columns[SC_TRACK_BOUND] + start;
    const uint32_t centre = pass->centre;
    const int32_t patient = (int32_t)(sc_track_patience(pass->channel) << SC_TRACK_SAME) - 1;
    const words leap = (words){0} + pass->leap;
    words attention = {0}, alarm = {0}, bit = {1, 2, 4, 8};
    for (uint32_t i = 0; i < count; i += LANES, bit <<= LANES) {
        words truth = load(truths + i), change = truth - load(lasts + i), timing = load(timings + i);
        words v = load(vs + i) + load(as + i), p = load(ps + i) + v;
        timing = SC_TIMING_ADVANCED(timing) + (1u << SC_TRACK_SAME);
        timing &= (words)(change == 0) | ((1u << SC_TRACK_SAME) - 1);
        attention |= bit & (beyond(truth - p, load(tolerances + i)) | (words)((signed_words)timing > patient));
        alarm |= bit & (beyond(truth - centre, load(bounds + i)) | beyond(change, leap));
        save(vs + i, v);
        save(ps + i, p);
        save(timings + i, timing);
        save(lasts + i, truth);
    }
    uint32_t used = (uint32_t)((UINT64_C(1) << count) - 1);
    *alarms |= either(alarm) & used;
    return either(attention) & used;
}

void sc_track_advance(sc_track *track, const sc_track_pass *pass, sc_indices *alarms) {
    for (uint32_t start = 0; start < track->count; start += SC_TRACK_CHUNK) {
        uint32_t truth[SC_TRACK_CHUNK], count = SC_MIN(track->count - start, (uint32_t)SC_TRACK_CHUNK), alarm = 0;
        uint64_t attention = 0;
        read_truth(track->columns[SC_TRACK_SLOT] + start, count, pass, truth);
        for (uint32_t i = 0; i < count; i += 32)
            attention |=
                (uint64_t)advance_run(track->columns, start + i, SC_MIN(count - i, 32), truth + i, pass, &alarm) << i;
        track->attention[start / SC_TRACK_CHUNK] = attention;
        if (alarm) SC_PUSH(*alarms, start);
    }
}
