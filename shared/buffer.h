/* A growable, reference-counted buffer that many connections can send at once. */
#pragma once

#include "shared/bytes.h"

/* Room in front of `data` for a WebSocket header, so that sending needs no copy. */
enum { SC_BUFFER_HEADROOM = 16 };

/* Only its one owner appends to a buffer; once shared it is constant. The count is not atomic. */
typedef struct {
    uint8_t *data;
    size_t size, capacity;
    uint32_t references;
} sc_buffer;

/* Empty, with one reference. */
sc_buffer *sc_buffer_create(size_t capacity);
sc_buffer *sc_buffer_from(const void *bytes, size_t size);
sc_buffer *sc_buffer_retain(sc_buffer *buffer);
/* Accepts NULL. */
void sc_buffer_release(sc_buffer *buffer);
/* Makes *buffer an empty one of the caller's own: the same one if nobody else holds it, so that steady use allocates
 * nothing. *buffer may be NULL. */
sc_buffer *sc_buffer_reuse(sc_buffer **buffer);

/* Makes room for `size` more bytes and returns where they go. The caller adds to buffer->size. */
uint8_t *sc_buffer_reserve(sc_buffer *buffer, size_t size);
void sc_buffer_append(sc_buffer *buffer, const void *bytes, size_t size);
/* Leaves a NUL after the text, outside buffer->size. */
void sc_buffer_printf(sc_buffer *buffer, const char *format, ...) __attribute__((format(printf, 2, 3)));

static inline sc_bytes sc_buffer_bytes(const sc_buffer *buffer) { return (sc_bytes){buffer->data, buffer->size}; }
