/* The fonts that one show can use: the machine's, and files from the scene's folder. */
#pragma once

#include <pango/pango.h>

#include "server/content/folder.h"

/* All text is laid out at this one size and then scaled. Nothing is hinted, so scaling loses nothing, and a tweened
 * font_size loads no more fonts. The size is small so that the longest text still fits Pango's 32-bit units. */
enum { SC_LAYOUT_EM = 8 * PANGO_SCALE };

#define SC_DEFAULT_FONT "DejaVu Sans"

typedef struct sc_fonts sc_fonts;

typedef struct {
    PangoFontDescription *description;
    int ascent, line_height; /* Both are in Pango's units. */
} sc_font;

/* Reads the machine's list of fonts, which takes a moment. Borrows `folder`. */
sc_fonts *sc_fonts_create(const sc_folder *folder, sc_error *err);
void sc_fonts_destroy(sc_fonts *fonts);
PangoContext *sc_fonts_context(const sc_fonts *fonts);

/* Finds a font by "Family [Style]" or by "FILE [Style]". The result lasts as long as `fonts`. */
const sc_font *sc_fonts_find(sc_fonts *fonts, const char *name, sc_error *err);
/* Returns the language of a tag such as "zh-TW". An empty tag gives the default language. */
PangoLanguage *sc_fonts_language(sc_fonts *fonts, const char *tag, sc_error *err);
