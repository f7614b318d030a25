/* An error message, worded for the user who can correct the fault. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    char message[1024];
} sc_error;

void sc_error_set(sc_error *err, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* Puts "context: " in front of the message. */
void sc_error_prefix(sc_error *err, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* Sets the message "no WHAT named 'WORD'; did you mean 'NEAREST'? Choose from A, B, C". */
void sc_error_unknown(sc_error *err, const char *what, const char *word, const char *const *choices, size_t count);

/* `return sc_fail(err, ...)` sets the message and gives false. `err` may be NULL in all of these. */
#define sc_fail(err, ...) (sc_error_set(err, __VA_ARGS__), sc_false())
#define sc_fail_within(err, ...) (sc_error_prefix(err, __VA_ARGS__), sc_false())
static inline bool sc_false(void) { return false; }
