/* This module parses JSON as people send it, and prints it. */
#pragma once

#include <jansson.h>

#include "shared/buffer.h"
#include "shared/error.h"

enum { SC_MAX_JSON_BYTES = 4 * 1024 * 1024 };

/* Converts UTF-8 or UTF-16 to UTF-8 without a byte order mark or the space around it. */
sc_buffer *sc_json_tidy(sc_bytes bytes);
/* Parses one value of any type from UTF-8. The error names the line and the column. */
json_t *sc_json_parse(sc_bytes text, sc_error *err);
/* Estimates how much memory sc_json_parse would take, which for "[{},{},...]" is 80 times the size of the text. */
size_t sc_json_parsed_size(sc_bytes text);
/* Prints the value on one line, with sorted keys and no more digits than its numbers need. */
sc_buffer *sc_json_print(const json_t *value);
/* Names the type of the value for an error message, as in "a list" or "null". */
const char *sc_json_describe(const json_t *value);
