/* What the server counts for /metrics and the console. The counts last for the whole run, through reloads. */
#pragma once

#include "server/fanout/counters.h"
#include "server/streams/streams.h"

/* These are the upper bounds of the buckets in the histogram of tick times. */
enum { SC_TICK_BUCKET_COUNT = 12 };
extern const int64_t sc_tick_bucket_us[SC_TICK_BUCKET_COUNT];

typedef struct {
    uint64_t ticks;
    uint64_t tick_us;                            /* All ticks together took this long. */
    uint64_t tick_buckets[SC_TICK_BUCKET_COUNT]; /* Each tick counts in the first bucket that it fits, or in none. */
    int64_t slowest_recent_tick_us;              /* This is the longest tick of the last whole second. */
    uint64_t overruns;                           /* This many ticks ended after the next was due. */
    uint64_t dropped_ticks;                      /* This many were given up, because catching up would take too long. */

    uint64_t joins, resumes, leaves, kicks, touch_batches;
    uint64_t script_errors, reloads, failed_reloads;
    sc_fanout_counters fanout;
    sc_stream_counters streams;
} sc_counters;

void sc_counters_add_tick(sc_counters *counters, int64_t duration_us);
