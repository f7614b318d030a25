/* The tick schedule. Each deadline is computed from one origin, so rounding and lateness never add up. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Late ticks run back to back until they are on time. If they are later than this, they are dropped. */
enum { SC_MAX_CATCH_UP_US = 200000 };

/* Initialise a schedule as {.hz = N}. */
typedef struct {
    int hz;
    bool started;
    int64_t origin_us;
    uint64_t steps; /* This counts the ticks from the origin to the next one, including dropped ones. */
} sc_pace;

typedef struct {
    int64_t due_us;         /* This is the scheduled time of the tick. */
    uint64_t dropped_ticks; /* This many ticks were dropped just before it. */
} sc_scheduled_tick;

/* Returns when the next tick is due. The first is due at once, at time 0. */
int64_t sc_pace_due_us(const sc_pace *pace);
sc_scheduled_tick sc_pace_take(sc_pace *pace, int64_t now_us);
