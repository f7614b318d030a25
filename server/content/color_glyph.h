/* Turns a glyph of a colour font into a small PNG file: emoji that are bitmaps (CBDT and sbix), or layers (COLR 0). */
#pragma once

#include <pango/pangocairo.h>

#include "protocol/resource.h"

enum { SC_MAX_GLYPH_PICTURE_BYTES = 256 * 1024, SC_MAX_GLYPH_PICTURE_SIDE = 512 };

/* Returns the file, and sets the box of `color`. Returns NULL for a glyph that is not in colour, or is past a limit. */
sc_buffer *sc_color_glyph_render(PangoFont *font, PangoGlyph glyph, sc_color_glyph *color);

/* Returns the font's size as a multiple of the label's, which is 1 unless markup has changed it. */
double sc_font_scale(PangoFont *font);
bool sc_face_has_table(hb_face_t *face, const char *name);
bool sc_face_has_outlines(hb_face_t *face);
/* Returns whether the font's glyphs are bitmaps, which must not be traced. */
bool sc_font_is_bitmaps(PangoFont *font);

/* Returns a context that draws on `surface` with the font, at that many pixels to the em. */
cairo_t *sc_font_open_cairo(PangoFont *font, cairo_surface_t *surface, double em);
