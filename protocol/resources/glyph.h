/* A glyph is the outline of one character, which the texts of many labels share. */
#pragma once

#include "protocol/resources/frame_list.h"

typedef enum { SC_PATH_MOVE, SC_PATH_LINE, SC_PATH_QUAD, SC_PATH_CUBIC, SC_PATH_CLOSE } sc_path_verb;

/* Returns how many points follow a verb. */
static inline unsigned sc_verb_points(sc_path_verb verb) {
    static const uint8_t points[] = {1, 1, 2, 3, 0};
    return points[verb];
}

/* The path holds verbs, each followed by the x and y of its points, and is filled by the non-zero rule. Coordinates
 * are in 1/SC_GLYPH_EM of the font size, from the glyph's origin, with y up. */
enum { SC_GLYPH_EM = 2048 };

/* A colour glyph is a picture, which fills a box in the same coordinates. */
typedef struct {
    sc_picture picture;
    int16_t left, bottom, right, top;
} sc_color_glyph;

typedef struct {
    int16_t *path;
    uint32_t length;
    /* If this is not NULL, the path is only a stand-in for viewers of release 1.0, and a mirror keeps none. */
    sc_color_glyph *color;
} sc_glyph;
