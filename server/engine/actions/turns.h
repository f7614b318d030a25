/* Which node has which runs, and in which order nodes take their turns.
 *
 * The order is that of one array. A node that runs out of actions leaves a gap there, and the gaps are closed once they
 * are half of it. A set of bits says whose turns are taken, so the tick never visits a node that is paused or on no
 * stage. */
#pragma once

#include "server/engine/actions/run.h"

typedef struct {
    sc_run *first;
    uint32_t node;  /* its index; 0 in a gap */
    uint32_t count; /* of the runs that are not over, which the manager keeps */
} sc_turn;

/* A run's address is even. A free entry holds an odd number, half of which is the next free index. */
typedef union {
    sc_run *run;
    uintptr_t link;
} sc_run_entry;

typedef struct {
    sc_engine *engine;
    SC_ARRAY(sc_turn) order;   /* by place, which is sc_node.runs, so the first is a gap for good */
    SC_ARRAY(uint64_t) active; /* the places that are stepped */
    size_t gaps;
    SC_ARRAY(sc_run_entry) runs; /* by a handle's index */
    uint32_t first_free, serial;
} sc_turns;

void sc_turns_init(sc_turns *turns, sc_engine *engine);
/* Frees no run. */
void sc_turns_finish(sc_turns *turns);

/* Gives the last place to the node at that index, which has none. */
void sc_turns_take(sc_turns *turns, uint32_t index);
/* Accepts a gap. */
void sc_turns_give_up(sc_turns *turns, uint32_t place);
/* For a node that has been paused, resumed or restaged. */
void sc_turns_update(sc_turns *turns, const sc_node *node);
/* May change every place. */
void sc_turns_close_gaps(sc_turns *turns);

/* Puts the run last in the turn, and gives it its index and serial. */
void sc_turns_link(sc_turns *turns, sc_turn *of, sc_run *run);
void sc_turns_unlink(sc_turns *turns, sc_turn *of, const sc_run *run);

/* NULL if there is none. */
static inline sc_run *sc_turns_run_at(const sc_turns *turns, uint32_t index) {
    return index < turns->runs.count && turns->runs.items[index].link % 2 == 0 ? turns->runs.items[index].run : NULL;
}

static inline sc_run *sc_turns_next_run(const sc_turns *turns, const sc_run *run) {
    return run->next ? turns->runs.items[run->next].run : NULL;
}
