/* An encoder joined to a mirror, and ways to compare stores. */
#pragma once

#include "protocol/encoder.h"
#include "protocol/mirror.h"

typedef struct {
    sc_node_table *table;
    sc_encoder *encoder;
    sc_mirror *mirror;
    sc_buffer *frame; /* the last tick's; empty if it had none */
    uint64_t tick;
} test_stream;

/* Sends the mirror a key frame for tick 0. These abort, with the reason, if the mirror refuses a frame. */
void stream_open(test_stream *stream, sc_node_table *table);
void stream_close(test_stream *stream);
/* Ends a tick as the server does, and blends the mirror to it. Returns whether there was a delta. */
bool stream_tick(test_stream *stream);
/* A new mirror, from a key frame of the last tick. */
sc_mirror *stream_join(test_stream *stream);
void stream_apply(sc_mirror *mirror, const sc_buffer *frame);

/* What differs in the tree, its order, or any property but the channels; NULL if nothing does. */
const char *stores_differ(sc_node_table *a, sc_node_table *b);
/* Whether every channel of every node holds the same double. */
bool stores_have_equal_numbers(const sc_node_table *a, const sc_node_table *b);
/* The farthest that a corner of any node is, on the stage, from the same corner in the other store. */
double stores_corner_error(sc_node_table *a, sc_node_table *b);
