/* This header is private to the encoder's files. */
#pragma once

#include "protocol/encoder.h"
#include "protocol/encoder/catalog.h"
#include "protocol/encoder/motion.h"

/* This is what viewers were last sent about a node. */
typedef struct {
    uint32_t parent, content;
    sc_hash_sums hash; /* These sum the node's terms, except for its channels and later roles. */
} sc_sent_node;

struct sc_encoder {
    sc_node_table *table;
    uint32_t stream;
    bool started;
    uint64_t start_tick, frame_tick; /* `frame_tick` is the tick of the last delta, or of the start. */

    size_t capacity;
    sc_sent_node *sent;
    uint64_t *known;   /* Viewers have a node in each of these slots. */
    uint64_t *removed; /* The nodes in these slots were removed on this tick. */
    bool any_removed;
    bool any_stand_in; /* Some node of the stream has travelled as another kind. */
    sc_hash_sums tree_hash;
    sc_feature_set features; /* The kinds and flags that the stream has ever used need these features. */
    sc_role_ids role_ids;
    sc_catalog catalog;
    sc_motion motion;
};

/* Starts the stream at this tick unless it has started, and reads whatever of the table is still unread. */
void sc_encoder_make_ready(sc_encoder *encoder, uint64_t tick);
