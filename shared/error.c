#include "shared/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "shared/text.h"

__attribute__((format(printf, 2, 3))) static void append(sc_error *err, const char *format, ...) {
    size_t used = strlen(err->message);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(err->message + used, sizeof err->message - used, format, arguments);
    va_end(arguments);
}

void sc_error_set(sc_error *err, const char *format, ...) {
    if (!err) return;
    sc_error fresh; /* An argument may point into the old message. */
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(fresh.message, sizeof fresh.message, format, arguments);
    va_end(arguments);
    *err = fresh;
}

void sc_error_prefix(sc_error *err, const char *format, ...) {
    if (!err) return;
    sc_error cause = *err;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(err->message, sizeof err->message, format, arguments);
    va_end(arguments);
    append(err, ": %s", cause.message);
}

void sc_error_unknown(sc_error *err, const char *what, const char *word, const char *const *choices, size_t count) {
    if (!err) return;
    sc_error_set(err, "no %s named '%.100s'", what, word);
    const char *nearest = sc_text_nearest(word, choices, count);
    if (nearest) append(err, "; did you mean '%s'?", nearest);
    for (size_t i = 0; i < count; i++) {
        if (strlen(err->message) + strlen(choices[i]) > sizeof err->message * 3 / 4) {
            append(err, " and %zu more", count - i);
            break;
        }
        append(err, "%s%s", i ? ", " : nearest ? " Choose from " : "; choose from ", choices[i]);
    }
}
