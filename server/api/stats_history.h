/* The stats history holds a sample for each recent second and the latest errors, which the console shows. */
#pragma once

#include <stdbool.h>

#include "shared/buffer.h"

enum { SC_STATS_HISTORY_SECONDS = 120, SC_STATS_HISTORY_ERRORS = 32 };

typedef struct {
    int64_t unix_us;
    int64_t tick_us, slowest_tick_us;
    uint64_t ticks, bytes_sent, bytes_received, clients;
} sc_stats_history_second;

typedef struct {
    uint64_t id; /* An error keeps its id when it is repeated, even in other words. */
    int64_t unix_us;
    uint64_t count;
    const char *kind;
    char *message;
} sc_stats_history_error;

/* A zeroed history is empty. */
typedef struct {
    sc_stats_history_second seconds[SC_STATS_HISTORY_SECONDS], current;
    uint64_t second_count;
    uint64_t bytes_sent, bytes_received;                    /* These are the totals at the last sample. */
    sc_stats_history_error errors[SC_STATS_HISTORY_ERRORS]; /* The newest error comes first. */
    size_t error_count;
    uint64_t last_error_id;
} sc_stats_history;

void sc_stats_history_finish(sc_stats_history *history);

/* Returns true once a second's ticks have been added. The caller then ends the second. */
bool sc_stats_history_add_tick(sc_stats_history *history, int64_t duration_us, int hz);
/* The byte counts are totals since the server started. */
void sc_stats_history_end_second(sc_stats_history *history, uint64_t bytes_sent, uint64_t bytes_received,
                                 size_t clients);
/* `kind` is a literal. A repeated error takes the place of the one from the same line, whatever its words. */
void sc_stats_history_add_error(sc_stats_history *history, const char *kind, const char *message, bool repeated);

/* Writes the members "history" and "errors" of a JSON object. */
void sc_stats_history_write(const sc_stats_history *history, sc_buffer *out);
