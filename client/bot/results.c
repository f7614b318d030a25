#include "client/bot/results.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "shared/log.h"
#include "shared/text.h"

enum {
    LONG_LAG_US = 50000,
    TOLERATED_STALL_US = 500000, /* A short run on a busy machine may stall this long and stay valid. */
};
#define STALLED_SHARE 0.05
#define BUSY_SHARE 0.1

sc_bot_results *sc_bot_results_create(void) {
    sc_bot_results *results = SC_NEW(sc_bot_results);
    results->counters = json_object();
    results->error_messages = json_object();
    results->timing_index = json_object();
    return results;
}

void sc_bot_results_destroy(sc_bot_results *results) {
    if (!results) return;
    json_decref(results->counters);
    json_decref(results->error_messages);
    json_decref(results->timing_index);
    for (size_t i = 0; i < results->timings.count; i++) free(results->timings.items[i]);
    free(results->timings.items);
    free(results);
}

/* JSON holds only UTF-8, and a script's error may be any bytes. */
static void replace_invalid_utf8(char *text) {
    for (size_t left = strlen(text), size; left; text += size, left -= size) {
        size = sc_text_character_size(text, left);
        if (!size) text[size++] = '?';
    }
}

void sc_bot_results_error(sc_bot_results *results, uint32_t bot, const char *format, ...) {
    char message[4096];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    replace_invalid_utf8(message);
    results->errors++;

    char *summary = sc_copy(message, strcspn(message, "\n")); /* The summary leaves out the traceback. */
    json_t *count = json_object_get(results->error_messages, summary);
    if (count) {
        json_integer_set(count, json_integer_value(count) + 1);
    } else if (json_object_size(results->error_messages) < SC_MAX_KINDS_OF_ERROR) {
        json_object_set_new(results->error_messages, summary, json_integer(1));
        if (bot) sc_log_error("bot %u: %s", bot, message);
        if (!bot) sc_log_error("%s", message);
    }
    free(summary);
}

bool sc_bot_results_count(sc_bot_results *results, const char *name, double amount) {
    json_t *counter = json_object_get(results->counters, name);
    if (counter) return json_real_set(counter, json_real_value(counter) + amount) == 0;
    return json_object_size(results->counters) < SC_MAX_COUNTERS &&
           json_object_set_new(results->counters, name, json_real(amount)) == 0;
}

/* Returns NULL if a new name would pass the limit. */
static sc_histogram *timing_named(sc_bot_results *results, const char *name) {
    json_t *index = json_object_get(results->timing_index, name);
    if (!index) {
        if (results->timings.count == SC_MAX_TIMINGS) return NULL;
        index = json_integer((json_int_t)results->timings.count);
        if (json_object_set_new(results->timing_index, name, index) != 0) return NULL;
        SC_PUSH(results->timings, SC_NEW(sc_histogram));
    }
    return results->timings.items[json_integer_value(index)];
}

bool sc_bot_results_time(sc_bot_results *results, const char *name, int64_t duration_us) {
    sc_histogram *timing = timing_named(results, name);
    if (timing) sc_histogram_add(timing, duration_us);
    return timing != NULL;
}

void sc_bot_results_lag(sc_bot_results *results, int64_t lag_us) {
    sc_histogram_add(&results->lag, lag_us);
    if (lag_us > LONG_LAG_US) results->stalled_us += lag_us;
}

const char *sc_bot_results_invalid(const sc_bot_results *results) {
    if (results->busy_seconds > 1 && (double)results->busy_seconds > BUSY_SHARE * (double)results->whole_seconds)
        return "the generator had no CPU time to spare for over a tenth of the run";
    if (results->stalled_us > TOLERATED_STALL_US &&
        (double)results->stalled_us / 1e6 > STALLED_SHARE * results->seconds)
        return "the generator was more than 50 ms behind for over a twentieth of the run";
    return results->invalid_part;
}

/* ---- Merging. The file has the struct, the timings' histograms, and then the three tables as JSON. */

bool sc_bot_results_save(const sc_bot_results *results, FILE *out) {
    bool saved = fwrite(results, sizeof *results, 1, out) == 1;
    for (size_t i = 0; i < results->timings.count; i++)
        saved &= fwrite(results->timings.items[i], sizeof(sc_histogram), 1, out) == 1;
    json_t *tables = json_pack("[OOO]", results->counters, results->error_messages, results->timing_index);
    saved &= json_dumpf(tables, out, 0) == 0 && fflush(out) == 0;
    json_decref(tables);
    return saved;
}

static void merge_figures(sc_bot_results *sum, const sc_bot_results *part) {
#define ADD(field) sum->field += part->field
    ADD(totals.joined), ADD(totals.online), ADD(totals.connections), ADD(totals.drops), ADD(totals.bytes);
    ADD(totals.frames), ADD(totals.key_frames), ADD(totals.hash_checks), ADD(totals.desyncs),
        ADD(totals.client_seconds);
    ADD(resumed), ADD(kicked), ADD(impaired), ADD(unfinished), ADD(touches_lost), ADD(errors);
#undef ADD
    sum->seconds = SC_MAX(sum->seconds, part->seconds);
    sum->cpu_seconds = SC_MAX(sum->cpu_seconds, part->cpu_seconds);
    sum->peak_online = SC_MAX(sum->peak_online, part->peak_online); /* Each process counts the bots of all. */
    if (!sum->invalid_part) sum->invalid_part = sc_bot_results_invalid(part);
    sc_histogram_merge(&sum->touch, &part->touch);
    sc_histogram_merge(&sum->impaired_touch, &part->impaired_touch);
    sc_histogram_merge(&sum->join, &part->join);
    sc_histogram_merge(&sum->lag, &part->lag);
}

static void merge_tables(sc_bot_results *sum, const json_t *tables, const sc_histogram *timings) {
    const char *name;
    json_t *value;
    json_object_foreach(json_array_get(tables, 0), name, value)
        sc_bot_results_count(sum, name, json_number_value(value));
    json_object_foreach(json_array_get(tables, 1), name, value) {
        json_int_t count = json_integer_value(json_object_get(sum->error_messages, name)) + json_integer_value(value);
        json_object_set_new(sum->error_messages, name, json_integer(count));
    }
    json_object_foreach(json_array_get(tables, 2), name, value) {
        sc_histogram *timing = timing_named(sum, name);
        if (timing) sc_histogram_merge(timing, &timings[json_integer_value(value)]);
    }
}

bool sc_bot_results_merge(sc_bot_results *results, FILE *in) {
    sc_bot_results *part = SC_NEW(sc_bot_results); /* Its pointers are another process's, and are not followed. */
    size_t count = fread(part, sizeof *part, 1, in) == 1 ? part->timings.count : SIZE_MAX;
    sc_histogram *timings = count <= SC_MAX_TIMINGS ? sc_alloc(count + 1, sizeof *timings) : NULL;
    json_t *tables = timings && fread(timings, sizeof *timings, count, in) == count ? json_loadf(in, 0, NULL) : NULL;
    bool merged = tables != NULL;
    if (merged) {
        merge_figures(results, part);
        merge_tables(results, tables, timings);
    }
    json_decref(tables);
    free(timings);
    free(part);
    return merged;
}
