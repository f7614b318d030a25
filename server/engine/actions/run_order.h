/* The run order lists the nodes that have runs, in the order in which they are stepped.
 *
 * The order is one array. A node whose last run ends leaves a gap there, and the array is compacted once it is half
 * gaps. A set of bits marks the active places, so the tick never visits a node that is paused or detached. */
#pragma once

#include "server/engine/actions/run.h"

typedef struct {
    sc_run *first;
    uint32_t node;  /* This is the node's index, or 0 in a gap. */
    uint32_t count; /* The manager counts here the runs that are not over. */
} sc_node_runs;

/* A run's address is even. A free entry holds an odd number, half of which is the next free index. */
typedef union {
    sc_run *run;
    uintptr_t link;
} sc_run_entry;

typedef struct {
    sc_engine *engine;
    SC_ARRAY(sc_node_runs) nodes; /* The index is the place, sc_node.runs, so entry 0 is always a gap. */
    SC_ARRAY(uint64_t) active;    /* These places are stepped. */
    size_t gaps;
    SC_ARRAY(sc_run_entry) runs; /* The index is that of an sc_run_id. */
    uint32_t first_free, serial;
} sc_run_order;

void sc_run_order_init(sc_run_order *order, sc_engine *engine);
/* Frees the order's own memory, and no run. */
void sc_run_order_finish(sc_run_order *order);

/* Gives the last place to the node at that index, which has no place yet. */
void sc_run_order_add(sc_run_order *order, uint32_t index);
/* Turns the place into a gap, unless it is one already. */
void sc_run_order_remove(sc_run_order *order, uint32_t place);
/* Updates the active set after a node has been paused, resumed or moved to another stage. */
void sc_run_order_update(sc_run_order *order, const sc_node *node);
/* Removes the gaps if there are many. Every place may change. */
void sc_run_order_compact(sc_run_order *order);

/* Appends the run to the node's list, and gives it its index and serial. */
void sc_run_order_link(sc_run_order *order, sc_node_runs *runs, sc_run *run);
void sc_run_order_unlink(sc_run_order *order, sc_node_runs *runs, const sc_run *run);

/* Returns the run with that index, or NULL if there is none. */
static inline sc_run *sc_run_order_run_at(const sc_run_order *order, uint32_t index) {
    return index < order->runs.count && order->runs.items[index].link % 2 == 0 ? order->runs.items[index].run : NULL;
}

static inline sc_run *sc_run_order_next_run(const sc_run_order *order, const sc_run *run) {
    return run->next ? order->runs.items[run->next].run : NULL;
}
