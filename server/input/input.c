#include "server/input/input.h"

#include <assert.h>

#include "protocol/wire.h"

typedef enum { NO_FIELD, FLAG, NUMBER_32, NUMBER_64, SIGNED_64, TEXT, BYTES, MESSAGE } input_field_type;

typedef struct {
    input_field_type type;
    size_t offset;
} input_field;

/* The member's C type chooses how it is written, so the table cannot disagree with the struct. */
/* clang-format off */
#define TYPE_OF(member) _Generic(((sc_input *)0)->member, bool: FLAG, uint32_t: NUMBER_32, uint64_t: NUMBER_64, \
                                 int64_t: SIGNED_64, const char *: TEXT, sc_bytes: BYTES, sc_message: MESSAGE)
/* clang-format on */
#define FIELD(member)                                                                                                  \
    { TYPE_OF(member), offsetof(sc_input, member) }

enum { MAX_FIELDS = 8 };

/* This table lists each variant's fields in their order on the wire. A variant has at most one message. */
static const input_field fields[SC_INPUT_END][MAX_FIELDS + 1] = {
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

/* Text travels as binary with its NUL. It need not be UTF-8, it is read in place, and NULL differs from "". */
static void write_text(sc_buffer *out, const char *text) {
    sc_put_bin(out, text ? text : "", text ? strlen(text) + 1 : 0);
}

static const char *read_text(sc_list *list) {
    sc_bytes bytes = sc_list_bin(list);
    if (!bytes.size) return NULL;
    if (bytes.data[bytes.size - 1]) sc_list_fail(list);
    return (const char *)bytes.data;
}

static void write_field(sc_buffer *out, input_field_type type, const void *value) {
    switch (type) {
    case FLAG: sc_put_integer(out, *(const bool *)value); break;
    case NUMBER_32: sc_put_integer(out, *(const uint32_t *)value); break;
    case NUMBER_64:
        assert(*(const uint64_t *)value <= SC_MAX_WIRE_INTEGER);
        sc_put_integer(out, (int64_t) * (const uint64_t *)value);
        break;
    case SIGNED_64: sc_put_integer(out, *(const int64_t *)value); break;
    case TEXT: write_text(out, *(const char *const *)value); break;
    case BYTES: {
        const sc_bytes *bytes = value;
        sc_put_bin(out, bytes->size ? bytes->data : (const uint8_t *)"", bytes->size);
        break;
    }
    case MESSAGE: sc_message_write(out, value); break;
    case NO_FIELD: break;
    }
}

void sc_input_write(sc_buffer *out, const sc_input *input) {
    assert(input->type < SC_INPUT_END && fields[input->type]->type);
    const input_field *field = fields[input->type];
    size_t count = 0;
    while (field[count].type) count++;
    sc_put_array(out, 1 + count);
    sc_put_integer(out, input->type);
    for (; field->type; field++) write_field(out, field->type, (const char *)input + field->offset);
}

static void read_message(sc_reader *reader, sc_list *list, sc_message *message) {
    const uint8_t *start = list->cursor->at;
    sc_list_skip(list);
    if (list->cursor->failed) return;
    sc_bytes bytes = {start, (size_t)(list->cursor->at - start)};
    if (sc_read_from_client(reader, &bytes, message, NULL)) sc_list_fail(list);
}

static void read_field(sc_reader *reader, sc_list *list, input_field_type type, void *value) {
    switch (type) {
    case FLAG: *(bool *)value = sc_list_between(list, 0, 1); break;
    case NUMBER_32: *(uint32_t *)value = (uint32_t)sc_list_between(list, 0, UINT32_MAX); break;
    case NUMBER_64: *(uint64_t *)value = (uint64_t)sc_list_between(list, 0, SC_MAX_WIRE_INTEGER); break;
    case SIGNED_64: *(int64_t *)value = sc_list_between(list, -SC_MAX_WIRE_INTEGER, SC_MAX_WIRE_INTEGER); break;
    case TEXT: *(const char **)value = read_text(list); break;
    case BYTES: *(sc_bytes *)value = sc_list_bin(list); break;
    case MESSAGE: read_message(reader, list, value); break;
    case NO_FIELD: break;
    }
}

bool sc_input_read(sc_reader *reader, sc_bytes *rest, sc_input *input) {
    sc_cursor cursor = sc_cursor_over(*rest);
    sc_list list = sc_list_open(&cursor);
    memset(input, 0, sizeof *input);
    input->type = (sc_input_type)sc_list_between(&list, SC_INPUT_NONE + 1, SC_INPUT_END - 1);
    for (const input_field *field = fields[input->type]; field->type; field++)
        read_field(reader, &list, field->type, (char *)input + field->offset);
    bool read = sc_list_finish(&list);
    *rest = (sc_bytes){cursor.at, (size_t)(cursor.end - cursor.at)};
    return read && (input->type != SC_INPUT_HELLO || input->connection.message.type == SC_MSG_HELLO);
}
