/* A spectator is the real client core, on a link of the simulated world and a clock of its own. */
#pragma once

#include "client/core/session.h"
#include "tests/sim/world.h"

typedef struct {
    sc_session *session;
    sim_link *link;
    int64_t latency_us, clock_offset_us;
    const sc_showing *showing;
} sim_spectator;

static inline int64_t sim_spectator_now(const sim_world *world, const sim_spectator *spectator) {
    return world->now_us + spectator->clock_offset_us;
}

/* Reads what has arrived, plays up to now, and does what the session asks. */
void sim_spectator_step(sim_world *world, sim_spectator *spectator);
/* Ends its connection as a fault in the network would. The client notices; the server does after `unnoticed_us`. */
void sim_spectator_cut(sim_world *world, sim_spectator *spectator, int64_t unnoticed_us);
/* Returns whether the spectator shows the stage and the overlay that the server has for it, node for node. */
bool sim_spectator_agrees(const sim_world *world, const sim_spectator *spectator, sc_error *err);
