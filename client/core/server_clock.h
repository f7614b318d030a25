/* An estimate of the server's monotonic clock, from pings.
 *
 * A pong bounds the difference between the clocks from both sides: the server read its clock after the ping left and
 * before the pong came. The estimate is the line, offset and rate, that runs midway between the tightest bounds of the
 * last few minutes. So each direction needs only its own lucky packets; trusting the fastest round trip would need both
 * at once. No method can see a link that is always slower one way: half of that difference stays as error. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { SC_CLOCK_SPANS = 32 };

typedef struct {
    int64_t at_us, offset_us; /* local time; server time less local time */
} sc_clock_bound;

/* All zeros knows nothing. */
typedef struct {
    struct {
        sc_clock_bound low, high;
    } spans[SC_CLOCK_SPANS]; /* oldest first: the tightest bounds of each stretch of time */
    uint32_t span_count, samples;
    int64_t span_end_us;
    sc_clock_bound estimate;
    double drift; /* of the offset, for each unit of local time */
} sc_server_clock;

void sc_server_clock_sample(sc_server_clock *clock, int64_t sent_us, int64_t server_us, int64_t received_us);

static inline bool sc_server_clock_known(const sc_server_clock *clock) { return clock->samples > 0; }

/* Server time less local time. It moves with each sample; the playhead smooths that. */
static inline int64_t sc_server_clock_offset(const sc_server_clock *clock, int64_t now_us) {
    return clock->estimate.offset_us + (int64_t)(clock->drift * (double)(now_us - clock->estimate.at_us));
}
