/* The machine's clocks. Only the edges of a program read them: everything else is handed the time. */
#pragma once

#include <stdint.h>
#include <time.h>

static inline int64_t sc_clock_read_us(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return (int64_t)now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

static inline int64_t sc_clock_monotonic_us(void) { return sc_clock_read_us(CLOCK_MONOTONIC); }
static inline int64_t sc_clock_unix_us(void) { return sc_clock_read_us(CLOCK_REALTIME); }
