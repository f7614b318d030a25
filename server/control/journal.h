/* The recent past, for the console: a line for each second, and the latest errors. */
#pragma once

#include <stdbool.h>

#include "shared/buffer.h"

enum { SC_JOURNAL_SECONDS = 120, SC_JOURNAL_ERRORS = 32 };

typedef struct {
    int64_t unix_us;
    int64_t tick_us, slowest_tick_us;
    uint64_t ticks, bytes_sent, bytes_received, clients;
} sc_journal_second;

typedef struct {
    int64_t unix_us;
    uint64_t count;
    const char *kind;
    char *message;
} sc_journal_error;

/* Start from {0}. */
typedef struct {
    sc_journal_second seconds[SC_JOURNAL_SECONDS], current;
    uint64_t second_count;
    uint64_t bytes_sent, bytes_received;        /* in all of those */
    sc_journal_error errors[SC_JOURNAL_ERRORS]; /* the newest first */
    size_t error_count;
} sc_journal;

void sc_journal_finish(sc_journal *journal);

/* True once a second's ticks are in: then end it. */
bool sc_journal_add_tick(sc_journal *journal, int64_t duration_us, int hz);
/* The bytes are those since the start. */
void sc_journal_end_second(sc_journal *journal, uint64_t bytes_sent, uint64_t bytes_received, size_t clients);
/* `kind` is a literal. A repeated error takes the place of the one from the same line, whatever its words. */
void sc_journal_add_error(sc_journal *journal, const char *kind, const char *message, bool repeated);

/* The members "history" and "errors" of a JSON object. */
void sc_journal_write(const sc_journal *journal, sc_buffer *out);
