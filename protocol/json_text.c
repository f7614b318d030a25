#include "protocol/json_text.h"

#include <float.h>
#include <math.h>
#include <stdio.h>

#include "shared/geometry.h"
#include "shared/memory.h"
#include "shared/text.h"

/* How many of the first bytes need no escape. */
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

static void put_escape(sc_buffer *out, unsigned char byte) {
    static const char digits[] = "0123456789abcdef";
    if (byte >= 0x80)
        sc_json_put(out, "?");
    else if (byte >= ' ')
        sc_buffer_append(out, (char[]){'\\', (char)byte}, 2);
    else
        sc_buffer_append(out, (char[]){'\\', 'u', '0', '0', digits[byte >> 4], digits[byte & 15]}, 6);
}

void sc_json_put_text(sc_buffer *out, const char *text, size_t size) {
    sc_json_put(out, "\"");
    for (size_t at = 0; at < size;) {
        size_t plain = plain_size(text + at, size - at);
        sc_buffer_append(out, text + at, plain);
        at += plain;
        if (at < size) put_escape(out, (unsigned char)text[at++]);
    }
    sc_json_put(out, "\"");
}

/* Below this a count of millionths is exact in a double. */
#define MAX_ROUNDED 1e9

static uint64_t millionths_of(double value) { return (uint64_t)(int64_t)(fabs(value) * 1e6 + 0.5); }

void sc_json_put_number(sc_buffer *out, double value) {
    char text[32];
    value = isnan(value) ? 0 : sc_clamp(value, -DBL_MAX, DBL_MAX);
    if (fabs(value) < MAX_ROUNDED && (double)millionths_of(value) / 1e6 == fabs(value)) {
        sc_json_put_rounded(out, value);
        return;
    }
    snprintf(text, sizeof text, "%.17g", value);
    /* A scene may have set a locale that writes commas. */
    char *comma = strchr(text, ',');
    if (comma) *comma = '.';
    sc_json_put(out, text);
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

void sc_json_put_asset(sc_buffer *out, sc_asset_id asset) {
    char hex[SC_ASSET_HEX_SIZE];
    sc_asset_id_to_hex(asset, hex);
    sc_json_put_text(out, hex, sizeof hex - 1);
}
