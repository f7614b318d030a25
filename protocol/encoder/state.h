/* The encoder's insides, for its own files. */
#pragma once

#include "protocol/encoder.h"
#include "protocol/encoder/catalog.h"
#include "protocol/encoder/motion.h"

/* What viewers were last told of a node. */
typedef struct {
    uint32_t parent, content;
    uint32_t hash; /* its terms, less those of its channels */
} sc_sent_node;

struct sc_encoder {
    sc_node_table *table;
    uint32_t stream;
    bool started;
    uint64_t start_tick, frame_tick; /* the second is of the last delta, or the start */

    size_t capacity;
    sc_sent_node *sent;
    uint64_t *known;   /* the slots in which viewers have a node */
    uint64_t *removed; /* on this tick */
    bool any_removed;
    uint32_t tree_hash;
    sc_catalog catalog;
    sc_motion motion;
};

/* Starts the stream at this tick, unless it has started, and takes in all of the store that it has yet to. */
void sc_encoder_make_ready(sc_encoder *encoder, uint64_t tick);
