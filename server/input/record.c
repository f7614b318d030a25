#include "server/input/record.h"

#include <assert.h>

/* Text travels as binary with its NUL, so that it is read in place and NULL differs from "". */
static void write_text(sc_buffer *out, const char *text) {
    sc_put_bin(out, text ? text : "", text ? strlen(text) + 1 : 0);
}

static const char *read_text(sc_list *list) {
    sc_bytes bytes = sc_list_bin(list);
    if (!bytes.size) return NULL;
    if (bytes.data[bytes.size - 1]) sc_list_fail(list);
    return (const char *)bytes.data;
}

static void write_bytes(sc_buffer *out, const sc_bytes *bytes) {
    sc_put_bin(out, bytes->size ? bytes->data : (const uint8_t *)"", bytes->size);
}

static void write_unsigned(sc_buffer *out, uint64_t value) {
    assert(value <= SC_MAX_WIRE_INTEGER);
    sc_put_integer(out, (int64_t)value);
}

static void write_field(sc_buffer *out, sc_record_field_type type, const void *value) {
    switch (type) {
    case SC_RECORD_FLAG: sc_put_integer(out, *(const bool *)value); break;
    case SC_RECORD_UINT32: sc_put_integer(out, *(const uint32_t *)value); break;
    case SC_RECORD_UINT64: write_unsigned(out, *(const uint64_t *)value); break;
    case SC_RECORD_INT64: sc_put_integer(out, *(const int64_t *)value); break;
    case SC_RECORD_TEXT: write_text(out, *(const char *const *)value); break;
    case SC_RECORD_BYTES: write_bytes(out, value); break;
    case SC_RECORD_CLIENT_MESSAGE: sc_message_write(out, value); break;
    case SC_RECORD_END: break;
    }
}

void sc_record_write(sc_buffer *out, const sc_record_layout *layouts, unsigned type, const void *record) {
    const sc_record_field *field = layouts[type];
    size_t count = 0;
    while (field[count].type) count++;
    assert(count);
    sc_put_array(out, 1 + count);
    sc_put_integer(out, type);
    for (; field->type; field++) write_field(out, field->type, (const char *)record + field->offset);
}

static void read_message(sc_reader *reader, sc_list *list, sc_message *message) {
    const uint8_t *start = list->cursor->at;
    sc_list_skip(list);
    if (list->cursor->failed) return;
    sc_bytes bytes = {start, (size_t)(list->cursor->at - start)};
    if (sc_read_from_client(reader, &bytes, message, NULL) || message->type == SC_MSG_UNKNOWN) sc_list_fail(list);
}

static void read_field(sc_reader *reader, sc_list *list, sc_record_field_type type, void *value) {
    switch (type) {
    case SC_RECORD_FLAG: *(bool *)value = sc_list_between(list, 0, 1); break;
    case SC_RECORD_UINT32: *(uint32_t *)value = (uint32_t)sc_list_between(list, 0, UINT32_MAX); break;
    case SC_RECORD_UINT64: *(uint64_t *)value = (uint64_t)sc_list_between(list, 0, SC_MAX_WIRE_INTEGER); break;
    case SC_RECORD_INT64: *(int64_t *)value = sc_list_between(list, -SC_MAX_WIRE_INTEGER, SC_MAX_WIRE_INTEGER); break;
    case SC_RECORD_TEXT: *(const char **)value = read_text(list); break;
    case SC_RECORD_BYTES: *(sc_bytes *)value = sc_list_bin(list); break;
    case SC_RECORD_CLIENT_MESSAGE: read_message(reader, list, value); break;
    case SC_RECORD_END: break;
    }
}

unsigned sc_record_read(sc_reader *reader, sc_bytes *rest, const sc_record_layout *layouts, unsigned layout_count,
                        void *record) {
    sc_cursor cursor = sc_cursor_over(*rest);
    sc_list list = sc_list_open(&cursor);
    unsigned type = (unsigned)sc_list_between(&list, 0, layout_count - 1);
    for (const sc_record_field *field = layouts[type]; field->type; field++)
        read_field(reader, &list, field->type, (char *)record + field->offset);
    bool read = sc_list_finish(&list);
    *rest = (sc_bytes){cursor.at, (size_t)(cursor.end - cursor.at)};
    return read && layouts[type]->type ? type : 0;
}
