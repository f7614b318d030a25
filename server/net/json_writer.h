/* JSON, written straight into a buffer. Answers are made on the tick's thread, and building a jansson tree for a few
 * thousand nodes or clients would take longer than a tick. */
#pragma once

#include <stdbool.h>

#include "shared/buffer.h"

/* Each writes one value, after a comma if one is needed. `name` is NULL outside an object, and is not escaped. */

/* `bracket` is '{' or '['. */
void sc_json_open(sc_buffer *out, const char *name, char bracket);
/* `bracket` is '}' or ']'. */
void sc_json_close(sc_buffer *out, char bracket);
/* NULL gives null. Bytes that are not UTF-8 become U+FFFD. */
void sc_json_text(sc_buffer *out, const char *name, const char *text);
/* One that is not finite gives null. */
void sc_json_number(sc_buffer *out, const char *name, double number);
void sc_json_bool(sc_buffer *out, const char *name, bool value);
/* A name that needs escaping; its value follows with a NULL name. */
void sc_json_name(sc_buffer *out, const char *name);
