/* A fleet runs bots on one thread and one libuv loop, from the ramp to the last hash check. */
#pragma once

#include <stdatomic.h>

#include "client/bot/script.h"

/* What one fleet of a run tells the others, through shared memory. */
typedef struct {
    atomic_uint_fast64_t online, bytes, errors, desyncs;
    atomic_bool done; /* The fleet has nothing left to do, though its bots may still be watching. */
} sc_fleet_progress;

/* A fleet may run a share of the bots: every `count`th one, from the index `number` + 1. */
typedef struct {
    uint32_t number, count;
    sc_fleet_progress *board; /* This has an entry for each share. */
} sc_fleet_share;

typedef struct {
    const sc_url *urls;
    size_t url_count;
    sc_fleet_share share; /* If this is zeroed, the fleet runs all the bots. */
    bool allow_drops;
    const char *key;
    sc_bot_script_desc script;
    double ramp_s, churn_s;
    /* The duration includes the ramp. If it is 0, the run lasts until every bot's function has returned. */
    double duration_s;
} sc_fleet_desc;

/* Runs the bots. SIGINT and SIGTERM end the run early, in good order. Returns false if the run could not start. */
bool sc_fleet_run(const sc_fleet_desc *desc, sc_bot_results *results, sc_error *err);
