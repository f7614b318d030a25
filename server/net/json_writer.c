#include "server/net/json_writer.h"

#include <math.h>
#include <string.h>

#include "shared/text.h"

static void put(sc_buffer *out, const char *text) { sc_buffer_append(out, text, strlen(text)); }

static void begin_value(sc_buffer *out, const char *name) {
    uint8_t last = out->size ? out->data[out->size - 1] : '[';
    if (last != '[' && last != '{' && last != ':') put(out, ",");
    if (!name) return;
    put(out, "\"");
    put(out, name);
    put(out, "\":");
}

void sc_json_open(sc_buffer *out, const char *name, char bracket) {
    begin_value(out, name);
    sc_buffer_append(out, &bracket, 1);
}

void sc_json_close(sc_buffer *out, char bracket) { sc_buffer_append(out, &bracket, 1); }

/* How many bytes at the start stand for themselves in a string. */
static size_t plain_size(const char *text, size_t size) {
    size_t at = 0;
    for (size_t length; at < size; at += length) {
        unsigned char first = (unsigned char)text[at];
        if (first < ' ' || first == '"' || first == '\\') break;
        if (!(length = first < 0x80 ? 1 : sc_text_character_size(text + at, size - at))) break;
    }
    return at;
}

static void put_escaped(sc_buffer *out, unsigned char byte) {
    static const char hex[] = "0123456789abcdef";
    if (byte == '"' || byte == '\\' || byte == '\n')
        sc_buffer_append(out, (const char[]){'\\', (char)(byte == '\n' ? 'n' : byte)}, 2);
    else if (byte < ' ')
        sc_buffer_append(out, (const char[]){'\\', 'u', '0', '0', hex[byte >> 4], hex[byte & 15]}, 6);
    else
        put(out, "\\ufffd");
}

void sc_json_text(sc_buffer *out, const char *name, const char *text) {
    begin_value(out, name);
    if (!text) {
        put(out, "null");
        return;
    }
    put(out, "\"");
    for (const char *end = text + strlen(text); text < end;) {
        size_t size = plain_size(text, (size_t)(end - text));
        sc_buffer_append(out, text, size);
        text += size;
        if (text < end) put_escaped(out, (unsigned char)*text++);
    }
    put(out, "\"");
}

void sc_json_number(sc_buffer *out, const char *name, double number) {
    begin_value(out, name);
    if (number >= 0 && number < 1e15 && number == trunc(number)) { /* most are, and printf is slow */
        char digits[16], *first = digits + sizeof digits;
        for (uint64_t rest = (uint64_t)number; rest || first == digits + sizeof digits; rest /= 10)
            *--first = (char)('0' + rest % 10);
        sc_buffer_append(out, first, (size_t)(digits + sizeof digits - first));
    } else if (isfinite(number)) {
        sc_buffer_printf(out, "%.15g", number);
    } else {
        put(out, "null");
    }
}

void sc_json_bool(sc_buffer *out, const char *name, bool value) {
    begin_value(out, name);
    put(out, value ? "true" : "false");
}

void sc_json_name(sc_buffer *out, const char *name) {
    sc_json_text(out, NULL, name);
    put(out, ":");
}
