/* A test stream is an encoder joined to a mirror. This header also has ways to compare two node tables. */
#pragma once

#include "protocol/encoder.h"
#include "protocol/mirror.h"

typedef struct {
    sc_node_table *table;
    sc_encoder *encoder;
    sc_mirror *mirror;
    sc_buffer *frame; /* This is the last tick's frame, or is empty if there was none. */
    uint64_t tick;
} test_stream;

/* Sends the mirror a key frame for tick 0. These abort, with the reason, if the mirror refuses a frame. */
void stream_open(test_stream *stream, sc_node_table *table);
void stream_close(test_stream *stream);
/* Ends a tick as the server does, and blends the mirror to it. Returns whether there was a delta. */
bool stream_tick(test_stream *stream);
/* Returns a new mirror, made from a key frame of the last tick. */
sc_mirror *stream_join(test_stream *stream);
void stream_apply(sc_mirror *mirror, const sc_buffer *frame);

/* Returns what differs in the tree, its order, or any property but the channels, or NULL if nothing does. */
const char *tables_differ(sc_node_table *a, sc_node_table *b);
/* Returns whether every channel of every node holds the same double. */
bool tables_have_equal_numbers(const sc_node_table *a, const sc_node_table *b);
/* Returns the greatest distance on the stage between a node's corner in one table and in the other. */
double tables_corner_error(sc_node_table *a, sc_node_table *b);
