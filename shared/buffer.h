/* A growable, reference-counted buffer that many connections can send at once. */
#pragma once

#include "shared/bytes.h"

/* This many bytes in front of `data` are free for a WebSocket header, so that sending needs no copy. */
enum { SC_BUFFER_HEADROOM = 16 };

/* A buffer may be appended to only while it has one owner. The reference count is not atomic. */
typedef struct {
    uint8_t *data;
    size_t size, capacity;
    uint32_t references;
} sc_buffer;

/* Returns an empty buffer with one reference. */
sc_buffer *sc_buffer_create(size_t capacity);
sc_buffer *sc_buffer_from(const void *bytes, size_t size);
sc_buffer *sc_buffer_retain(sc_buffer *buffer);
/* Accepts NULL. */
void sc_buffer_release(sc_buffer *buffer);
/* Makes *buffer an empty buffer that only the caller holds. It keeps the same one if nobody else holds it, so that
 * steady use allocates nothing. *buffer may be NULL. */
sc_buffer *sc_buffer_reuse(sc_buffer **buffer);

/* Makes room for `size` more bytes and returns where they go. The caller adds to buffer->size. */
uint8_t *sc_buffer_reserve(sc_buffer *buffer, size_t size);
void sc_buffer_append(sc_buffer *buffer, const void *bytes, size_t size);
/* Appends formatted text, and leaves a NUL after it that buffer->size does not count. */
void sc_buffer_printf(sc_buffer *buffer, const char *format, ...) __attribute__((format(printf, 2, 3)));

static inline sc_bytes sc_buffer_bytes(const sc_buffer *buffer) { return (sc_bytes){buffer->data, buffer->size}; }
