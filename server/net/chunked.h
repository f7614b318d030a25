/* Takes apart a request body of Transfer-Encoding: chunked, which libwebsockets 4.1 hands over as it came: it has a
 * decoder only for the responses that its client reads. Node's and Go's clients send a body of unknown length so. */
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

/* Start from {0}. */
typedef struct {
    sc_chunk_state state;
    uint64_t left;
} sc_chunked;

/* Appends the data among the input to `body`, unless that is NULL. */
void sc_chunked_read(sc_chunked *chunked, sc_bytes input, sc_buffer *body);
