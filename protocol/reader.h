/* The binary and JSON readers share these functions. Both make msgpack-c objects, which sc_reader_decode interprets. */
#pragma once

#include <msgpack.h>

#include "protocol/messages.h"

struct sc_reader {
    msgpack_zone zone;
    bool json;          /* In JSON, a phase may be a name and an asset id is hex text. */
    sc_refusal refusal; /* This is the first fault in the current message. */
    sc_error *err;
};

/* Records a fault with its message, unless the current message has one already. */
#define SC_REFUSE(reader, why, ...)                                                                                    \
    ((void)((reader)->refusal || ((reader)->refusal = (why), sc_fail((reader)->err, __VA_ARGS__))))

/* Forgets the last message. */
void sc_reader_begin(sc_reader *reader, bool json, sc_message *message, sc_error *err);
/* Returns zeroed memory that is valid until the next message. */
void *sc_reader_alloc(sc_reader *reader, size_t count, size_t size);
/* `fields` are the elements after the type. */
sc_refusal sc_reader_decode(sc_reader *reader, sc_message_type type, msgpack_object_array fields, sc_message *message);
/* Returns the type if it travels in that direction, and otherwise SC_MSG_UNKNOWN. */
sc_message_type sc_reader_type(uint64_t number, bool from_client);
/* Refuses a WebSocket message that is too large. */
sc_refusal sc_reader_check_size(size_t size, bool from_client, sc_error *err);
