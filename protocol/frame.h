/* The encoder and the mirror must agree on what is here: a frame's section codes, the predictor and the state hash. */
#pragma once

#include <string.h>

#include "protocol/node_table.h"
#include "shared/fetch.h"

/* A frame's sections have three ranges of codes. A resource's code is its sc_resource_type. The sections about nodes
 * follow from 16, in the order of this table, and then come those of the roles after the content.
 * A motion section's code is given by sc_motion_code. */
#define SC_NODE_SECTIONS(X) X(REMOVED) X(MADE) X(PLACED) X(FLAGS) X(FRAMES) X(NAMES) X(CONTENTS) X(FORGOTTEN) X(KINDS)

#define SC_SECTION_ENUM(ID) SC_SECTION_##ID,
typedef enum {
    SC_SECTION_APPENDED = 15, /* This section adds points to a path, and comes among the resources. */
    SC_NODE_SECTIONS(SC_SECTION_ENUM) SC_SECTION_NODES_END = SC_SECTION_KINDS + SC_ROLE_COUNT,
    SC_SECTION_MOTION = 32,
} sc_section;
_Static_assert(SC_RESOURCE_TYPE_END <= (int)SC_SECTION_APPENDED, "resources have the codes from 1 to 14");
_Static_assert(SC_SECTION_NODES_END <= SC_SECTION_MOTION, "the sections about nodes have the codes from 16 to 31");

static inline sc_section sc_role_section(sc_role role) { return role ? SC_SECTION_KINDS + role : SC_SECTION_CONTENTS; }
static inline sc_role sc_section_role(sc_section code) { return code > SC_SECTION_KINDS ? code - SC_SECTION_KINDS : 0; }

/* A mask travels as a hidden node, so that a viewer which knows no masks does not draw it. */
static inline unsigned sc_wire_flags(unsigned flags) { return flags & SC_MASK ? flags & ~SC_VISIBLE : flags; }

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

/* ---- Each state hash is a sum of terms, so that the encoder can update it as things change.
 *
 * The first hash is that of release 1.0, and the second covers what release 1.1 added. Deployed viewers compute both,
 * so whatever a later release adds must stay out of them. */

enum { SC_HASHED_CHANNELS = 20, SC_HASHED_FLAGS = 31 }; /* The first hash covers these channels and flags. */
_Static_assert(SC_CHANNEL_COUNT == 31 && SC_ROLE_COUNT == 6 && SC_ALL_FLAGS == 511 && SC_KIND_COUNT == 11,
               "the second hash covers all of these; leave any later one out of it, in C and in hash.ts");
/* These are the keys of the second hash's terms. A channel's key is its number, and a role's is SC_KEY_KIND + role. */
enum { SC_KEY_FLAGS, SC_KEY_KIND, SC_KEY_POINTS = 16 };

typedef struct {
    uint32_t first, second;
} sc_hash_sums;

/* Outside the codec, both hashes are one number, with the second in its high half. */
static inline uint64_t sc_hash_pack(sc_hash_sums sums) { return (uint64_t)sums.second << 32 | sums.first; }

static inline uint32_t *sc_hash_of_channel(sc_hash_sums *sums, sc_channel channel) {
    return (int)channel < SC_HASHED_CHANNELS ? &sums->first : &sums->second;
}

static inline uint32_t sc_hash_term(uint32_t slot, uint32_t key, uint32_t value) {
    uint32_t h = (slot * 32 + key + 1) * 0x9e3779b1u ^ value;
    h = (h ^ h >> 16) * 0x85ebca6bu;
    h = (h ^ h >> 13) * 0xc2b2ae35u;
    return h ^ h >> 16;
}

static inline uint32_t sc_hash_channel(uint32_t slot, sc_channel channel, uint32_t p) {
    return sc_hash_term(slot, channel, p) & -(uint32_t)(p != sc_initial_units(channel));
}

/* Returns the sum of a node's terms in the first hash, except those of its channels. */
static inline uint32_t sc_hash_node(const sc_node_table *table, uint32_t slot, uint32_t kind, uint32_t content) {
    const sc_slot *node = &table->slots[slot];
    double z = slot ? sc_node_table_z(table, slot) : 0;
    uint64_t bits = 0;
    if (z != 0) memcpy(&bits, &z, sizeof bits);
    return sc_hash_term(slot, 20, slot ? node->parent : 0) + sc_hash_term(slot, 21, (uint32_t)node->arrival) +
           sc_hash_term(slot, 22, (uint32_t)(bits ^ bits >> 32)) +
           sc_hash_term(slot, 23,
                        kind | (sc_wire_flags(node->flags) & SC_HASHED_FLAGS) << 8 | (uint32_t)node->frame << 16) +
           sc_hash_term(slot, 24, content);
}

/* A value of 0 has no term in the second hash, so that hash is 0 for a scene that release 1.0 could show. */
static inline uint32_t sc_hash_unless_zero(uint32_t slot, uint32_t key, uint32_t value) {
    return value ? sc_hash_term(slot, key, value) : 0;
}

/* Returns the terms of a node's flags and kind in the second hash. */
static inline uint32_t sc_hash_node_second(const sc_node_table *table, uint32_t slot) {
    const sc_slot *node = &table->slots[slot];
    return sc_hash_unless_zero(slot, SC_KEY_FLAGS, node->flags & ~SC_HASHED_FLAGS) +
           sc_hash_unless_zero(slot, SC_KEY_KIND, sc_kinds[node->kind].stand_in == node->kind ? 0 : node->kind);
}

/* A node's resource ids, as they travel, are kept in a column for each role after the content. */
typedef struct {
    SC_ARRAY(uint32_t) columns[SC_ROLE_COUNT];
} sc_role_ids;

static inline uint32_t sc_role_id(const sc_role_ids *ids, uint32_t slot, sc_role role) {
    return slot < ids->columns[role].count ? ids->columns[role].items[slot] : 0;
}

/* Stores an id, and returns what that adds to the second hash. */
static inline uint32_t sc_role_set_id(sc_role_ids *ids, uint32_t slot, sc_role role, uint32_t id) {
    uint32_t old = sc_role_id(ids, slot, role), key = SC_KEY_KIND + role;
    if (id == old) return 0;
    while (ids->columns[role].count <= slot) SC_PUSH(ids->columns[role], 0);
    ids->columns[role].items[slot] = id;
    return sc_hash_unless_zero(slot, key, id) - sc_hash_unless_zero(slot, key, old);
}

static inline void sc_role_ids_finish(sc_role_ids *ids) {
    for (sc_role role = 0; role < SC_ROLE_COUNT; role++) free(ids->columns[role].items);
}
