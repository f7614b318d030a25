/* When ticks are due. Each deadline is worked out from one origin, so rounding and lateness never add up. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Late ticks run back to back until they are on time. Lateness beyond this is given up instead. */
enum { SC_MAX_CATCH_UP_US = 200000 };

/* Start from {.hz = N}. */
typedef struct {
    int hz;
    bool started;
    int64_t origin_us;
    uint64_t steps; /* from the origin to the next tick, dropped ones included */
} sc_pace;

typedef struct {
    int64_t due_us;         /* the time that this tick belongs to */
    uint64_t dropped_ticks; /* given up just before it */
} sc_beat;

/* 0 before the first tick, which is due at once. */
int64_t sc_pace_due_us(const sc_pace *pace);
sc_beat sc_pace_take(sc_pace *pace, int64_t now_us);
