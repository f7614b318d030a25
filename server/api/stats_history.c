#include "server/api/stats_history.h"

#include <string.h>

#include "shared/clock.h"
#include "shared/json.h"
#include "shared/memory.h"

enum { MAX_MESSAGE_BYTES = 8192 };

void sc_stats_history_finish(sc_stats_history *history) {
    for (size_t i = 0; i < history->error_count; i++) free(history->errors[i].message);
}

bool sc_stats_history_add_tick(sc_stats_history *history, int64_t duration_us, int hz) {
    history->current.tick_us += duration_us;
    history->current.slowest_tick_us = SC_MAX(history->current.slowest_tick_us, duration_us);
    return ++history->current.ticks >= (uint64_t)hz;
}

void sc_stats_history_end_second(sc_stats_history *history, uint64_t bytes_sent, uint64_t bytes_received,
                                 size_t clients) {
    sc_stats_history_second *second = &history->seconds[history->second_count++ % SC_STATS_HISTORY_SECONDS];
    *second = history->current;
    second->unix_us = sc_clock_unix_us();
    second->bytes_sent = bytes_sent - history->bytes_sent;
    second->bytes_received = bytes_received - history->bytes_received;
    second->clients = clients;
    history->bytes_sent = bytes_sent;
    history->bytes_received = bytes_received;
    history->current = (sc_stats_history_second){0};
}

static const char *place_of(const char *message) {
    const char *traceback = strstr(message, "stack traceback:");
    return traceback ? traceback : message;
}

void sc_stats_history_add_error(sc_stats_history *history, const char *kind, const char *message, bool repeated) {
    char *copy = sc_copy(message, strnlen(message, MAX_MESSAGE_BYTES));
    sc_stats_history_error *errors = history->errors;
    size_t index = repeated ? 0 : history->error_count;
    while (index < history->error_count && strcmp(place_of(errors[index].message), place_of(copy)) != 0) index++;
    uint64_t count = index < history->error_count ? errors[index].count + 1 : 1;
    uint64_t id = count > 1 ? errors[index].id : ++history->last_error_id;
    if (index == SC_STATS_HISTORY_ERRORS) index--;
    if (index == history->error_count)
        history->error_count++;
    else
        free(errors[index].message);
    memmove(errors + 1, errors, index * sizeof *errors);
    errors[0] = (sc_stats_history_error){id, sc_clock_unix_us(), count, kind, copy};
}

static void write_second(const sc_stats_history_second *second, sc_buffer *out) {
    sc_json_open(out, NULL, '{');
    sc_json_number(out, "time", (double)second->unix_us / 1e6);
    sc_json_number(out, "tick_ms", (double)second->tick_us / (double)second->ticks / 1e3);
    sc_json_number(out, "tick_max_ms", (double)second->slowest_tick_us / 1e3);
    sc_json_number(out, "bytes_sent", (double)second->bytes_sent);
    sc_json_number(out, "bytes_received", (double)second->bytes_received);
    sc_json_number(out, "clients", (double)second->clients);
    sc_json_close(out, '}');
}

void sc_stats_history_write(const sc_stats_history *history, sc_buffer *out) {
    sc_json_open(out, "history", '[');
    uint64_t end = history->second_count;
    for (uint64_t i = end - SC_MIN(end, (uint64_t)SC_STATS_HISTORY_SECONDS); i < end; i++)
        write_second(&history->seconds[i % SC_STATS_HISTORY_SECONDS], out);
    sc_json_close(out, ']');
    sc_json_open(out, "errors", '[');
    for (const sc_stats_history_error *error = history->errors; error < history->errors + history->error_count;
         error++) {
        sc_json_open(out, NULL, '{');
        sc_json_number(out, "id", (double)error->id);
        sc_json_number(out, "time", (double)error->unix_us / 1e6);
        sc_json_number(out, "count", (double)error->count);
        sc_json_text(out, "kind", error->kind);
        sc_json_text(out, "message", error->message);
        sc_json_close(out, '}');
    }
    sc_json_close(out, ']');
}
