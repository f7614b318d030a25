/* JSON values appended to a buffer. jansson would allocate for each one, on every tick. */
#pragma once

#include <string.h>

#include "protocol/resource.h"
#include "shared/buffer.h"

/* As it is: punctuation and constant keys. Inline, so that a constant's length is known and its copy is a few stores.
 */
static inline void sc_json_put(sc_buffer *out, const char *text) {
    size_t size = strlen(text);
    if (size > out->capacity - out->size) sc_buffer_reserve(out, size);
    memcpy(out->data + out->size, text, size); /* NOLINT(bugprone-not-null-terminated-result) */
    out->size += size;
}

/* Quoted and escaped. A byte that is not UTF-8 becomes a question mark. */
void sc_json_put_text(sc_buffer *out, const char *text, size_t size);
/* Reads back as the same double. */
void sc_json_put_number(sc_buffer *out, double value);
/* Rounded to a millionth, which is finer than any channel's promise, and is much quicker. */
void sc_json_put_rounded(sc_buffer *out, double value);
void sc_json_put_asset(sc_buffer *out, sc_asset_id asset);
