#include "tests/unit/packed.h"

#include <jansson.h>
#include <msgpack.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

sc_buffer *from_hex(const char *hex) {
    sc_buffer *out = sc_buffer_create(0);
    while (*hex) {
        if (*hex == ' ') {
            hex++;
        } else if (*hex == '\'') {
            size_t length = strcspn(hex + 1, "'");
            sc_buffer_append(out, hex + 1, length);
            hex += length + 2;
        } else {
            uint8_t byte = (uint8_t)strtoul((char[]){hex[0], hex[1], '\0'}, NULL, 16);
            sc_buffer_append(out, &byte, 1);
            hex += 2;
        }
    }
    return out;
}

static int append(void *out, const char *bytes, size_t size) {
    sc_buffer_append(out, bytes, size);
    return 0;
}

static void pack_text(msgpack_packer *packer, const char *text, size_t size) {
    if (*text != '#') {
        msgpack_pack_str_with_body(packer, text, size);
        return;
    }
    sc_buffer *bytes = from_hex(text + 1);
    msgpack_pack_bin_with_body(packer, bytes->data, bytes->size);
    sc_buffer_release(bytes);
}

static void pack(msgpack_packer *packer, json_t *value) {
    const char *key;
    json_t *inner;
    size_t i;
    switch (json_typeof(value)) {
    case JSON_ARRAY:
        msgpack_pack_array(packer, json_array_size(value));
        json_array_foreach(value, i, inner) pack(packer, inner);
        break;
    case JSON_OBJECT:
        msgpack_pack_map(packer, json_object_size(value));
        json_object_foreach(value, key, inner) {
            pack_text(packer, key, strlen(key));
            pack(packer, inner);
        }
        break;
    case JSON_STRING: pack_text(packer, json_string_value(value), json_string_length(value)); break;
    case JSON_INTEGER: msgpack_pack_int64(packer, json_integer_value(value)); break;
    case JSON_REAL: msgpack_pack_double(packer, json_real_value(value)); break;
    case JSON_TRUE: msgpack_pack_true(packer); break;
    case JSON_FALSE: msgpack_pack_false(packer); break;
    case JSON_NULL: msgpack_pack_nil(packer); break;
    }
}

sc_buffer *packed(const char *format, ...) {
    char *text;
    va_list arguments;
    va_start(arguments, format);
    if (vasprintf(&text, format, arguments) < 0) abort();
    va_end(arguments);
    for (char *quote = text; (quote = strchr(quote, '\''));) *quote = '"';
    json_t *value = json_loads(text, JSON_DECODE_ANY | JSON_ALLOW_NUL, NULL);
    if (!value) {
        fprintf(stderr, "not JSON: %s\n", text);
        abort();
    }
    sc_buffer *out = sc_buffer_create(0);
    pack(&(msgpack_packer){out, append}, value);
    json_decref(value);
    free(text);
    return out;
}
