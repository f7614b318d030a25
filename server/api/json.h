/* JSON as people send it. */
#pragma once

#include <jansson.h>

#include "shared/buffer.h"
#include "shared/error.h"

enum { SC_MAX_JSON_BYTES = 4 * 1024 * 1024 };

/* The text as UTF-8, from that or UTF-16, without a byte order mark or the space around it. */
sc_buffer *sc_json_tidy(sc_bytes bytes);
/* Any one value, from UTF-8. The error names the line and the column. */
json_t *sc_json_parse(sc_bytes text, sc_error *err);
/* On one line, with sorted keys and no more digits than its numbers need. */
sc_buffer *sc_json_print(const json_t *value);
/* "a list", "null". */
const char *sc_json_describe(const json_t *value);
