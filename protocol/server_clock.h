/* An estimate of the server's monotonic clock, from pings.
 *
 * A pong bounds the difference between the clocks from both sides: the server read its clock after the ping left and
 * before the pong came. The estimate is the line, offset and rate, that runs midway between the tightest bounds of the
 * last few minutes. So each direction needs only its own lucky packets; trusting the fastest round trip would need both
 * at once. No method can see a link that is always slower one way: half of that difference stays as error. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "protocol/timing.h"

typedef struct {
    int64_t at_us, offset_us; /* At local time `at_us`, the server's time was `offset_us` ahead. */
} sc_clock_bound;

/* A zeroed clock has no estimate. */
typedef struct {
    struct {
        sc_clock_bound low, high;
    } spans[SC_CLOCK_SPANS]; /* Each span of time keeps its tightest bounds. The oldest is first. */
    uint32_t span_count, samples;
    int64_t span_end_us;
    sc_clock_bound estimate;
    double drift; /* This is the change of the offset for each unit of local time. */
} sc_server_clock;

void sc_server_clock_sample(sc_server_clock *clock, int64_t sent_us, int64_t server_us, int64_t received_us);

static inline bool sc_server_clock_known(const sc_server_clock *clock) { return clock->samples > 0; }

/* Returns server time less local time. The result steps with each sample, and the playhead smooths that. */
static inline int64_t sc_server_clock_offset(const sc_server_clock *clock, int64_t now_us) {
    return clock->estimate.offset_us + (int64_t)(clock->drift * (double)(now_us - clock->estimate.at_us));
}
