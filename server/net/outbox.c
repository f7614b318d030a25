#include "server/net/outbox.h"

#include <assert.h>
#include <string.h>

/* An outbox that empties frees its array if that has grown beyond this many entries. */
enum { KEPT_OUTBOX_ENTRIES = 32 };

void sc_outbox_push(sc_outbox *outbox, sc_buffer *buffer) {
    if (!buffer->size) return;
    if (outbox->first > outbox->buffers.count / 2) {
        outbox->buffers.count -= outbox->first;
        memmove(outbox->buffers.items, outbox->buffers.items + outbox->first,
                outbox->buffers.count * sizeof(sc_buffer *));
        outbox->first = 0;
    }
    SC_PUSH(outbox->buffers, sc_buffer_retain(buffer));
    outbox->bytes += buffer->size;
}

void sc_outbox_advance(sc_outbox *outbox, size_t size) {
    sc_buffer *buffer = sc_outbox_first(outbox);
    assert(size <= buffer->size - outbox->offset);
    outbox->bytes -= size;
    outbox->offset += size;
    if (outbox->offset < buffer->size) return;
    sc_buffer_release(buffer);
    outbox->offset = 0;
    if (++outbox->first < outbox->buffers.count) return;
    outbox->first = outbox->buffers.count = 0;
    if (outbox->buffers.capacity > KEPT_OUTBOX_ENTRIES) sc_outbox_finish(outbox);
}

void sc_outbox_finish(sc_outbox *outbox) {
    for (size_t i = outbox->first; i < outbox->buffers.count; i++) sc_buffer_release(outbox->buffers.items[i]);
    free(outbox->buffers.items);
    *outbox = (sc_outbox){0};
}
