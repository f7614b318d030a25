/* This file has a reader's memory, and the checks that both subprotocols make before they unpack a message. */
#include "protocol/reader.h"

#include <string.h>

#include "shared/limits.h"
#include "shared/memory.h"

const char *const sc_refusal_names[SC_REFUSAL_COUNT] = {"accepted", "syntax", "depth", "shape",
                                                        "number",   "text",   "size"};

enum { ZONE_BYTES = 2048 };

/* msgpack-c reports a failed allocation, where the rest of the program aborts. */
static void *need(void *memory) {
    if (!memory) abort();
    return memory;
}

sc_reader *sc_reader_create(void) {
    sc_reader *reader = SC_NEW(sc_reader);
    return need(msgpack_zone_init(&reader->zone, ZONE_BYTES) ? reader : NULL);
}

void sc_reader_destroy(sc_reader *reader) {
    if (reader) msgpack_zone_destroy(&reader->zone);
    free(reader);
}

void sc_reader_begin(sc_reader *reader, bool json, sc_message *message, sc_error *err) {
    msgpack_zone_clear(&reader->zone);
    reader->json = json;
    reader->refusal = SC_ACCEPTED;
    reader->err = err;
    memset(message, 0, sizeof *message);
}

/* The zone aligns as for a pointer, which on a 32-bit machine is too little for a double. */
void *sc_reader_alloc(sc_reader *reader, size_t count, size_t size) {
    char *memory = need(msgpack_zone_malloc_no_align(&reader->zone, count * size + 8));
    return memset(memory + (-(uintptr_t)memory & 7), 0, count * size);
}

sc_message_type sc_reader_type(uint64_t number, bool from_client) {
    return sc_message_name(number) && (number < SC_MSG_WELCOME) == from_client ? (sc_message_type)number
                                                                               : SC_MSG_UNKNOWN;
}

sc_refusal sc_reader_check_size(size_t size, bool from_client, sc_error *err) {
    size_t limit = from_client ? SC_MAX_CLIENT_MESSAGE_BYTES : SC_MAX_SERVER_MESSAGE_BYTES;
    if (size <= limit) return SC_ACCEPTED;
    sc_error_set(err, "a message is larger than %zu bytes", limit);
    return SC_REFUSED_SIZE;
}
