/* Writes JSON straight into a buffer. Frames and API responses are written on the tick's thread, where building a
 * jansson tree for a few thousand nodes or clients would take longer than a tick. */
#pragma once

#include <stdbool.h>
#include <string.h>

#include "shared/buffer.h"

/* Each function in this group writes one member or element, after a comma if one is needed. `name` is the member's
 * name, which is not escaped, or NULL outside an object. */

/* Starts an object or an array: `bracket` is '{' or '['. */
void sc_json_open(sc_buffer *out, const char *name, char bracket);
/* Ends an object or an array: `bracket` is '}' or ']'. */
void sc_json_close(sc_buffer *out, char bracket);
/* Writes a string, or null if `text` is NULL. A byte that is not UTF-8 becomes U+FFFD. */
void sc_json_text(sc_buffer *out, const char *name, const char *text);
/* Writes a number to 15 significant digits, or null if it is not finite. */
void sc_json_number(sc_buffer *out, const char *name, double number);
void sc_json_bool(sc_buffer *out, const char *name, bool value);
/* Writes a member's name that needs escaping. Its value follows, written with a NULL name. */
void sc_json_name(sc_buffer *out, const char *name);

/* The sc_json_put functions write a bare value, and leave names and commas to the caller. */

/* Appends punctuation or a constant key as it is. Inlining lets the compiler copy a constant with a few stores. */
static inline void sc_json_put(sc_buffer *out, const char *text) {
    size_t size = strlen(text);
    if (size > out->capacity - out->size) sc_buffer_reserve(out, size);
    memcpy(out->data + out->size, text, size); /* NOLINT(bugprone-not-null-terminated-result) */
    out->size += size;
}

/* Writes a string. A byte that is not UTF-8 becomes a question mark, as it does in a MessagePack message. */
void sc_json_put_text(sc_buffer *out, const char *text, size_t size);
/* Writes a number that reads back as the same double. NaN becomes 0, and an infinity the largest finite number. */
void sc_json_put_number(sc_buffer *out, double value);
/* Writes a number rounded to a millionth, which is finer than any channel's precision and is much quicker. */
void sc_json_put_rounded(sc_buffer *out, double value);
