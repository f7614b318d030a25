#include "protocol/json_text.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "shared/geometry.h"
#include "shared/memory.h"
#include "shared/text.h"

void sc_json_put(sc_buffer *out, const char *text) { sc_buffer_append(out, text, strlen(text)); }

void sc_json_put_text(sc_buffer *out, const char *text, size_t size) {
    sc_json_put(out, "\"");
    for (size_t at = 0; at < size;) {
        size_t length = sc_text_character_size(text + at, size - at);
        if (!length)
            sc_json_put(out, "?");
        else if ((unsigned char)text[at] < ' ')
            sc_buffer_printf(out, "\\u%04x", text[at]);
        else if (text[at] == '"' || text[at] == '\\')
            sc_buffer_printf(out, "\\%c", text[at]);
        else
            sc_buffer_append(out, text + at, length);
        at += SC_MAX(length, 1);
    }
    sc_json_put(out, "\"");
}

void sc_json_put_number(sc_buffer *out, double value) {
    char text[32];
    value = isnan(value) ? 0 : sc_clamp(value, -DBL_MAX, DBL_MAX);
    if (fabs(value) < 1e9 && value == floor(value)) {
        sc_json_put_rounded(out, value);
        return;
    }
    snprintf(text, sizeof text, "%.16g", value);
    if (strtod(text, NULL) != value) snprintf(text, sizeof text, "%.17g", value);
    /* A scene may have set a locale that writes commas. */
    char *comma = strchr(text, ',');
    if (comma) *comma = '.';
    sc_json_put(out, text);
}

void sc_json_put_rounded(sc_buffer *out, double value) {
    if (!(fabs(value) < 1e9)) {
        sc_json_put_number(out, value);
        return;
    }
    char text[24], *end = text + sizeof text, *start = end;
    int64_t millionths = llround(fabs(value) * 1e6), rest = millionths;
    for (int place = -6; place <= 0 || rest; place++, rest /= 10) {
        if (!place && start != end) *--start = '.';
        if (place >= 0 || start != end || rest % 10) *--start = (char)('0' + rest % 10);
    }
    if (value < 0 && millionths) *--start = '-';
    sc_buffer_append(out, start, (size_t)(end - start));
}

void sc_json_put_asset(sc_buffer *out, sc_asset_id asset) {
    char hex[SC_ASSET_HEX_SIZE];
    sc_asset_id_to_hex(asset, hex);
    sc_buffer_printf(out, "\"%s\"", hex);
}
