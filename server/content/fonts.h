/* The fonts that one show can use: the machine's, and files from the scene's folder. */
#pragma once

#include <pango/pango.h>

#include "server/content/content.h"

/* All text is laid out at one size and then scaled. Nothing is hinted, so that loses nothing, and a font_size that
 * moves loads no more fonts. It is small so that the longest text still fits Pango's 32-bit units. */
enum { SC_LAYOUT_EM = 8 * PANGO_SCALE };

#define SC_DEFAULT_FONT "DejaVu Sans"

typedef struct sc_fonts sc_fonts;

typedef struct {
    PangoFontDescription *description;
    int ascent, line_height; /* in Pango's units */
} sc_font;

/* Reads the machine's list of fonts, which takes a moment. Borrows `folder`. */
sc_fonts *sc_fonts_create(const sc_content_desc *folder, sc_error *err);
/* Accepts NULL. */
void sc_fonts_destroy(sc_fonts *fonts);
PangoContext *sc_fonts_context(const sc_fonts *fonts);

/* "Family [Style]" or the path of a font file. It lasts as long as `fonts`. */
const sc_font *sc_fonts_find(sc_fonts *fonts, const char *name, sc_error *err);
/* From a tag such as "zh-TW"; "" gives the default. */
PangoLanguage *sc_fonts_language(sc_fonts *fonts, const char *tag, sc_error *err);
