/* A text is what a label shows: glyphs that the server has laid out. */
#pragma once

#include <stdint.h>

/* One unit of the label's own space is this many text units. */
enum { SC_TEXT_UNITS = 64 };

typedef struct {
    struct sc_resource *glyph; /* The text holds a reference to the glyph. */
    int32_t x, y;              /* The glyph's origin is in text units from the lower left of the label's box, y up. */
} sc_placed_glyph;

typedef struct {
    char *text;
    double size; /* This is the size of the em in the label's own space, after any shrinking. */
    sc_placed_glyph *glyphs;
    uint32_t count;
    /* This is NULL, or has a colour 0xRRGGBBAA for each glyph, where 0 stands for the label's own colour. */
    uint32_t *colors;
    /* This many glyphs, at the start, are backgrounds. Only the server knows the number. */
    uint32_t background_count;
} sc_text;
