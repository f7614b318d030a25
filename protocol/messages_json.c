/* The JSON form of a message is its binary form, translated, so the two cannot drift apart. */
#include "protocol/reader.h"

#include <assert.h>
#include <inttypes.h>
#include <jansson.h>
#include <string.h>

#include "shared/json.h"
#include "shared/text.h"

/* ---- Writing. */

static void put_value(sc_buffer *out, const msgpack_object *value) {
    sc_asset_id asset;
    switch (value->type) {
    case MSGPACK_OBJECT_ARRAY:
        sc_json_put(out, "[");
        for (uint32_t i = 0; i < value->via.array.size; i++) {
            if (i) sc_json_put(out, ",");
            put_value(out, &value->via.array.ptr[i]);
        }
        sc_json_put(out, "]");
        break;
    case MSGPACK_OBJECT_MAP:
        sc_json_put(out, "{");
        for (uint32_t i = 0; i < value->via.map.size; i++) {
            if (i) sc_json_put(out, ",");
            put_value(out, &value->via.map.ptr[i].key);
            sc_json_put(out, ":");
            put_value(out, &value->via.map.ptr[i].val);
        }
        sc_json_put(out, "}");
        break;
    case MSGPACK_OBJECT_BIN:
        memcpy(asset.bytes, value->via.bin.ptr, sizeof asset.bytes);
        sc_json_put_asset(out, asset);
        break;
    case MSGPACK_OBJECT_STR: sc_json_put_text(out, value->via.str.ptr, value->via.str.size); break;
    case MSGPACK_OBJECT_BOOLEAN: sc_json_put(out, value->via.boolean ? "true" : "false"); break;
    case MSGPACK_OBJECT_POSITIVE_INTEGER: sc_buffer_printf(out, "%" PRIu64, value->via.u64); break;
    case MSGPACK_OBJECT_NEGATIVE_INTEGER: sc_buffer_printf(out, "%" PRId64, value->via.i64); break;
    case MSGPACK_OBJECT_FLOAT32:
    case MSGPACK_OBJECT_FLOAT64: sc_json_put_number(out, value->via.f64); break;
    default: sc_json_put(out, "null"); break;
    }
}

static msgpack_object text_object(const char *text, size_t size) {
    return (msgpack_object){MSGPACK_OBJECT_STR, {.str = {(uint32_t)size, text}}};
}

void sc_message_write_json(sc_buffer *out, const sc_message *message) {
    assert(message->type != SC_MSG_KEY && message->type != SC_MSG_DELTA);
    sc_buffer *binary = sc_buffer_create(64);
    sc_message_write(binary, message);
    msgpack_unpacked unpacked;
    msgpack_unpacked_init(&unpacked);
    /* This program wrote the message, so only a lack of memory can make unpacking fail. */
    if (msgpack_unpack_next(&unpacked, (const char *)binary->data, binary->size, NULL) != MSGPACK_UNPACK_SUCCESS)
        abort();
    const char *name = sc_message_name(message->type);
    unpacked.data.via.array.ptr[0] = text_object(name, strlen(name));
    put_value(out, &unpacked.data);
    msgpack_unpacked_destroy(&unpacked);
    sc_buffer_release(binary);
}

/* ---- Reading. */

/* The depth is checked before jansson parses the text, because jansson would follow 2,048 levels. */
static bool too_deep(sc_bytes text) {
    int depth = 0;
    bool quoted = false;
    for (size_t i = 0; i < text.size && depth <= SC_MAX_NESTING; i++) {
        uint8_t c = text.data[i];
        if (c == '"') quoted = !quoted;
        if (quoted)
            i += c == '\\';
        else
            depth += (c == '[' || c == '{') - (c == ']' || c == '}');
    }
    return depth > SC_MAX_NESTING;
}

/* Converts JSON to a msgpack-c object, which borrows its text from `value`. */
static msgpack_object translate(sc_reader *reader, json_t *value) {
    size_t i = 0;
    json_t *inner;
    if (json_is_array(value)) {
        msgpack_object *items = sc_reader_alloc(reader, json_array_size(value), sizeof *items);
        json_array_foreach(value, i, inner) items[i] = translate(reader, inner);
        return (msgpack_object){MSGPACK_OBJECT_ARRAY, {.array = {(uint32_t)i, items}}};
    }
    if (json_is_object(value)) {
        const char *key;
        msgpack_object_kv *entries = sc_reader_alloc(reader, json_object_size(value), sizeof *entries);
        json_object_foreach(value, key, inner)
            entries[i++] = (msgpack_object_kv){text_object(key, strlen(key)), translate(reader, inner)};
        return (msgpack_object){MSGPACK_OBJECT_MAP, {.map = {(uint32_t)i, entries}}};
    }
    if (json_is_string(value)) return text_object(json_string_value(value), json_string_length(value));
    if (json_is_number(value)) return (msgpack_object){MSGPACK_OBJECT_FLOAT64, {.f64 = json_number_value(value)}};
    if (json_is_boolean(value)) return (msgpack_object){MSGPACK_OBJECT_BOOLEAN, {.boolean = json_is_true(value)}};
    return (msgpack_object){.type = MSGPACK_OBJECT_NIL};
}

static sc_refusal decode(sc_reader *reader, bool from_client, json_t *root, sc_message *message) {
    const char *name = json_string_value(json_array_get(root, 0));
    if (!name) {
        sc_error_set(reader->err, "a message must be an array that starts with the name of its type");
        return SC_REFUSED_SHAPE;
    }
    uint64_t number = 0;
    while (number < SC_MSG_END && !(sc_message_name(number) && !strcmp(sc_message_name(number), name))) number++;
    msgpack_object_array all = translate(reader, root).via.array;
    return sc_reader_decode(reader, sc_reader_type(number, from_client),
                            (msgpack_object_array){all.size - 1, all.ptr + 1}, message);
}

static sc_refusal read_json(sc_reader *reader, bool from_client, sc_bytes *rest, sc_message *message, sc_error *err) {
    sc_bytes text = *rest;
    rest->size = 0;
    sc_reader_begin(reader, true, message, err);
    sc_refusal refusal = sc_reader_check_size(text.size, from_client, err);
    if (refusal) return refusal;
    if (too_deep(text)) {
        sc_error_set(err, "a message is nested deeper than %d", SC_MAX_NESTING);
        return SC_REFUSED_DEPTH;
    }
    json_error_t fault;
    const char *start = text.size ? (const char *)text.data : "";
    size_t mark = sc_text_bom_size(start, text.size);
    json_t *root = json_loadb(start + mark, text.size - mark, JSON_DECODE_INT_AS_REAL | JSON_DECODE_ANY, &fault);
    if (!root) {
        /* The error leaves out jansson's own message, which would quote the client's bytes. */
        enum json_error_code code = json_error_code(&fault);
        bool bad_text = code == json_error_invalid_utf8 || code == json_error_null_character;
        bool bad_number = code == json_error_numeric_overflow;
        sc_error_set(err, "a message %s, at byte %d",
                     bad_text     ? "is not UTF-8 with no NUL"
                     : bad_number ? "has a number that is too large"
                                  : "is not JSON",
                     fault.position);
        return bad_text ? SC_REFUSED_TEXT : bad_number ? SC_REFUSED_NUMBER : SC_REFUSED_SYNTAX;
    }
    refusal = decode(reader, from_client, root, message);
    json_decref(root);
    if (message->type == SC_MSG_KEY || message->type == SC_MSG_DELTA) message->frame.bytes = text;
    return refusal;
}

sc_refusal sc_read_json_from_client(sc_reader *reader, sc_bytes *rest, sc_message *message, sc_error *err) {
    return read_json(reader, true, rest, message, err);
}

sc_refusal sc_read_json_from_server(sc_reader *reader, sc_bytes *rest, sc_message *message, sc_error *err) {
    return read_json(reader, false, rest, message, err);
}
