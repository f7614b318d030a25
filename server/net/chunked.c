#include "server/net/chunked.h"

#include <ctype.h>

#include "shared/memory.h"

static sc_chunk_state after_byte(sc_chunked *chunked, uint8_t byte) {
    sc_chunk_state after_size = chunked->left ? SC_CHUNK_DATA : SC_CHUNK_TRAILER_START;
    if (byte == '\r') return chunked->state;
    switch (chunked->state) {
    case SC_CHUNK_START:
    case SC_CHUNK_SIZE:
        if (isxdigit(byte) && chunked->left < UINT32_MAX) {
            chunked->left = chunked->left * 16 + (uint64_t)(isdigit(byte) ? byte - '0' : tolower(byte) - 'a' + 10);
            return SC_CHUNK_SIZE;
        }
        if (chunked->state == SC_CHUNK_START) return SC_CHUNK_BROKEN;
        if (byte == '\n') return after_size;
        return byte == ';' || byte == ' ' ? SC_CHUNK_EXTENSION : SC_CHUNK_BROKEN;
    case SC_CHUNK_EXTENSION: return byte == '\n' ? after_size : SC_CHUNK_EXTENSION;
    case SC_CHUNK_DATA_END: return byte == '\n' ? SC_CHUNK_START : SC_CHUNK_BROKEN;
    case SC_CHUNK_TRAILER_START: return byte == '\n' ? SC_CHUNK_DONE : SC_CHUNK_TRAILER;
    case SC_CHUNK_TRAILER: return byte == '\n' ? SC_CHUNK_TRAILER_START : SC_CHUNK_TRAILER;
    default: return chunked->state;
    }
}

void sc_chunked_read(sc_chunked *chunked, sc_bytes input, sc_buffer *body) {
    for (size_t at = 0; at < input.size && chunked->state < SC_CHUNK_DONE;) {
        if (chunked->state != SC_CHUNK_DATA) {
            chunked->state = after_byte(chunked, input.data[at++]);
            continue;
        }
        size_t size = (size_t)SC_MIN(chunked->left, (uint64_t)(input.size - at));
        if (body) sc_buffer_append(body, input.data + at, size);
        at += size;
        chunked->left -= size;
        if (!chunked->left) chunked->state = SC_CHUNK_DATA_END;
    }
}
