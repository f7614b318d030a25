/* How finely each channel of each node must travel, so that every drawn corner keeps the promise of docs/protocol.md.
 *
 * An error in a node's channel is magnified by the zoom above it and the reach below it, and the errors along a chain
 * of parents add up. Following those exactly would cost more than the rest of encoding. So each node has bounds on its
 * values, with headroom where they move, and is looked at again only when it leaves them. */
#pragma once

#include "protocol/encoder/predictors.h"

/* The channels that move corners, in groups that share a bound. */
typedef enum {
    SC_ASPECT_POSITION,
    SC_ASPECT_SCALE,
    SC_ASPECT_SKEW, /* bounded by its tangent */
    SC_ASPECT_ANCHOR,
    SC_ASPECT_SIZE,
    SC_ASPECT_ROTATION, /* needs no bound */
    SC_ASPECT_NONE,
} sc_aspect;

typedef struct {
    float bounds[SC_ASPECT_ROTATION];
    float zoom;          /* the most that its own space can be magnified on the stage */
    float subtree_reach; /* the farthest that any descendant's corner has been able to get from its origin */
    uint32_t waiting;    /* children yet to be assessed, during sc_precision_settle */
    uint16_t depth, height;
    uint8_t moved; /* a bit for each aspect that has ever been awake */
    uint8_t progress;
} sc_envelope;

typedef struct {
    sc_envelope *envelopes; /* by slot */
    uint64_t *stale;        /* the slots whose tolerances sc_precision_settle may have changed */
    bool any_stale;
    size_t capacity;
    sc_indices invalid, assessed;
    float most_zoom;
} sc_precision;

void sc_precision_finish(sc_precision *precision);
void sc_precision_reserve(sc_precision *precision, size_t capacity);

/* These ask for a node to be looked at again. */
void sc_precision_made(sc_precision *precision, uint32_t slot);
void sc_precision_woken(sc_precision *precision, uint32_t slot, sc_channel channel);
void sc_precision_invalidate(sc_precision *precision, uint32_t slot);

/* Looks at them and at whatever depends on them. The caller clears `stale` when it has read it. */
void sc_precision_settle(sc_precision *precision, const sc_node_table *table);

sc_aspect sc_precision_aspect(sc_channel channel);
/* The most that the node's position can be magnified. */
double sc_precision_zoom_above(const sc_precision *precision, const sc_node_table *table, uint32_t slot);
/* In units, for a predictors's columns. */
uint32_t sc_precision_tolerance(const sc_precision *precision, const sc_node_table *table, uint32_t slot,
                                sc_channel channel);
uint32_t sc_precision_bound(const sc_precision *precision, uint32_t slot, sc_channel channel);
uint32_t sc_precision_centre(sc_channel channel);
