/* Colours are written as in CSS, or as a list of three or four levels. */
#pragma once

#include "server/engine/value.h"
#include "shared/error.h"

/* Gives red, green, blue and alpha as whole levels from 0 to 255. */
bool sc_color_parse(const sc_value *value, double rgba[4], sc_error *err);
/* Gives the colour as 0xRRGGBBAA. */
bool sc_color_parse_packed(const sc_value *value, uint32_t *color, sc_error *err);
/* Returns the list that a packed colour reads as, which has a fourth item only if the colour is not opaque. */
sc_value sc_color_value(uint32_t color, sc_value items[4]);

typedef struct {
    const char *name;
    uint32_t rgb;
} sc_named_color;

enum { SC_NAMED_COLOR_COUNT = 148 };
extern const sc_named_color sc_named_colors[SC_NAMED_COLOR_COUNT];
