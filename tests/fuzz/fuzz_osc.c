/* The input is an OSC packet. Every byte of every argument is read, as the script would. */
#include <assert.h>
#include <math.h>

#include "server/osc/osc.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void copy_message(void *copy, const sc_osc_message *message) {
    assert(message->address[0] == '/');
    sc_buffer_printf(copy, "%s", message->address);
    for (const sc_value *value = message->arguments; message->count && value < message->arguments + message->count;
         value++) {
        assert(value->type != SC_VALUE_NUMBER || isfinite(value->number));
        if (value->type == SC_VALUE_STRING) sc_buffer_append(copy, value->text, value->size);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    sc_error err;
    sc_buffer *copy = sc_buffer_create(size);
    sc_osc_read((sc_bytes){data, size}, copy_message, copy, &err);
    sc_buffer_release(copy);
    return 0;
}
