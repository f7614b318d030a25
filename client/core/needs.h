/* Which assets a session needs, and which of them it holds. Naming one only notes it: the hooks are called from
 * sc_needs_poll and sc_needs_sweep, and so on the thread that draws. */
#pragma once

#include "client/core/session.h"

/* Set `hooks`, and zero the rest. */
typedef struct {
    const sc_session_hooks *hooks;
    struct sc_need *table;
    SC_ARRAY(struct sc_need *) missing; /* coming or failed */
    uint32_t failed;
    uint64_t preloads;    /* lists so far */
    uint64_t newest_tick; /* the last that named any */
    int64_t next_sweep_us;
} sc_needs;

void sc_needs_finish(sc_needs *needs);

/* `tick` is from when the server counts them as needed. */
void sc_needs_add_frame(sc_needs *needs, sc_bytes frame, uint64_t tick, int64_t now_us);
/* Replaces the list before it. */
void sc_needs_preload(sc_needs *needs, const sc_asset_id *ids, size_t count, uint64_t tick, int64_t now_us);
/* Ticks have started again from 0. */
void sc_needs_restart(sc_needs *needs);

/* Asks after those that are missing. True if one has arrived or failed. */
bool sc_needs_poll(sc_needs *needs);
/* Now and then, lets go of those that no mirror (some may be NULL) and no preload has named for a while. */
void sc_needs_sweep(sc_needs *needs, sc_mirror *const *mirrors, size_t count, int64_t now_us);

/* Whether none of the mirror's assets is still on its way. One that has failed is not. */
bool sc_needs_settled(const sc_needs *needs, const sc_mirror *mirror);
/* The first tick that names an asset which is not held, or UINT64_MAX. */
uint64_t sc_needs_first_missing(const sc_needs *needs);
