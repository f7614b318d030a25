/* The results hold everything that a run counts and times. */
#pragma once

#include <jansson.h>
#include <stdbool.h>
#include <stdio.h>

#include "client/bot/histogram.h"
#include "shared/memory.h"

enum { SC_MAX_COUNTERS = 100000, SC_MAX_TIMINGS = 1000, SC_MAX_KINDS_OF_ERROR = 20 };

/* The totals add up the counts of all the bots' sessions. */
typedef struct {
    uint64_t joined, online, connections, drops, bytes, frames, key_frames, hash_checks, desyncs;
    double client_seconds; /* This is the time that all the bots spent online. */
} sc_bot_totals;

typedef struct {
    uint64_t clients, seed;
    double seconds;
    sc_bot_totals totals;
    uint64_t peak_online, resumed, kicked, impaired, unfinished, touches_lost, errors;
    sc_histogram touch, impaired_touch, join;
    json_t *counters;       /* This maps a name to a number. */
    json_t *error_messages; /* This maps a message to its count. */
    json_t *timing_index;   /* This maps a name to its index in `timings`. */
    SC_ARRAY(sc_histogram *) timings;

    /* The remaining fields show whether the generator itself kept up. */
    sc_histogram lag;
    int64_t stalled_us;                   /* This is the sum of the long lags. */
    uint64_t whole_seconds, busy_seconds; /* In a busy second the generator had almost no CPU time to spare. */
    double cpu_seconds;
    const char *invalid_part; /* This says why one of the merged results was invalid. */
} sc_bot_results;

sc_bot_results *sc_bot_results_create(void);
void sc_bot_results_destroy(sc_bot_results *results);

/* Counts an error, and logs its message the first time that it comes. */
void sc_bot_results_error(sc_bot_results *results, uint32_t bot, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
/* Both return false if a new name would pass the limit. Names are UTF-8. */
bool sc_bot_results_count(sc_bot_results *results, const char *name, double amount);
bool sc_bot_results_time(sc_bot_results *results, const char *name, int64_t duration_us);
/* Records that the generator's own timer fired `lag_us` late. */
void sc_bot_results_lag(sc_bot_results *results, int64_t lag_us);

/* Returns why the run measures the generator and not the server, or NULL if it is valid. */
const char *sc_bot_results_invalid(const sc_bot_results *results);

/* Writes the results for sc_bot_results_merge, in a form that only a process of the same run can read. */
bool sc_bot_results_save(const sc_bot_results *results, FILE *out);
/* Adds saved results to these. The generator's figures become those of the busiest process. */
bool sc_bot_results_merge(sc_bot_results *results, FILE *in);
