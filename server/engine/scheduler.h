/* Timers and tick callbacks. */
#pragma once

#include "server/engine/engine.h"

struct sc_scheduler *sc_scheduler_create(sc_engine *engine);
void sc_scheduler_destroy(struct sc_scheduler *scheduler);
/* One tick of engine->dt: timers, then tick callbacks. */
void sc_scheduler_step(struct sc_scheduler *scheduler);
