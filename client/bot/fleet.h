/* A fleet runs all the bots on one thread and one libuv loop, from the ramp to the last hash check. */
#pragma once

#include "client/bot/script.h"

typedef struct {
    const sc_url *url;
    const char *key;
    sc_bot_script_desc script;
    double ramp_s, churn_s;
    /* The duration includes the ramp. If it is 0, the run lasts until every bot's function has returned. */
    double duration_s;
} sc_fleet_desc;

/* Runs the bots. SIGINT and SIGTERM end the run early, in good order. Returns false if the run could not start. */
bool sc_fleet_run(const sc_fleet_desc *desc, sc_bot_results *results, sc_error *err);
