#include "shared/json.h"

#include <float.h>
#include <math.h>
#include <stdio.h>

#include "shared/geometry.h"
#include "shared/memory.h"
#include "shared/text.h"

/* Returns how many bytes at the start of `text` need no escape. */
static size_t plain_size(const char *text, size_t size) {
    size_t at = 0;
    for (size_t length; at < size; at += length) {
        unsigned char byte = (unsigned char)text[at];
        length =
            byte < 0x80 ? byte >= ' ' && byte != '"' && byte != '\\' : sc_text_character_size(text + at, size - at);
        if (!length) break;
    }
    return at;
}

static void put_escape(sc_buffer *out, unsigned char byte, const char *replacement) {
    static const char digits[] = "0123456789abcdef";
    if (byte >= 0x80)
        sc_json_put(out, replacement);
    else if (byte >= ' ' || byte == '\n')
        sc_buffer_append(out, (char[]){'\\', (char)(byte == '\n' ? 'n' : byte)}, 2);
    else
        sc_buffer_append(out, (char[]){'\\', 'u', '0', '0', digits[byte >> 4], digits[byte & 15]}, 6);
}

/* Writes a quoted string, with `replacement` in place of each byte that is not UTF-8. */
static void put_string(sc_buffer *out, const char *text, size_t size, const char *replacement) {
    sc_json_put(out, "\"");
    for (size_t at = 0; at < size;) {
        size_t plain = plain_size(text + at, size - at);
        sc_buffer_append(out, text + at, plain);
        at += plain;
        if (at < size) put_escape(out, (unsigned char)text[at++], replacement);
    }
    sc_json_put(out, "\"");
}

void sc_json_put_text(sc_buffer *out, const char *text, size_t size) { put_string(out, text, size, "?"); }

static void put_digits(sc_buffer *out, double value, int significant_digits) {
    char text[32];
    snprintf(text, sizeof text, "%.*g", significant_digits, value);
    /* A scene may have set a locale that writes a decimal comma. */
    char *comma = strchr(text, ',');
    if (comma) *comma = '.';
    sc_json_put(out, text);
}

/* Below this value, a count of millionths is exact in a double. */
#define MAX_ROUNDED 1e9

static uint64_t millionths_of(double value) { return (uint64_t)(int64_t)(fabs(value) * 1e6 + 0.5); }

void sc_json_put_number(sc_buffer *out, double value) {
    value = isnan(value) ? 0 : sc_clamp(value, -DBL_MAX, DBL_MAX);
    if (fabs(value) < MAX_ROUNDED && (double)millionths_of(value) / 1e6 == fabs(value))
        sc_json_put_rounded(out, value);
    else
        put_digits(out, value, 17);
}

static uint8_t *write_whole(uint8_t *at, uint32_t number) {
    uint8_t *end = at + 1;
    for (uint64_t power = 10; power <= number; power *= 10) end++;
    for (uint8_t *digit = end; digit > at; number /= 10) *--digit = (uint8_t)('0' + number % 10);
    return end;
}

void sc_json_put_rounded(sc_buffer *out, double value) {
    enum { MILLION = 1000000, MOST_BYTES = 20 };
    if (!(fabs(value) < MAX_ROUNDED)) {
        sc_json_put_number(out, value);
        return;
    }
    if (MOST_BYTES > out->capacity - out->size) sc_buffer_reserve(out, MOST_BYTES);
    uint8_t *at = out->data + out->size;
    uint64_t millionths = millionths_of(value);
    if (value < 0 && millionths) *at++ = '-';
    at = write_whole(at, (uint32_t)(millionths / MILLION));
    if (millionths % MILLION) {
        /* The leading 1 keeps the fraction's zeros, and the point takes its place. */
        uint8_t *point = at;
        at = write_whole(at, (uint32_t)(MILLION + millionths % MILLION));
        *point = '.';
        while (at[-1] == '0') at--;
    }
    out->size = (size_t)(at - out->data);
}

static void begin_value(sc_buffer *out, const char *name) {
    uint8_t last = out->size ? out->data[out->size - 1] : '[';
    if (last != '[' && last != '{' && last != ':') sc_json_put(out, ",");
    if (!name) return;
    sc_json_put(out, "\"");
    sc_json_put(out, name);
    sc_json_put(out, "\":");
}

void sc_json_open(sc_buffer *out, const char *name, char bracket) {
    begin_value(out, name);
    sc_buffer_append(out, &bracket, 1);
}

void sc_json_close(sc_buffer *out, char bracket) { sc_buffer_append(out, &bracket, 1); }

void sc_json_text(sc_buffer *out, const char *name, const char *text) {
    begin_value(out, name);
    if (text)
        put_string(out, text, strlen(text), "\\ufffd");
    else
        sc_json_put(out, "null");
}

void sc_json_number(sc_buffer *out, const char *name, double number) {
    begin_value(out, name);
    if (!isfinite(number))
        sc_json_put(out, "null");
    else if (number == trunc(number)) /* Most numbers are whole, and this call avoids printf for them. */
        sc_json_put_rounded(out, number);
    else
        put_digits(out, number, 15);
}

void sc_json_bool(sc_buffer *out, const char *name, bool value) {
    begin_value(out, name);
    sc_json_put(out, value ? "true" : "false");
}

void sc_json_name(sc_buffer *out, const char *name) {
    sc_json_text(out, NULL, name);
    sc_json_put(out, ":");
}
