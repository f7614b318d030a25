/* The built-in font is for the viewer's own messages, which must show with no server and no installed fonts. The build
 * links DejaVu Sans into the program. Text is not shaped, and a character that the font lacks is drawn as a box. */
#pragma once

#include "protocol/resource.h"

/* A zeroed font is ready for use. */
typedef struct {
    struct FT_LibraryRec_ *freetype;
    struct FT_FaceRec_ *face;
    sc_resource **glyphs; /* Outlines are traced on first use, and kept here by their index in the font. */
} sc_builtin_font;

void sc_builtin_font_finish(sc_builtin_font *font);

/* Returns a text resource with its box set. Lines break at newlines, and to stay within `max_width`. */
sc_resource *sc_builtin_font_layout(sc_builtin_font *font, const char *text, double size, double max_width,
                                    bool centred);
