/* One direction of an impaired link. Like TCP it keeps order, so a message that is held up holds up those behind it. */
#pragma once

#include <stdbool.h>

#include "shared/buffer.h"
#include "shared/random.h"

/* All zeros is a perfect link. */
typedef struct {
    int64_t delay_us, jitter_us; /* each way; up to `jitter_us` more for each message */
    double bytes_per_s;          /* each way; 0: no limit */
    bool stalled;                /* once it has joined, it reads nothing and goes on sending */
} sc_impairment;

static inline bool sc_impairment_delays(const sc_impairment *how) {
    return how->delay_us || how->jitter_us || how->bytes_per_s > 0;
}

/* All zeros is empty. */
typedef struct {
    struct sc_parcel *first, *last;
    int64_t busy_until_us; /* its bandwidth is taken until then */
    size_t bytes;
} sc_lane;

void sc_lane_push(sc_lane *lane, const sc_impairment *how, sc_random *random, sc_bytes message, int64_t now_us);
/* When the first message arrives, or INT64_MAX. */
int64_t sc_lane_due(const sc_lane *lane);
/* A message that has arrived, for the caller to release, or NULL. */
sc_buffer *sc_lane_pop(sc_lane *lane, int64_t now_us);
void sc_lane_clear(sc_lane *lane);
