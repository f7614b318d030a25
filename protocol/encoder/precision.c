#include "protocol/encoder/precision.h"

#include <math.h>

/* A corner may be off by 0.25. Of that, 0.02 is left for the units themselves, the root has a little, and the nodes
 * of the longest chain below it share the rest equally. */
#define ROOT_SHARE 0.01
#define CHAIN_SHARE 0.22
/* Position gets this part of a node's share, which lets a lone node's x and y both take a step of 2^9. */
#define POSITION_PART 0.805
#define OUTLINE_ERROR 0.1 /* A stroke or a corner's radius may be off by this much. */
#define LEAST_REACH 16.0
#define HUGE_BOUND 1e30 /* This keeps floats finite, so that 0 times a bound is 0. */

enum { COARSEST_SHIFT = 9, LEVEL_TOLERANCE = 2 << SC_DEFAULT_SHIFT };
/* The end of an arc may be off by 0.006 degrees, and that of a trimmed path by 1/131072 of its length. */
enum { OUTLINE_END_TOLERANCE = 128 };
enum { SETTLED, INVALID, ASSESSED };

static const struct {
    sc_channel first; /* This is the first of the aspect's two channels. */
    double headroom, least;
} aspects[SC_ASPECT_ROTATION] = {
    [SC_ASPECT_POSITION] = {SC_X, 2, 128},
    [SC_ASPECT_SCALE] = {SC_SCALE_X, 1.25, 1}, /* Scale has little headroom, because it compounds down a chain. */
    [SC_ASPECT_SKEW] = {SC_SKEW_X, 1.5, 0.125},
    [SC_ASPECT_ANCHOR] = {SC_ANCHOR_X, 2, 0.5},
    [SC_ASPECT_SIZE] = {SC_WIDTH, 1.5, 32},
};

sc_aspect sc_precision_aspect(sc_channel channel) {
    switch (channel) {
    case SC_X:
    case SC_Y: return SC_ASPECT_POSITION;
    case SC_SCALE_X:
    case SC_SCALE_Y: return SC_ASPECT_SCALE;
    case SC_SKEW_X:
    case SC_SKEW_Y: return SC_ASPECT_SKEW;
    case SC_ANCHOR_X:
    case SC_ANCHOR_Y: return SC_ASPECT_ANCHOR;
    case SC_WIDTH:
    case SC_HEIGHT: return SC_ASPECT_SIZE;
    case SC_ROTATION: return SC_ASPECT_ROTATION;
    default: return SC_ASPECT_NONE;
    }
}

void sc_precision_finish(sc_precision *precision) {
    free(precision->envelopes);
    free(precision->stale);
    free(precision->invalid.items);
    free(precision->assessed.items);
}

void sc_precision_reserve(sc_precision *precision, size_t capacity) {
    size_t old = precision->capacity;
    precision->envelopes = sc_extend(precision->envelopes, old, capacity, sizeof *precision->envelopes);
    precision->stale = sc_extend(precision->stale, sc_bits_words(old), sc_bits_words(capacity), sizeof(uint64_t));
    precision->capacity = capacity;
}

void sc_precision_invalidate(sc_precision *precision, uint32_t slot) {
    if (precision->envelopes[slot].progress != SETTLED) return;
    precision->envelopes[slot].progress = INVALID;
    SC_PUSH(precision->invalid, slot);
}

void sc_precision_made(sc_precision *precision, uint32_t slot) {
    precision->envelopes[slot] = (sc_envelope){.progress = precision->envelopes[slot].progress};
    sc_precision_invalidate(precision, slot);
}

void sc_precision_woken(sc_precision *precision, uint32_t slot, sc_channel channel) {
    sc_aspect aspect = sc_precision_aspect(channel);
    if (aspect != SC_ASPECT_NONE) precision->envelopes[slot].moved |= 1 << aspect;
    sc_precision_invalidate(precision, slot);
}

static double capped(double value) { return value < HUGE_BOUND ? value : HUGE_BOUND; }

/* Returns the most that the node's own transform stretches anything. */
static double gain(const sc_envelope *node) {
    return node->bounds[SC_ASPECT_SCALE] * (1.0 + node->bounds[SC_ASPECT_SKEW]);
}

/* Returns the distance from the node's anchor to the farthest corner of its subtree, in its own space. */
static double reach(const sc_envelope *node) {
    double own = M_SQRT2 * node->bounds[SC_ASPECT_SIZE] * (0.5 + node->bounds[SC_ASPECT_ANCHOR]);
    return SC_MAX(own + node->subtree_reach, LEAST_REACH);
}

static inline double magnitude(const sc_node_table *table, uint32_t slot, sc_aspect aspect) {
    sc_channel first = aspects[aspect].first;
    double a = sc_node_table_get(table, slot, first), b = sc_node_table_get(table, slot, first + 1);
    if (aspect == SC_ASPECT_ANCHOR) return SC_MAX(fabs(a - 0.5), fabs(b - 0.5));
    if (aspect == SC_ASPECT_SKEW && (a != 0 || b != 0))
        return fmax(fabs(tan(a * SC_RADIANS_PER_DEGREE)), fabs(tan(b * SC_RADIANS_PER_DEGREE)));
    /* Glyphs do not shrink with a label's box, and a path's points are not confined to its box. */
    const sc_resource *content = aspect == SC_ASPECT_SIZE ? sc_node_table_content(table, slot) : NULL;
    if (content && content->type == SC_RESOURCE_TEXT) a = fmax(a, fmax(content->width, content->height));
    if (content && content->type == SC_RESOURCE_PATH) a += 2 * fmax(content->width, content->height);
    return SC_MAX(fabs(a), fabs(b));
}

/* A bound is raised as soon as it is passed, and lowered only when it is far too high. */
static void assess(sc_envelope *node, const sc_node_table *table, uint32_t slot) {
#pragma GCC unroll 8
    for (sc_aspect aspect = 0; aspect < SC_ASPECT_ROTATION; aspect++) {
        double value = capped(magnitude(table, slot, aspect));
        if (!(node->moved >> aspect & 1)) {
            node->bounds[aspect] = (float)value;
            continue;
        }
        double wanted = SC_MAX(value * aspects[aspect].headroom, aspects[aspect].least);
        if (value * 1.001 >= node->bounds[aspect] || wanted * 4 < node->bounds[aspect] ||
            node->bounds[aspect] < aspects[aspect].least)
            node->bounds[aspect] = (float)wanted;
    }
    if (!table->slots[slot].first_child) node->subtree_reach = node->height = 0;
}

/* Assesses children before parents. A parent's reach and height only rise, so its other children need no visit. */
static void climb(sc_precision *precision, const sc_node_table *table, uint32_t slot) {
    for (sc_envelope *node = &precision->envelopes[slot]; node->progress == INVALID && !node->waiting;) {
        assess(node, table, slot);
        node->progress = ASSESSED;
        precision->assessed.items[precision->assessed.count++] = slot;
        if (slot == SC_ROOT) return;
        slot = table->slots[slot].parent;
        sc_envelope *parent = &precision->envelopes[slot];
        float farthest = (float)capped(M_SQRT2 * node->bounds[SC_ASPECT_POSITION] + gain(node) * reach(node));
        parent->subtree_reach = SC_MAX(parent->subtree_reach, farthest);
        parent->height = SC_MAX(parent->height, node->height + 1);
        parent->waiting--;
        node = parent;
    }
}

double sc_precision_zoom_above(const sc_precision *precision, const sc_node_table *table, uint32_t slot) {
    return slot == SC_ROOT ? 1 : precision->envelopes[table->slots[slot].parent].zoom;
}

/* Takes zoom and depth from the parent. Returns whether its children must do so too. */
static bool inherit(sc_precision *precision, const sc_node_table *table, uint32_t slot) {
    sc_envelope *node = &precision->envelopes[slot];
    float zoom = (float)capped(sc_precision_zoom_above(precision, table, slot) * gain(node));
    uint16_t depth = slot == SC_ROOT ? 0 : precision->envelopes[table->slots[slot].parent].depth + 1;
    bool changed = zoom > node->zoom || zoom * 1.5f < node->zoom || depth != node->depth;
    if (changed) {
        node->zoom = zoom;
        node->depth = depth;
    }
    if (table->slots[slot].first_child) precision->most_zoom = SC_MAX(precision->most_zoom, node->zoom);
    sc_bits_add(precision->stale, slot);
    return changed;
}

/* Passes zoom and depth down a subtree, in any order of siblings so that nothing is sorted. It skips the nodes that
 * are still to be settled. */
static void spread(sc_precision *precision, const sc_node_table *table, uint32_t top) {
    for (uint32_t slot = top;;) {
        bool descend = precision->envelopes[slot].progress == SETTLED && inherit(precision, table, slot);
        if (descend && table->slots[slot].first_child) {
            slot = table->slots[slot].first_child;
            continue;
        }
        while (slot != top && !table->slots[slot].next) slot = table->slots[slot].parent;
        if (slot == top) return;
        slot = table->slots[slot].next;
    }
}

void sc_precision_settle(sc_precision *precision, const sc_node_table *table) {
    sc_indices *invalid = &precision->invalid, *assessed = &precision->assessed;
    if (!invalid->count) return;
    for (size_t i = 0; i < invalid->count; i++) {
        uint32_t slot = invalid->items[i], parent = table->slots[slot].parent;
        if (!sc_node_table_live(table, slot)) /* The node was marked on an earlier tick, and has since been removed. */
            precision->envelopes[slot].progress = SETTLED;
        if (parent == SC_NO_SLOT) continue;
        precision->envelopes[parent].waiting++;
        sc_precision_invalidate(precision, parent);
    }
    SC_RESERVE(*assessed, invalid->capacity);
    for (size_t i = 0; i < invalid->count; i++) climb(precision, table, invalid->items[i]);
    for (invalid->count = 0; assessed->count;) {
        uint32_t slot = assessed->items[--assessed->count];
        precision->envelopes[slot].progress = SETTLED;
        spread(precision, table, slot);
    }
    precision->any_stale = true;
}

/* Returns how far a corner can move on the stage if both channels of the aspect are off by 1. */
static double leverage(const sc_envelope *node, double zoom_above, sc_aspect aspect) {
    double skew = node->bounds[SC_ASPECT_SKEW], zoom = zoom_above * gain(node);
    switch (aspect) {
    case SC_ASPECT_POSITION: return M_SQRT2 * zoom_above;
    case SC_ASPECT_SCALE: return zoom_above * (1 + skew) * reach(node);
    case SC_ASPECT_SKEW: return zoom / (1 + skew) * (1 + skew * skew) * reach(node) * SC_RADIANS_PER_DEGREE;
    case SC_ASPECT_ANCHOR: return M_SQRT2 * zoom * node->bounds[SC_ASPECT_SIZE];
    case SC_ASPECT_SIZE: return M_SQRT2 * zoom * (0.5 + node->bounds[SC_ASPECT_ANCHOR]);
    case SC_ASPECT_ROTATION: return zoom * reach(node) * SC_RADIANS_PER_DEGREE;
    default: return zoom;
    }
}

/* Position has most of the node's share, since it is what moves most. The other aspects that move split the rest. */
static double allowance(const sc_envelope *node, sc_aspect aspect) {
    if (aspect == SC_ASPECT_NONE) return OUTLINE_ERROR;
    double share = node->depth ? CHAIN_SHARE / (node->depth + node->height) : ROOT_SHARE;
    unsigned position = 1 << SC_ASPECT_POSITION;
    if (aspect == SC_ASPECT_POSITION) return node->moved == position ? share : share * POSITION_PART;
    return share * (node->moved & position ? 1 - POSITION_PART : 1) / __builtin_popcount(node->moved & ~position);
}

uint32_t sc_precision_tolerance(const sc_precision *precision, const sc_node_table *table, uint32_t slot,
                                sc_channel channel) {
    int hint = sc_node_table_step_hint(table, slot, channel);
    if (hint != SC_NO_STEP_HINT) return 2u << hint;
    if (sc_channels[channel].measure == SC_MEASURE_LEVEL) return LEVEL_TOLERANCE;
    if (channel >= SC_TRIM_START && channel <= SC_SWEEP) return OUTLINE_END_TOLERANCE;
    const sc_envelope *node = &precision->envelopes[slot];
    sc_aspect aspect = sc_precision_aspect(channel);
    double allowed = allowance(node, aspect) * sc_channels[channel].units;
    double lever = leverage(node, sc_precision_zoom_above(precision, table, slot), aspect);
    if (allowed >= lever * (2 << COARSEST_SHIFT)) return 2 << COARSEST_SHIFT;
    if (!(allowed >= lever * 2)) return 0;
    return 1u << (31 - __builtin_clz((uint32_t)(allowed / lever)));
}

uint32_t sc_precision_centre(sc_channel channel) {
    return sc_precision_aspect(channel) == SC_ASPECT_ANCHOR ? sc_initial_units(channel) : 0;
}

uint32_t sc_precision_bound(const sc_precision *precision, uint32_t slot, sc_channel channel) {
    sc_aspect aspect = sc_precision_aspect(channel);
    if (aspect >= SC_ASPECT_ROTATION) return INT32_MAX;
    double bound = precision->envelopes[slot].bounds[aspect];
    if (aspect == SC_ASPECT_SKEW) bound = atan(bound) / SC_RADIANS_PER_DEGREE;
    return (uint32_t)SC_MIN(bound * sc_channels[channel].units, INT32_MAX);
}
