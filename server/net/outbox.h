/* The buffers that wait to be written to one socket, in order. All zeros is an empty outbox. */
#pragma once

#include "shared/buffer.h"
#include "shared/memory.h"

typedef struct {
    SC_ARRAY(sc_buffer *) buffers;
    size_t first;  /* The buffers before this index have been written and released. */
    size_t offset; /* This much of the first buffer has been written. */
    size_t bytes;  /* This many bytes remain in all. */
} sc_outbox;

/* Appends a buffer, taking a reference to it. */
void sc_outbox_push(sc_outbox *outbox, sc_buffer *buffer);
/* Counts `size` bytes of the first buffer as written. */
void sc_outbox_advance(sc_outbox *outbox, size_t size);
void sc_outbox_finish(sc_outbox *outbox);
static inline sc_buffer *sc_outbox_first(const sc_outbox *outbox) { return outbox->buffers.items[outbox->first]; }
static inline bool sc_outbox_empty(const sc_outbox *outbox) { return outbox->first == outbox->buffers.count; }
