/* A whole run: the bots, on one thread and one epoll-backed loop, from the ramp to the last hash check. */
#pragma once

#include "client/bot/script.h"

typedef struct {
    const sc_url *url;
    const char *key;
    sc_bot_script_desc script;
    double ramp_s, churn_s;
    double duration_s; /* the ramp included; 0: until every bot's function has returned */
} sc_fleet_desc;

/* Ends early, in good order, on SIGINT and SIGTERM. False if the run could not start. */
bool sc_fleet_run(const sc_fleet_desc *desc, sc_tally *tally, sc_error *err);
