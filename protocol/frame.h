/* The encoder and the mirror must agree on what is here: a frame's section codes, the predictor and the state hash. */
#pragma once

#include <string.h>

#include "protocol/node_table.h"
#include "shared/fetch.h"

/* A frame's sections have three ranges of codes. A resource's code is its sc_resource_type. The sections about nodes
 * follow from 16, in the order of this table. A motion section's code is given by sc_motion_code. */
#define SC_NODE_SECTIONS(X) X(REMOVED) X(MADE) X(PLACED) X(FLAGS) X(FRAMES) X(NAMES) X(CONTENTS) X(FORGOTTEN)

#define SC_SECTION_ENUM(ID) SC_SECTION_##ID,
typedef enum {
    SC_SECTION_LAST_RESOURCE = 15,
    SC_NODE_SECTIONS(SC_SECTION_ENUM) SC_SECTION_NODES_END,
    SC_SECTION_MOTION = 32,
} sc_section;
_Static_assert(SC_RESOURCE_TYPE_END <= SC_SECTION_LAST_RESOURCE + 1, "resources have the codes from 1 to 15");
_Static_assert(SC_SECTION_NODES_END <= SC_SECTION_MOTION, "the sections about nodes have the codes from 16 to 31");

#define SC_OPERATIONS(X) X(JUMP) X(STEP) X(FIX) X(SET) X(STATE)
#define SC_OPERATION_ENUM(ID) SC_OP_##ID,
typedef enum { SC_OPERATIONS(SC_OPERATION_ENUM) SC_OP_COUNT } sc_operation;

enum {
    SC_MOTION_STRIDE = 8,
    SC_MAX_TOKEN_BITS = 10, /* With this many bits, a token with the largest gap still fits in 31 bits. */
    SC_TOKEN_OFFSET = 32,   /* MessagePack's one-byte integers start at -32 */
    SC_MAX_SHIFT = 24,
    SC_DEFAULT_SHIFT = 8,
    SC_MAX_INTERVAL = 32,
    SC_MAX_RESOURCES = 1 << 22,
};

static inline unsigned sc_motion_code(sc_channel channel, sc_operation operation) {
    return SC_SECTION_MOTION + SC_MOTION_STRIDE * channel + operation;
}

/* Returns a channel's initial value in wire units, which are unsigned so that they wrap. */
static inline uint32_t sc_initial_units(sc_channel channel) {
    return (uint32_t)(sc_channels[channel].initial * sc_channels[channel].units);
}

static inline uint32_t sc_zigzag(uint32_t value) { return value << 1 ^ -(value >> 31); }
static inline uint32_t sc_unzigzag(uint32_t u) { return u >> 1 ^ -(u & 1); }

/* ---- The predictor. */

/* A predictor has a position, a velocity and an acceleration. `timing` packs n, m and the step's shift as a key
 * frame does. Its higher bits belong to the predictor's owner, and the functions here keep them. */
typedef struct {
    uint32_t p, v, a, timing;
} sc_predictor;

enum {
    SC_TIMING_M = 6,
    SC_TIMING_SHIFT = 12,
    SC_TIMING_MASK = (1 << 17) - 1,
    SC_TIMING_AT_REST = SC_MAX_INTERVAL | SC_DEFAULT_SHIFT << SC_TIMING_SHIFT,
};

static inline unsigned sc_timing_shift(uint32_t timing) { return (timing & SC_TIMING_MASK) >> SC_TIMING_SHIFT; }

static inline uint32_t sc_timing_with_shift(uint32_t timing, unsigned shift) {
    return (timing & ~(31u << SC_TIMING_SHIFT)) | shift << SC_TIMING_SHIFT;
}

/* This adds 1 to n unless n is 32. It also works on a vector of timings. */
#define SC_TIMING_ADVANCED(timing) ((timing) + (~(timing) >> 5 & 1))

/* Applies a fix. Its three cases are one formula with different weights, since a branch here would be unpredictable.
 * Dividing doubles is exact at these sizes, and quicker than 64-bit division on most processors. n must not be 0. */
static inline void sc_predictor_fix(sc_predictor *predictor, uint32_t u) {
    int32_t n = predictor->timing & 63, m = predictor->timing >> SC_TIMING_M & 63;
    uint32_t size = ((u >> 1) + 2) << sc_timing_shift(predictor->timing), e = (size ^ -(u & 1)) + (u & 1);
    int32_t smooth = -((u < 4) | (n <= 2)), curved = smooth & -(m != 0);
    int32_t divisor = (1 + ((n - 1) & smooth)) * (1 + ((n + m - 1) & curved));
    double error = (int32_t)e;
    predictor->p += e;
    predictor->v += (uint32_t)(int64_t)(error * (1 + ((2 * n + m - 2) & curved)) / divisor);
    predictor->a += (uint32_t)(int64_t)(error * (2 & curved) / divisor);
    predictor->timing = (predictor->timing & ~((1u << SC_TIMING_SHIFT) - 1)) | (uint32_t)(n & smooth) << SC_TIMING_M;
}

/* ---- The state hash is a sum of terms, so that the encoder can update it as things change. */

/* The hash of release 1.0 covers these channels and flags, and no later ones. */
enum { SC_HASHED_CHANNELS = 20, SC_HASHED_FLAGS = 31 };

static inline uint32_t sc_hash_term(uint32_t slot, uint32_t key, uint32_t value) {
    uint32_t h = (slot * 32 + key + 1) * 0x9e3779b1u ^ value;
    h = (h ^ h >> 16) * 0x85ebca6bu;
    h = (h ^ h >> 13) * 0xc2b2ae35u;
    return h ^ h >> 16;
}

static inline uint32_t sc_hash_channel(uint32_t slot, sc_channel channel, uint32_t p) {
    bool hashed = p != sc_initial_units(channel) && (int)channel < SC_HASHED_CHANNELS;
    return sc_hash_term(slot, channel, p) & -(uint32_t)hashed;
}

/* Returns the sum of a node's terms, except those of its channels. */
static inline uint32_t sc_hash_node(const sc_node_table *table, uint32_t slot, uint32_t kind, uint32_t content) {
    const sc_slot *node = &table->slots[slot];
    double z = slot ? sc_node_table_z(table, slot) : 0;
    uint64_t bits = 0;
    if (z != 0) memcpy(&bits, &z, sizeof bits);
    return sc_hash_term(slot, 20, slot ? node->parent : 0) + sc_hash_term(slot, 21, (uint32_t)node->arrival) +
           sc_hash_term(slot, 22, (uint32_t)(bits ^ bits >> 32)) +
           sc_hash_term(slot, 23, kind | (node->flags & SC_HASHED_FLAGS) << 8 | (uint32_t)node->frame << 16) +
           sc_hash_term(slot, 24, content);
}
