#include "server/engine/color.h"

#include <math.h>
#include <string.h>
#include <strings.h>

#include "shared/geometry.h"
#include "shared/memory.h"
#include "shared/text.h"

#define FORMS "\"#rgb\", \"#rrggbb\", \"#rrggbbaa\", a CSS name, \"rgb(...)\", \"hsl(...)\" or {r, g, b}"
#define SPACES " \t\r\n"
enum { MAX_COLOR_BYTES = 100 };

static bool parse_hex(const char *digits, double rgba[4]) {
    size_t size = strlen(digits), width = size <= 4 ? 1 : 2;
    if ((size != 3 && size != 4 && size != 6 && size != 8) || strspn(digits, "0123456789abcdefABCDEF") != size)
        return false;
    for (size_t i = 0; i < size / width; i++) {
        char pair[] = {digits[i * width], digits[i * width + width - 1], '\0'};
        rgba[i] = (double)strtol(pair, NULL, 16);
    }
    return true;
}

static bool parse_name(const char *name, double rgba[4]) {
    if (!strcasecmp(name, "transparent")) {
        memset(rgba, 0, 4 * sizeof *rgba);
        return true;
    }
    for (const sc_named_color *named = sc_named_colors; named < sc_named_colors + SC_NAMED_COLOR_COUNT; named++) {
        if (strcasecmp(name, named->name) != 0) continue;
        for (unsigned i = 0; i < 3; i++) rgba[i] = named->rgb >> (16 - 8 * i) & 255;
        return true;
    }
    return false;
}

/* ---- rgb() and hsl(). */

typedef struct {
    const char *name;
    double factor;
} color_unit;

/* Reads one argument and the separator after it. `units` ends with the entry for a bare number. */
static bool read_argument(const char **at, const color_unit *units, double *number) {
    char *end;
    *number = strtod(*at, &end);
    if (end == *at || !isfinite(*number)) return false;
    while (strncasecmp(end, units->name, strlen(units->name)) != 0) units++;
    *number *= units->factor;
    end += strlen(units->name);
    end += strspn(end, SPACES);
    *at = end + (*end == ',' || *end == '/');
    return isfinite(*number);
}

/* Turns a hue in degrees, a saturation and a lightness into levels, in place. */
static void convert_hsl(double color[3]) {
    double hue = fmod(color[0], 360) + 360, saturation = sc_clamp(color[1], 0, 1), lightness = sc_clamp(color[2], 0, 1);
    double chroma = saturation * fmin(lightness, 1 - lightness);
    static const double offsets[] = {0, 8, 4};
    for (size_t i = 0; i < 3; i++) {
        double k = fmod(offsets[i] + hue / 30, 12);
        color[i] = 255 * (lightness - chroma * sc_clamp(fmin(k - 3, 9 - k), -1, 1));
    }
}

static bool parse_function(const char *text, double rgba[4]) {
    static const color_unit levels[] = {{"%", 2.55}, {"", 1}}, alphas[] = {{"%", 2.55}, {"", 255}};
    static const color_unit percents[] = {{"%", 0.01}, {"", 0.01}};
    static const color_unit hues[] = {{"deg", 1}, {"grad", 0.9}, {"rad", 180 / M_PI}, {"turn", 360}, {"", 1}};
    bool hsl = !strncasecmp(text, "hsl", 3);
    if (!hsl && strncasecmp(text, "rgb", 3) != 0) return false;
    const char *at = text + 3 + (text[3] == 'a' || text[3] == 'A');
    if (*at++ != '(') return false;
    for (size_t i = 0; i < 3; i++)
        if (!read_argument(&at, !hsl ? levels : i ? percents : hues, &rgba[i])) return false;
    if (*at != ')' && !read_argument(&at, alphas, &rgba[3])) return false;
    if (hsl) convert_hsl(rgba);
    for (size_t i = 0; i < 4; i++) rgba[i] = round(sc_clamp(rgba[i], 0, 255) + 1e-9);
    return !strcmp(at, ")");
}

static bool parse_text(const sc_value *value, double rgba[4], sc_error *err) {
    char text[MAX_COLOR_BYTES + 1] = "";
    size_t start = strspn(value->text, SPACES), size = value->size - start;
    if (size <= MAX_COLOR_BYTES && strlen(value->text) == value->size) memcpy(text, value->text + start, size);
    for (size = strlen(text); size && strchr(SPACES, text[size - 1]);) text[--size] = '\0';
    if (text[0] == '#' ? parse_hex(text + 1, rgba) : parse_name(text, rgba) || parse_function(text, rgba)) return true;

    const char *names[SC_NAMED_COLOR_COUNT];
    for (size_t i = 0; i < SC_COUNT(names); i++) names[i] = sc_named_colors[i].name;
    const char *nearest = sc_text_nearest(text, names, SC_COUNT(names));
    if (nearest) return sc_fail(err, "no colour named '%s'; did you mean '%s'?", text, nearest);
    return sc_fail(err, "expected " FORMS ", got \"%.40s\"", value->text);
}

bool sc_color_parse(const sc_value *value, double rgba[4], sc_error *err) {
    rgba[3] = 255;
    if (value->type == SC_VALUE_STRING) return parse_text(value, rgba, err);
    if (value->type != SC_VALUE_LIST) return sc_fail(err, "expected " FORMS ", got %s", sc_value_describe(value));
    if (value->count != 3 && value->count != 4)
        return sc_fail(err, "expected three numbers {r, g, b} or four {r, g, b, a}, got %zu", value->count);
    for (size_t i = 0; i < value->count; i++) {
        if (!sc_value_is_finite(&value->items[i]))
            return sc_fail(err, "expected numbers from 0 to 255, got %s", sc_value_describe(&value->items[i]));
        rgba[i] = trunc(sc_clamp(value->items[i].number, 0, 255));
    }
    return true;
}

bool sc_color_parse_packed(const sc_value *value, uint32_t *color, sc_error *err) {
    double rgba[4];
    if (!sc_color_parse(value, rgba, err)) return false;
    *color = (uint32_t)rgba[0] << 24 | (uint32_t)rgba[1] << 16 | (uint32_t)rgba[2] << 8 | (uint32_t)rgba[3];
    return true;
}

sc_value sc_color_value(uint32_t color, sc_value items[4]) {
    for (unsigned i = 0; i < 4; i++) items[i] = sc_value_number(color >> (24 - 8 * i) & 255);
    return sc_value_list(items, (color & 255) == 255 ? 3 : 4);
}
