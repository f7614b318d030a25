#include "server/input/input.h"

#include <assert.h>

#include "server/input/record.h"
#include "shared/text.h"

#define FIELD(member) SC_RECORD_FIELD(sc_input, member)

/* This table lists each variant's fields in their order on the wire. A variant has at most one message. */
static const sc_record_layout layouts[SC_INPUT_END] = {
    [SC_INPUT_HELLO] = {FIELD(connection.id), FIELD(connection.message), FIELD(connection.time_us),
                        FIELD(connection.json), FIELD(connection.peer)},
    [SC_INPUT_MESSAGE] = {FIELD(connection.id), FIELD(connection.message)},
    [SC_INPUT_WELCOMED] = {FIELD(connection.id)},
    [SC_INPUT_TOUCHES_LOST] = {FIELD(connection.id)},
    [SC_INPUT_FELL_BEHIND] = {FIELD(connection.id)},
    [SC_INPUT_CAUGHT_UP] = {FIELD(connection.id)},
    [SC_INPUT_DISCONNECT] = {FIELD(connection.id), FIELD(connection.time_us)},
    [SC_INPUT_CANCEL_TOUCHES] = {FIELD(client.id)},
    [SC_INPUT_LEAVE] = {FIELD(client.id)},
    [SC_INPUT_HTTP_REQUEST] = {FIELD(request.id), FIELD(request.route), FIELD(request.name), FIELD(request.body)},
    [SC_INPUT_OSC_PACKET] = {FIELD(packet.listener), FIELD(packet.host), FIELD(packet.port), FIELD(packet.bytes)},
    [SC_INPUT_TUIO_PACKET] = {FIELD(packet.listener), FIELD(packet.host), FIELD(packet.port), FIELD(packet.bytes)},
    [SC_INPUT_SAVED] = {FIELD(saved.id), FIELD(saved.failure)},
    [SC_INPUT_LIBRARY] = {FIELD(saved.id), FIELD(saved.failure)},
    [SC_INPUT_RELOAD] = {FIELD(reload.request)},
    [SC_INPUT_FETCHED] = {FIELD(fetched.id)},
    [SC_INPUT_LOADED] = {FIELD(loaded.id), FIELD(loaded.failure)},
};

void sc_input_write(sc_buffer *out, const sc_input *input) {
    assert(input->type < SC_INPUT_END);
    sc_record_write(out, layouts, input->type, input);
}

bool sc_input_read(sc_reader *reader, sc_bytes *rest, sc_input *input) {
    memset(input, 0, sizeof *input);
    input->type = sc_record_read(reader, rest, layouts, SC_INPUT_END, input);
    if (input->type != SC_INPUT_HELLO) return input->type != SC_INPUT_NONE;
    const char *peer = input->connection.peer;
    return input->connection.message.type == SC_MSG_HELLO && peer && sc_text_valid(peer, strlen(peer));
}
