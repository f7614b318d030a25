/* The asset tracker knows which assets a session uses, and which of those it holds. Adding an asset only records it:
 * the hooks are called from sc_asset_tracker_poll and sc_asset_tracker_sweep, and so on the thread that draws. */
#pragma once

#include "client/core/session.h"

/* To initialise a tracker, set `hooks` and zero the other fields. */
typedef struct {
    const sc_session_hooks *hooks;
    struct sc_tracked_asset *table;
    SC_ARRAY(struct sc_tracked_asset *) missing; /* These assets are loading or have failed. */
    uint32_t failed;
    uint64_t preloads;    /* This counts the preload lists received. */
    uint64_t newest_tick; /* This is the last tick that named any asset. */
    int64_t next_sweep_us;
} sc_asset_tracker;

void sc_asset_tracker_finish(sc_asset_tracker *tracker);

/* Records the assets that a frame names. The server counts them as needed from `tick` on. */
void sc_asset_tracker_add_frame(sc_asset_tracker *tracker, sc_bytes frame, uint64_t tick, int64_t now_us);
/* Replaces the previous list of preloads. */
void sc_asset_tracker_preload(sc_asset_tracker *tracker, const sc_asset_id *ids, size_t count, uint64_t tick,
                              int64_t now_us);
/* Tells the tracker that the server has restarted, and counts ticks from 0 again. */
void sc_asset_tracker_restart(sc_asset_tracker *tracker);

/* Asks the hook for the state of each missing asset. Returns true if one has arrived or failed. */
bool sc_asset_tracker_poll(sc_asset_tracker *tracker);
/* Periodically releases the assets that no mirror and no preload has named for SC_ASSET_KEEP_US. A mirror may be
 * NULL. */
void sc_asset_tracker_sweep(sc_asset_tracker *tracker, sc_mirror *const *mirrors, size_t count, int64_t now_us);

/* Returns whether each of the mirror's assets is either held or has failed. */
bool sc_asset_tracker_settled(const sc_asset_tracker *tracker, const sc_mirror *mirror);
/* Returns the first tick that names an asset which is not held, or UINT64_MAX. */
uint64_t sc_asset_tracker_first_missing(const sc_asset_tracker *tracker);
