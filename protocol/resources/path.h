/* A path is an outline in its node's own space, with y up. It is either SVG path data, reduced to verbs and points, or
 * a plain list of points. Such a list can grow: points are appended in place, and the earlier ones never change. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "shared/curve.h"

enum { SC_MAX_PATH_POINTS = 100000, SC_MAX_PATH_COORDINATE = 262143, SC_MAX_PATH_SHIFT = 24 };

typedef struct {
    /* Each verb is SC_PATH_MOVE, SC_PATH_LINE, SC_PATH_CUBIC or SC_PATH_CLOSE, and the first is a move. Together they
     * take all the points. A plain list of points has no verbs. */
    uint8_t *verbs;
    sc_point *points;
    uint32_t verb_count, count, capacity;
    bool closed, smooth; /* These apply only to a plain list of points. */
    uint8_t shift;       /* Coordinates travel in units of 2^-shift. */
    struct sc_path_curve_cache *cache;
} sc_path;

/* Appends a point. The caller checks the limits. */
void sc_path_push(sc_path *path, sc_point point);
/* Returns the path's geometry, which is built on first use. After points are appended to an open path, the next call
 * takes time only for those. The pointer is valid for as long as the path. */
const sc_curve *sc_path_curve(sc_path *path);
