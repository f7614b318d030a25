#include "client/bot/tally.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "shared/log.h"
#include "shared/text.h"

enum {
    LONG_LAG_US = 50000,
    FORGIVEN_STALL_US = 500000, /* a short run on a busy machine has a hiccup or two */
};
#define STALLED_SHARE 0.05
#define BUSY_SHARE 0.1

sc_tally *sc_tally_create(void) {
    sc_tally *tally = SC_NEW(sc_tally);
    tally->counters = json_object();
    tally->error_messages = json_object();
    tally->timing_index = json_object();
    return tally;
}

void sc_tally_destroy(sc_tally *tally) {
    if (!tally) return;
    json_decref(tally->counters);
    json_decref(tally->error_messages);
    json_decref(tally->timing_index);
    for (size_t i = 0; i < tally->timings.count; i++) free(tally->timings.items[i]);
    free(tally->timings.items);
    free(tally);
}

/* JSON holds only UTF-8, and a script's error may be any bytes. */
static void mend_text(char *text) {
    for (size_t left = strlen(text), size; left; text += size, left -= size) {
        size = sc_text_character_size(text, left);
        if (!size) text[size++] = '?';
    }
}

void sc_tally_error(sc_tally *tally, uint32_t bot, const char *format, ...) {
    char message[4096];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    mend_text(message);
    tally->errors++;

    char *summary = sc_copy(message, strcspn(message, "\n")); /* without its traceback */
    json_t *count = json_object_get(tally->error_messages, summary);
    if (count) {
        json_integer_set(count, json_integer_value(count) + 1);
    } else if (json_object_size(tally->error_messages) < SC_MAX_KINDS_OF_ERROR) {
        json_object_set_new(tally->error_messages, summary, json_integer(1));
        if (bot) sc_log_error("bot %u: %s", bot, message);
        if (!bot) sc_log_error("%s", message);
    }
    free(summary);
}

bool sc_tally_count(sc_tally *tally, const char *name, double amount) {
    json_t *counter = json_object_get(tally->counters, name);
    if (counter) return json_real_set(counter, json_real_value(counter) + amount) == 0;
    return json_object_size(tally->counters) < SC_MAX_COUNTERS &&
           json_object_set_new(tally->counters, name, json_real(amount)) == 0;
}

bool sc_tally_time(sc_tally *tally, const char *name, int64_t duration_us) {
    json_t *index = json_object_get(tally->timing_index, name);
    if (!index) {
        if (tally->timings.count == SC_MAX_TIMINGS) return false;
        index = json_integer((json_int_t)tally->timings.count);
        if (json_object_set_new(tally->timing_index, name, index) != 0) return false;
        SC_PUSH(tally->timings, SC_NEW(sc_histogram));
    }
    sc_histogram_add(tally->timings.items[json_integer_value(index)], duration_us);
    return true;
}

void sc_tally_lag(sc_tally *tally, int64_t lag_us) {
    sc_histogram_add(&tally->lag, lag_us);
    if (lag_us > LONG_LAG_US) tally->stalled_us += lag_us;
}

const char *sc_tally_invalid(const sc_tally *tally) {
    if (tally->busy_seconds > 1 && (double)tally->busy_seconds > BUSY_SHARE * (double)tally->whole_seconds)
        return "the generator had no CPU time to spare for over a tenth of the run";
    if (tally->stalled_us > FORGIVEN_STALL_US && (double)tally->stalled_us / 1e6 > STALLED_SHARE * tally->seconds)
        return "the generator was more than 50 ms behind for over a twentieth of the run";
    return NULL;
}
