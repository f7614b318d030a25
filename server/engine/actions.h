/* The action manager. */
#pragma once

#include "server/engine/engine.h"

struct sc_actions *sc_actions_create(sc_engine *engine);
void sc_actions_destroy(struct sc_actions *actions);
/* One tick of engine->dt. */
void sc_actions_step(struct sc_actions *actions);
