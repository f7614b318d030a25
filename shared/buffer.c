#include "shared/buffer.h"

#include <assert.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "shared/memory.h"

static void set_capacity(sc_buffer *buffer, size_t capacity) {
    uint8_t *block = buffer->data ? buffer->data - SC_BUFFER_HEADROOM : NULL;
    capacity = SC_MAX(capacity, 1); /* `data` must point into the block, or a leak checker reports the block as lost. */
    buffer->data = (uint8_t *)sc_resize(block, SC_BUFFER_HEADROOM + capacity, 1) + SC_BUFFER_HEADROOM;
    buffer->capacity = capacity;
}

sc_buffer *sc_buffer_create(size_t capacity) {
    sc_buffer *buffer = SC_NEW(sc_buffer);
    buffer->references = 1;
    set_capacity(buffer, capacity);
    return buffer;
}

sc_buffer *sc_buffer_from(const void *bytes, size_t size) {
    sc_buffer *buffer = sc_buffer_create(size);
    sc_buffer_append(buffer, bytes, size);
    return buffer;
}

sc_buffer *sc_buffer_retain(sc_buffer *buffer) {
    assert(buffer->references > 0);
    buffer->references++;
    return buffer;
}

void sc_buffer_release(sc_buffer *buffer) {
    if (!buffer || --buffer->references) return;
    free(buffer->data - SC_BUFFER_HEADROOM);
    free(buffer);
}

sc_buffer *sc_buffer_reuse(sc_buffer **buffer) {
    sc_buffer *old = *buffer;
    if (!old || old->references > 1) {
        *buffer = sc_buffer_create(old ? old->size : 0);
        sc_buffer_release(old);
    }
    (*buffer)->size = 0;
    return *buffer;
}

uint8_t *sc_buffer_reserve(sc_buffer *buffer, size_t size) {
    if (size > buffer->capacity - buffer->size) set_capacity(buffer, SC_MAX(buffer->size + size, buffer->capacity * 2));
    return buffer->data + buffer->size;
}

void sc_buffer_append(sc_buffer *buffer, const void *bytes, size_t size) {
    if (!size) return;
    memcpy(sc_buffer_reserve(buffer, size), bytes, size);
    buffer->size += size;
}

void sc_buffer_printf(sc_buffer *buffer, const char *format, ...) {
    for (size_t room = 64;;) {
        char *end = (char *)sc_buffer_reserve(buffer, room);
        va_list arguments;
        va_start(arguments, format);
        int length = vsnprintf(end, buffer->capacity - buffer->size, format, arguments);
        va_end(arguments);
        if (length < 0) return;
        room = (size_t)length + 1;
        if (room > buffer->capacity - buffer->size) continue;
        buffer->size += (size_t)length;
        return;
    }
}
