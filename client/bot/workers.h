/* Shares a run's bots among several processes, and adds up their results. Each has a Lua state of its own. */
#pragma once

#include "client/bot/fleet.h"

/* This is sc_fleet_run for `count` processes. It passes SIGINT and SIGTERM on to them. */
bool sc_workers_run(const sc_fleet_desc *desc, uint32_t count, sc_bot_results *results, sc_error *err);
