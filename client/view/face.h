/* A small built-in typeface for the viewer's own messages, which must show with no server and no fonts. It has
 * printable ASCII and the accented Latin letters up to U+017F; any other character is a box. */
#pragma once

#include "protocol/resource.h"

enum { SC_FACE_GLYPHS = 116 };

/* All zeros is ready for use. */
typedef struct {
    sc_resource *glyphs[SC_FACE_GLYPHS];
} sc_face;

void sc_face_finish(sc_face *face);

/* A text resource with its box set. Lines break at newlines, and to stay within `max_width`. */
sc_resource *sc_face_set(sc_face *face, const char *text, double size, double max_width, bool centred);
