/* This file takes MessagePack messages off a WebSocket message, and unpacks all of them but frames. */
#include "protocol/reader.h"

#include "protocol/wire.h"

sc_refusal sc_message_split(sc_bytes *rest, sc_bytes *first, sc_error *err) {
    sc_cursor cursor = sc_cursor_over(*rest);
    sc_refusal refusal = sc_wire_skip(&cursor);
    if (refusal == SC_REFUSED_DEPTH) sc_error_set(err, "a message is nested deeper than %d", SC_MAX_NESTING);
    if (refusal == SC_REFUSED_SYNTAX) sc_error_set(err, "a message is not MessagePack, or is cut short");
    *first = (sc_bytes){rest->data, refusal ? 0 : (size_t)(cursor.at - rest->data)};
    *rest = (sc_bytes){cursor.at, (size_t)(cursor.end - cursor.at)};
    return refusal;
}

sc_message_type sc_frame_peek(sc_bytes bytes, sc_msg_frame *frame) {
    sc_cursor cursor = sc_cursor_over(bytes);
    sc_list fields = sc_list_open(&cursor);
    sc_message_type type = (sc_message_type)sc_list_between(&fields, SC_MSG_KEY, SC_MSG_DELTA);
    frame->stream = (uint32_t)sc_list_between(&fields, 1, UINT32_MAX);
    frame->tick = (uint64_t)sc_list_between(&fields, 0, SC_MAX_WIRE_INTEGER);
    frame->bytes = bytes;
    return cursor.failed ? SC_MSG_UNKNOWN : type;
}

/* msgpack-c makes 24 bytes of each byte, so only frames, which do not pass through it, may be huge. */
enum { MAX_UNPACKED_BYTES = 4 * 1024 * 1024 };

static sc_refusal unpack(sc_reader *reader, sc_message_type type, sc_bytes bytes, sc_message *message) {
    msgpack_object object;
    if (bytes.size > MAX_UNPACKED_BYTES)
        SC_REFUSE(reader, SC_REFUSED_SIZE, "%s: larger than %d bytes", sc_message_name(type), MAX_UNPACKED_BYTES);
    else if (msgpack_unpack((const char *)bytes.data, bytes.size, NULL, &reader->zone, &object) !=
             MSGPACK_UNPACK_SUCCESS)
        SC_REFUSE(reader, SC_REFUSED_SYNTAX, "%s: not MessagePack", sc_message_name(type));
    else
        sc_reader_decode(reader, type, (msgpack_object_array){object.via.array.size - 1, object.via.array.ptr + 1},
                         message);
    return reader->refusal;
}

static sc_refusal read_binary(sc_reader *reader, bool from_client, sc_bytes *rest, sc_message *message, sc_error *err) {
    sc_bytes bytes;
    sc_reader_begin(reader, false, message, err);
    sc_refusal refusal = sc_reader_check_size(rest->size, from_client, err);
    if (!refusal) refusal = sc_message_split(rest, &bytes, err);
    if (refusal) return refusal;

    sc_cursor cursor = sc_cursor_over(bytes);
    sc_list fields = sc_list_open(&cursor);
    sc_message_type type = sc_reader_type((uint64_t)sc_list_integer(&fields), from_client);
    if (cursor.failed) {
        SC_REFUSE(reader, SC_REFUSED_SHAPE, "a message must be an array that starts with the number of its type");
    } else if (type == SC_MSG_KEY || type == SC_MSG_DELTA) {
        message->type = sc_frame_peek(bytes, &message->frame);
        if (!message->type) SC_REFUSE(reader, SC_REFUSED_SHAPE, "a frame must start with its stream and tick");
    } else if (type) {
        unpack(reader, type, bytes, message);
    }
    return reader->refusal;
}

sc_refusal sc_read_from_client(sc_reader *reader, sc_bytes *rest, sc_message *message, sc_error *err) {
    return read_binary(reader, true, rest, message, err);
}

sc_refusal sc_read_from_server(sc_reader *reader, sc_bytes *rest, sc_message *message, sc_error *err) {
    return read_binary(reader, false, rest, message, err);
}
