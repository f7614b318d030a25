/* Glyphs' outlines and pictures, as resources that all labels share. */
#pragma once

#include <pango/pango.h>

#include "server/content/cache.h"
#include "server/content/image_store.h"

enum { SC_MAX_MISSING_WARNINGS = 32 };

typedef struct {
    sc_cache cache;
    sc_image_store *images; /* The pictures of colour glyphs are served from here. */
    bool warned_of_size;
    uint32_t last_font_number;
    gunichar missing[SC_MAX_MISSING_WARNINGS]; /* These characters have been reported as missing. */
    size_t missing_count;
} sc_glyphs;

void sc_glyphs_init(sc_glyphs *glyphs, sc_image_store *images);
void sc_glyphs_finish(sc_glyphs *glyphs);

/* Returns a number that identifies the font and is never given to another. */
uint32_t sc_glyphs_font_number(sc_glyphs *glyphs, PangoFont *font);
/* Returns a new reference, or NULL for a glyph with no ink. A character that no font has is drawn as a box. */
sc_resource *sc_glyphs_get(sc_glyphs *glyphs, PangoFont *font, uint32_t font_number, PangoGlyph glyph);
