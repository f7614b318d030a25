/* What a run counts and times. */
#pragma once

#include <jansson.h>
#include <stdbool.h>

#include "client/bot/histogram.h"
#include "shared/memory.h"

enum { SC_MAX_COUNTERS = 100000, SC_MAX_TIMINGS = 1000, SC_MAX_KINDS_OF_ERROR = 20 };

/* What the bots' sessions have counted. */
typedef struct {
    uint64_t joined, online, connections, drops, bytes, frames, key_frames, hash_checks, desyncs;
    double client_seconds; /* spent online */
} sc_totals;

typedef struct {
    uint64_t clients, seed;
    double seconds;
    sc_totals totals;
    uint64_t peak_online, resumed, kicked, impaired, unfinished, touches_lost, errors;
    sc_histogram touch, impaired_touch, join;
    json_t *counters;       /* name to number */
    json_t *error_messages; /* message to count */
    json_t *timing_index;   /* name to its place in `timings` */
    SC_ARRAY(sc_histogram *) timings;

    /* The generator's own health. */
    sc_histogram lag;
    int64_t stalled_us;                   /* the sum of its long lags */
    uint64_t whole_seconds, busy_seconds; /* in the latter it had next to no time to spare */
    double cpu_seconds;
} sc_tally;

sc_tally *sc_tally_create(void);
void sc_tally_destroy(sc_tally *tally);

/* Logs a message the first time that it comes. */
void sc_tally_error(sc_tally *tally, uint32_t bot, const char *format, ...) __attribute__((format(printf, 3, 4)));
/* Both are false if the name is one too many. Names are UTF-8. */
bool sc_tally_count(sc_tally *tally, const char *name, double amount);
bool sc_tally_time(sc_tally *tally, const char *name, int64_t duration_us);
/* A timer of the generator's own fired this late. */
void sc_tally_lag(sc_tally *tally, int64_t lag_us);

/* Why the run says more about the generator than about the server, or NULL. */
const char *sc_tally_invalid(const sc_tally *tally);
