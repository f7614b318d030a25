/* Decodes a request body with Transfer-Encoding: chunked, which is how Node and Go send a body of unknown length.
 * libwebsockets 4.1 hands such a body over undecoded: it has a decoder only for responses. */
#pragma once

#include <stdbool.h>

#include "shared/buffer.h"

typedef enum {
    SC_CHUNK_START,
    SC_CHUNK_SIZE,
    SC_CHUNK_EXTENSION,
    SC_CHUNK_DATA,
    SC_CHUNK_DATA_END,
    SC_CHUNK_TRAILER_START,
    SC_CHUNK_TRAILER,
    SC_CHUNK_DONE,
    SC_CHUNK_BROKEN,
} sc_chunk_state;

/* All zeros is a decoder at the start of a body. */
typedef struct {
    sc_chunk_state state;
    uint64_t left;
} sc_chunked;

/* Decodes `input`, and appends its data to `body` unless that is NULL. */
void sc_chunked_read(sc_chunked *chunked, sc_bytes input, sc_buffer *body);
