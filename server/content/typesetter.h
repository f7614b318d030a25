/* Turns text into placed glyphs, through Pango. */
#pragma once

#include "server/content/content.h"

typedef enum { SC_ALIGN_START, SC_ALIGN_END, SC_ALIGN_LEFT, SC_ALIGN_CENTER, SC_ALIGN_RIGHT } sc_align;
typedef enum { SC_OVERFLOW_WRAP, SC_OVERFLOW_ELLIPSIS, SC_OVERFLOW_SHRINK } sc_overflow;
typedef enum { SC_DIRECTION_AUTO, SC_DIRECTION_LTR, SC_DIRECTION_RTL } sc_direction;

typedef struct {
    const char *text, *font, *lang; /* These are UTF-8. An empty font or language means the default. */
    double font_size, max_width;    /* A max_width of 0 allows any width. */
    double line_height;             /* This is a multiple of font_size, or 0 for the font's own spacing. */
    double letter_spacing;
    bool is_markup; /* `text` is Pango markup. */
    int align, overflow, direction;
} sc_label_settings;

typedef struct sc_typesetter sc_typesetter;

/* Loads the machine's list of fonts. The typesetter borrows `desc`. */
sc_typesetter *sc_typesetter_create(const sc_content_desc *desc, sc_error *err);
void sc_typesetter_destroy(sc_typesetter *typesetter);
/* Returns a text resource with one reference and no attachment. Its box is as wide as its longest line. */
sc_resource *sc_typesetter_set(sc_typesetter *typesetter, const sc_label_settings *label, sc_error *err);
