#include "client/bot/histogram.h"

#include <math.h>

#include "shared/memory.h"

#define LONGEST_US ((INT64_C(1) << 40) - 1) /* This is about twelve days. */

/* A bucket's number is laid out like a float: an exponent, and then the leading bits. */
static unsigned bucket_of(uint64_t value) {
    unsigned shift = 63 - (unsigned)__builtin_clzll(value | 1U << SC_HISTOGRAM_BITS) - SC_HISTOGRAM_BITS;
    return (shift << SC_HISTOGRAM_BITS) + (unsigned)(value >> shift);
}

static int64_t top_of(unsigned bucket) {
    unsigned shift = SC_MAX(bucket >> SC_HISTOGRAM_BITS, 1U) - 1;
    return ((int64_t)(bucket - (shift << SC_HISTOGRAM_BITS) + 1) << shift) - 1;
}

void sc_histogram_add(sc_histogram *histogram, int64_t duration_us) {
    duration_us = SC_MAX(0, SC_MIN(duration_us, LONGEST_US));
    histogram->buckets[bucket_of((uint64_t)duration_us)]++;
    histogram->count++;
    histogram->max_us = SC_MAX(histogram->max_us, duration_us);
}

void sc_histogram_merge(sc_histogram *sum, const sc_histogram *part) {
    for (unsigned bucket = 0; bucket < SC_HISTOGRAM_BUCKETS; bucket++) sum->buckets[bucket] += part->buckets[bucket];
    sum->count += part->count;
    sum->max_us = SC_MAX(sum->max_us, part->max_us);
}

int64_t sc_histogram_percentile(const sc_histogram *histogram, double share) {
    uint64_t wanted = (uint64_t)ceil(share * (double)histogram->count), seen = 0;
    for (unsigned bucket = 0; bucket < SC_HISTOGRAM_BUCKETS; bucket++) {
        seen += histogram->buckets[bucket];
        if (seen && seen >= wanted) return SC_MIN(top_of(bucket), histogram->max_us);
    }
    return 0;
}
