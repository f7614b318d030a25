/* This module decides how finely each channel of each node must be sent, so that every drawn corner is within the
 * precision that docs/protocol.md states. An error in a node's channel is magnified by the zoom above it and the
 * reach below it, and the errors along a chain of parents add up. Following those exactly would cost more than the
 * rest of encoding. So each node has bounds on its values, with headroom where they move, and is assessed again only
 * when it leaves them. */
#pragma once

#include "protocol/encoder/predictors.h"

/* An aspect is a group of channels that move corners and share a bound. */
typedef enum {
    SC_ASPECT_POSITION,
    SC_ASPECT_SCALE,
    SC_ASPECT_SKEW, /* Skew is bounded by its tangent. */
    SC_ASPECT_ANCHOR,
    SC_ASPECT_SIZE,
    SC_ASPECT_ROTATION, /* Rotation needs no bound. */
    SC_ASPECT_NONE,
} sc_aspect;

typedef struct {
    float bounds[SC_ASPECT_ROTATION];
    float zoom;          /* The node's own space is magnified at most this much on the stage. */
    float subtree_reach; /* No descendant's corner has been able to get farther than this from the node's origin. */
    uint32_t waiting;    /* During sc_precision_settle, this many children are yet to be assessed. */
    uint16_t depth, height;
    uint8_t moved; /* There is a bit for each aspect that has ever been awake. */
    uint8_t progress;
} sc_envelope;

typedef struct {
    sc_envelope *envelopes; /* There is one for each slot. */
    uint64_t *stale;        /* sc_precision_settle may have changed the tolerances of these slots. */
    bool any_stale;
    size_t capacity;
    sc_indices invalid, assessed;
    float most_zoom;
} sc_precision;

void sc_precision_finish(sc_precision *precision);
void sc_precision_reserve(sc_precision *precision, size_t capacity);

/* These three mark a node to be assessed again. */
void sc_precision_made(sc_precision *precision, uint32_t slot);
void sc_precision_woken(sc_precision *precision, uint32_t slot, sc_channel channel);
void sc_precision_invalidate(sc_precision *precision, uint32_t slot);

/* Assesses the marked nodes and whatever depends on them. The caller clears `stale` when it has read it. */
void sc_precision_settle(sc_precision *precision, const sc_node_table *table);

sc_aspect sc_precision_aspect(sc_channel channel);
/* Returns the most that the node's position can be magnified. */
double sc_precision_zoom_above(const sc_precision *precision, const sc_node_table *table, uint32_t slot);
/* These three return wire units, for the predictors' columns. */
uint32_t sc_precision_tolerance(const sc_precision *precision, const sc_node_table *table, uint32_t slot,
                                sc_channel channel);
uint32_t sc_precision_bound(const sc_precision *precision, uint32_t slot, sc_channel channel);
uint32_t sc_precision_centre(sc_channel channel);
