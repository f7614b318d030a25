#include "server/control/journal.h"

#include <string.h>

#include "server/gateway/json_writer.h"
#include "shared/clock.h"
#include "shared/memory.h"

enum { MAX_MESSAGE_BYTES = 8192 };

void sc_journal_finish(sc_journal *journal) {
    for (size_t i = 0; i < journal->error_count; i++) free(journal->errors[i].message);
}

bool sc_journal_add_tick(sc_journal *journal, int64_t duration_us, int hz) {
    journal->current.tick_us += duration_us;
    journal->current.slowest_tick_us = SC_MAX(journal->current.slowest_tick_us, duration_us);
    return ++journal->current.ticks >= (uint64_t)hz;
}

void sc_journal_end_second(sc_journal *journal, uint64_t bytes_sent, uint64_t bytes_received, size_t clients) {
    sc_journal_second *second = &journal->seconds[journal->second_count++ % SC_JOURNAL_SECONDS];
    *second = journal->current;
    second->unix_us = sc_clock_unix_us();
    second->bytes_sent = bytes_sent - journal->bytes_sent;
    second->bytes_received = bytes_received - journal->bytes_received;
    second->clients = clients;
    journal->bytes_sent = bytes_sent;
    journal->bytes_received = bytes_received;
    journal->current = (sc_journal_second){0};
}

static const char *place_of(const char *message) {
    const char *traceback = strstr(message, "stack traceback:");
    return traceback ? traceback : message;
}

void sc_journal_add_error(sc_journal *journal, const char *kind, const char *message, bool repeated) {
    char *copy = sc_copy(message, strnlen(message, MAX_MESSAGE_BYTES));
    sc_journal_error *errors = journal->errors;
    size_t index = repeated ? 0 : journal->error_count;
    while (index < journal->error_count && strcmp(place_of(errors[index].message), place_of(copy)) != 0) index++;
    uint64_t count = index < journal->error_count ? errors[index].count + 1 : 1;
    if (index == SC_JOURNAL_ERRORS) index--;
    if (index == journal->error_count)
        journal->error_count++;
    else
        free(errors[index].message);
    memmove(errors + 1, errors, index * sizeof *errors);
    errors[0] = (sc_journal_error){sc_clock_unix_us(), count, kind, copy};
}

static void write_second(const sc_journal_second *second, sc_buffer *out) {
    sc_json_open(out, NULL, '{');
    sc_json_number(out, "time", (double)second->unix_us / 1e6);
    sc_json_number(out, "tick_ms", (double)second->tick_us / (double)second->ticks / 1e3);
    sc_json_number(out, "tick_max_ms", (double)second->slowest_tick_us / 1e3);
    sc_json_number(out, "bytes_sent", (double)second->bytes_sent);
    sc_json_number(out, "bytes_received", (double)second->bytes_received);
    sc_json_number(out, "clients", (double)second->clients);
    sc_json_close(out, '}');
}

void sc_journal_write(const sc_journal *journal, sc_buffer *out) {
    sc_json_open(out, "history", '[');
    uint64_t end = journal->second_count;
    for (uint64_t i = end - SC_MIN(end, (uint64_t)SC_JOURNAL_SECONDS); i < end; i++)
        write_second(&journal->seconds[i % SC_JOURNAL_SECONDS], out);
    sc_json_close(out, ']');
    sc_json_open(out, "errors", '[');
    for (const sc_journal_error *error = journal->errors; error < journal->errors + journal->error_count; error++) {
        sc_json_open(out, NULL, '{');
        sc_json_number(out, "time", (double)error->unix_us / 1e6);
        sc_json_number(out, "count", (double)error->count);
        sc_json_text(out, "kind", error->kind);
        sc_json_text(out, "message", error->message);
        sc_json_close(out, '}');
    }
    sc_json_close(out, ']');
}
