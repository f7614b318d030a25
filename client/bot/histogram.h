/* A histogram holds durations in fixed memory, however long the run. Percentiles are exact to one part in 256, rounded
 * up. */
#pragma once

#include <stdint.h>

enum { SC_HISTOGRAM_BITS = 8, SC_HISTOGRAM_BUCKETS = (40 - SC_HISTOGRAM_BITS + 1) << SC_HISTOGRAM_BITS };

/* A zeroed histogram is empty. */
typedef struct {
    uint64_t count;
    int64_t max_us;
    uint64_t buckets[SC_HISTOGRAM_BUCKETS];
} sc_histogram;

void sc_histogram_add(sc_histogram *histogram, int64_t duration_us);
void sc_histogram_merge(sc_histogram *sum, const sc_histogram *part);
/* Returns the least duration that `share` of the samples, from 0 to 1, do not exceed, or 0 if there are none. */
int64_t sc_histogram_percentile(const sc_histogram *histogram, double share);
