/* Everything outside the engine, and everything that outlives a callback, refers to a node by this handle. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    uint32_t index, generation; /* Index 0 means no node. */
} sc_node_id;

#define SC_NO_NODE ((sc_node_id){0, 0})

static inline bool sc_node_id_equal(sc_node_id a, sc_node_id b) {
    return a.index == b.index && a.generation == b.generation;
}
