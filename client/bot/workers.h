/* The workers are processes that share a run's bots, and whose results are added up. Each has a Lua state of its
 * own. */
#pragma once

#include "client/bot/fleet.h"

/* This is sc_fleet_run for `count` processes. It passes SIGINT and SIGTERM on to them. */
bool sc_workers_run(const sc_fleet_desc *desc, uint32_t count, sc_bot_results *results, sc_error *err);
