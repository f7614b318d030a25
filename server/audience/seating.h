/* The audience's part of one show: its screens, what each client watches, overlays and the scene's hooks. Until
 * sc_audience_seat makes it the current one it has no clients, so a reload that fails has changed nothing. */
#pragma once

#include "server/audience/audience.h"

/* Borrows both. Destroy it after its engine and before its script. */
sc_seating *sc_seating_create(sc_audience *audience, sc_engine *engine);
void sc_seating_destroy(sc_seating *seating);
