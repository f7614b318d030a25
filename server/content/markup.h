/* This module reads Pango's markup, and draws the lines and backgrounds that it can ask for. */
#pragma once

#include "protocol/resource.h"
#include "server/content/fonts.h"

enum { SC_MAX_MARKUP_TAGS = 2000, SC_MAX_RUN_SCALE = 8 };

/* Gives the plain text, to be released with g_free, and its attributes. Sizes in the markup are in the label's units,
 * and come back scaled to SC_LAYOUT_EM. An error says where the markup is wrong. */
bool sc_markup_parse(sc_fonts *fonts, const char *markup, double font_size, char **text, PangoAttrList **attributes,
                     sc_error *err);

/* A decoration is a bar across a run. Its edges are in ems of the run's font, above the baseline. */
typedef struct {
    double bottom, top;
    uint32_t color;
} sc_decoration;

/* Colours are 0xRRGGBBAA, or 0 for the label's own. */
typedef struct {
    double scale; /* The run's font is this many times the label's size. */
    uint32_t color;
    sc_decoration background; /* There is no background if its colour is 0. */
    size_t decoration_count;  /* Decorations are drawn under the glyphs, in this order. */
    sc_decoration decorations[4];
} sc_run_look;

bool sc_markup_run_look(const PangoLayoutRun *run, const sc_font *font, sc_run_look *look, sc_error *err);
/* Returns a new glyph that is a rectangle from its origin, with a size in the glyph's own units. */
sc_resource *sc_markup_bar_glyph(int16_t width, int16_t height);
