#include "server/clients/counters.h"

const int64_t sc_tick_bucket_us[SC_TICK_BUCKET_COUNT] = {100,  250,   500,   1000,  2000,   4000,
                                                         8000, 16000, 33000, 66000, 250000, 1000000};

void sc_counters_add_tick(sc_counters *counters, int64_t duration_us) {
    counters->ticks++;
    counters->tick_us += (uint64_t)duration_us;
    int bucket = 0;
    while (bucket < SC_TICK_BUCKET_COUNT && duration_us > sc_tick_bucket_us[bucket]) bucket++;
    if (bucket < SC_TICK_BUCKET_COUNT) counters->tick_buckets[bucket]++;
}
