/* A glyph is the outline of one character, which the texts of many labels share. */
#pragma once

#include <stdint.h>

typedef enum { SC_PATH_MOVE, SC_PATH_LINE, SC_PATH_QUAD, SC_PATH_CUBIC, SC_PATH_CLOSE } sc_path_verb;

/* Returns how many points follow a verb. */
static inline unsigned sc_verb_points(sc_path_verb verb) {
    static const uint8_t points[] = {1, 1, 2, 3, 0};
    return points[verb];
}

/* The path holds verbs, each followed by the x and y of its points, and is filled by the non-zero rule. Coordinates
 * are in 1/SC_GLYPH_EM of the font size, from the glyph's origin, with y up. */
enum { SC_GLYPH_EM = 2048 };
typedef struct {
    int16_t *path;
    uint32_t length;
} sc_glyph;
