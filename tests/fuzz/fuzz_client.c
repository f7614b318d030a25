/* Fuzzes a client's messages, in both subprotocols. Whatever is accepted must survive being written and read again. */
#include <stdlib.h>
#include <string.h>

#include "protocol/messages.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void check_round_trip(const sc_message *message) {
    sc_buffer *first = sc_buffer_create(0), *second = sc_buffer_create(0);
    sc_reader *reader = sc_reader_create();
    sc_message again;
    sc_message_write(first, message);
    sc_bytes rest = sc_buffer_bytes(first);
    sc_refusal refusal = sc_read_from_client(reader, &rest, &again, NULL);
    if (refusal != SC_REFUSED_SIZE) { /* A message can grow a little when it is written again. */
        if (refusal) abort();
        sc_message_write(second, &again);
        if (first->size != second->size || memcmp(first->data, second->data, first->size) != 0) abort();
    }
    sc_message_write_json(second, message);
    sc_reader_destroy(reader);
    sc_buffer_release(first);
    sc_buffer_release(second);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    sc_reader *reader = sc_reader_create();
    sc_message message;
    sc_error err;
    for (sc_bytes rest = {data, size}; rest.size && !sc_read_from_client(reader, &rest, &message, &err);)
        if (message.type) check_round_trip(&message);
    if (!sc_read_json_from_client(reader, &(sc_bytes){data, size}, &message, &err) && message.type)
        check_round_trip(&message);
    sc_reader_destroy(reader);
    return 0;
}
