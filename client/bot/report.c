#include "client/bot/report.h"

#include <inttypes.h>
#include <math.h>

enum { MOST_LINES = 40 }; /* The summary lists at most this many counters, and as many timings. */

static double rounded(double value) { return round(value * 1000) / 1000; }
static double share(double part, double whole) { return whole > 0 ? rounded(part / whole) : 0; }
static double ms(const sc_histogram *times, double at) { return (double)sc_histogram_percentile(times, at) / 1000; }

static const sc_histogram *timing(const sc_bot_results *results, const json_t *index) {
    return results->timings.items[json_integer_value(index)];
}

bool sc_report_passed(const sc_bot_results *results) {
    return !results->errors && !results->totals.desyncs && !sc_bot_results_invalid(results);
}

/* ---- JSON. */

static json_t *times_json(const sc_histogram *times) {
    return json_pack("{sI sf sf sf sf}", "count", (json_int_t)times->count, "p50", ms(times, 0.5), "p90",
                     ms(times, 0.9), "p99", ms(times, 0.99), "max", ms(times, 1));
}

static json_t *counters_json(const sc_bot_results *results) {
    json_t *counters = json_object(), *value;
    const char *name;
    json_object_foreach(results->counters, name, value) {
        double number = json_real_value(value);
        bool whole = number == floor(number) && fabs(number) < 0x1p53;
        json_object_set_new(counters, name, whole ? json_integer((json_int_t)number) : json_real(number));
    }
    return counters;
}

static json_t *timings_json(const sc_bot_results *results) {
    json_t *timings = json_object(), *index;
    const char *name;
    json_object_foreach(results->timing_index, name, index) {
        json_object_set_new(timings, name, times_json(timing(results, index)));
    }
    return timings;
}

static json_t *report_json(const sc_bot_results *results) {
    const sc_bot_totals *totals = &results->totals;
    const char *invalid = sc_bot_results_invalid(results);
    const struct {
        const char *name;
        json_t *value;
    } fields[] = {
        {"passed", json_boolean(sc_report_passed(results))},
        {"valid", json_boolean(!invalid)},
        {"invalid_because", invalid ? json_string(invalid) : json_null()},
        {"seed", json_integer((json_int_t)results->seed)},
        {"seconds", json_real(rounded(results->seconds))},
        {"clients", json_integer((json_int_t)results->clients)},
        {"joined", json_integer((json_int_t)totals->joined)},
        {"peak_online", json_integer((json_int_t)results->peak_online)},
        {"connections", json_integer((json_int_t)totals->connections)},
        {"resumed", json_integer((json_int_t)results->resumed)},
        {"drops", json_integer((json_int_t)totals->drops)},
        {"kicked", json_integer((json_int_t)results->kicked)},
        {"unfinished", json_integer((json_int_t)results->unfinished)},
        {"errors", json_integer((json_int_t)results->errors)},
        {"error_messages", json_incref(results->error_messages)},
        {"desyncs", json_integer((json_int_t)totals->desyncs)},
        {"hash_checks", json_integer((json_int_t)totals->hash_checks)},
        {"frames", json_integer((json_int_t)totals->frames)},
        {"key_frames", json_integer((json_int_t)totals->key_frames)},
        {"frames_per_client_s", json_real(share((double)totals->frames, totals->client_seconds))},
        {"bytes_per_client_s", json_real(share((double)totals->bytes, totals->client_seconds))},
        {"join_ms", times_json(&results->join)},
        {"touch_ms", times_json(&results->touch)},
        {"touches_lost", json_integer((json_int_t)results->touches_lost)},
        {"impaired", json_pack("{sI so}", "clients", (json_int_t)results->impaired, "touch_ms",
                               times_json(&results->impaired_touch))},
        {"counters", counters_json(results)},
        {"timings", timings_json(results)},
        {"generator", json_pack("{sf so}", "cpu", share(results->cpu_seconds, results->seconds), "lag_ms",
                                times_json(&results->lag))},
    };
    json_t *report = json_object();
    for (size_t i = 0; i < SC_COUNT(fields); i++) json_object_set_new(report, fields[i].name, fields[i].value);
    return report;
}

bool sc_report_write_json(const sc_bot_results *results, FILE *out) {
    json_t *report = report_json(results);
    bool written = json_dumpf(report, out, JSON_INDENT(2) | JSON_REAL_PRECISION(15)) == 0 && fputc('\n', out) != EOF;
    json_decref(report);
    return fflush(out) == 0 && written;
}

/* ---- The summary. */

/* Prints text without control characters, since a message can quote the server and must not control the terminal. */
static void print_plain(FILE *out, const char *text) {
    for (const unsigned char *c = (const unsigned char *)text; *c; c++) {
        bool c1_control = c[0] == 0xc2 && c[1] >= 0x80 && c[1] < 0xa0;
        c += c1_control;
        fputc(c1_control || *c < ' ' || *c == 127 ? '?' : *c, out);
    }
}

static void print_times(FILE *out, const char *name, const sc_histogram *times) {
    if (!times->count) return;
    fprintf(out, "  %9" PRIu64 " %9.1f %9.1f %9.1f   ", times->count, ms(times, 0.5), ms(times, 0.99), ms(times, 1));
    print_plain(out, name);
    fputc('\n', out);
}

static void print_timings(const sc_bot_results *results, FILE *out) {
    fprintf(out, "\n  %9s %9s %9s %9s\n", "count", "p50 ms", "p99 ms", "max ms");
    print_times(out, "touch to update", &results->touch);
    print_times(out, "touch to update, on impaired links", &results->impaired_touch);
    print_times(out, "dialling to first picture", &results->join);
    print_times(out, "the generator's own lag", &results->lag);
    const char *name;
    json_t *index;
    json_object_foreach(results->timing_index, name, index) {
        if (json_integer_value(index) < MOST_LINES) print_times(out, name, timing(results, index));
    }
    if (results->timings.count > MOST_LINES) fprintf(out, "  and more, which --json lists\n");
}

static void print_counts(FILE *out, const char *title, json_t *counts) {
    if (json_object_size(counts)) fprintf(out, "\n%s\n", title);
    const char *name;
    json_t *value;
    size_t lines = 0;
    json_object_foreach(counts, name, value) {
        if (++lines > MOST_LINES) break;
        fprintf(out, "  %9.15g   ", json_number_value(value));
        print_plain(out, name);
        fputc('\n', out);
    }
    if (lines > MOST_LINES) fprintf(out, "  and more, which --json lists\n");
}

void sc_report_print_summary(const sc_bot_results *results, FILE *out) {
    const sc_bot_totals *totals = &results->totals;
    fprintf(out, "bots       %" PRIu64 " of %" PRIu64 " joined in a run of %.1f s; at most %" PRIu64 " at once\n",
            totals->joined, results->clients, results->seconds, results->peak_online);
    fprintf(out, "links      %" PRIu64 " opened, %" PRIu64 " resumed, %" PRIu64 " lost, %" PRIu64 " impaired\n",
            totals->connections, results->resumed, totals->drops, results->impaired);
    fprintf(out, "each got   %.1f frames and %.0f bytes a second\n",
            share((double)totals->frames, totals->client_seconds),
            share((double)totals->bytes, totals->client_seconds));
    fprintf(out, "mirrors    %" PRIu64 " hash checks, %" PRIu64 " desyncs\n", totals->hash_checks, totals->desyncs);
    fprintf(out, "generator  %.0f%% of a core\n", 100 * share(results->cpu_seconds, results->seconds));
    if (results->kicked) fprintf(out, "kicked     %" PRIu64 "\n", results->kicked);
    if (results->touches_lost) fprintf(out, "touches    %" PRIu64 " never answered\n", results->touches_lost);
    if (results->unfinished) fprintf(out, "scripts    %" PRIu64 " still running at the end\n", results->unfinished);
    print_timings(results, out);
    print_counts(out, "counters", results->counters);
    print_counts(out, "errors", results->error_messages);

    const char *invalid = sc_bot_results_invalid(results);
    if (invalid)
        fprintf(out, "\nINVALID: %s.\nThese times are not the server's. Use fewer bots here, or several machines.\n",
                invalid);
    if (results->errors || totals->desyncs)
        fprintf(out, "\nFAILED: %" PRIu64 " errors, %" PRIu64 " desyncs\n", results->errors, totals->desyncs);
    if (sc_report_passed(results)) fprintf(out, "\npassed\n");
}
