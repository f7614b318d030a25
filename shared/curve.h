/* A curve is a path's geometry: contours of cubic Bézier segments, measured so that any place on it can be found by
 * its distance from the start. The server hits and follows curves, and viewers draw them. client/web/render/curve.ts
 * is the browser's copy. */
#pragma once

#include "shared/geometry.h"
#include "shared/memory.h"

typedef struct {
    sc_point p[4]; /* These are the start, the two handles and the end. */
    double end;    /* The segment ends at this distance along the whole curve. */
    bool straight; /* The handles of a straight segment lie at its thirds. */
} sc_cubic;

typedef struct {
    size_t first, count; /* The contour has these segments, and at least one. */
    bool closed;         /* A closed contour includes the segment that leads back to its start. */
} sc_contour;

/* A chunk is this many consecutive segments, and a group this many chunks. Their bounds let a search pass over most of
 * a long curve. */
enum { SC_CURVE_CHUNK = 32 };

typedef SC_ARRAY(sc_rect) sc_rect_list;

/* All zeros is an empty curve. A segment of no length is left out. */
typedef struct {
    SC_ARRAY(sc_cubic) segments;
    SC_ARRAY(sc_contour) contours;
    sc_point pen;   /* The next segment starts here. */
    bool continues; /* The next segment belongs to the last contour. */
    /* These bounds cover every segment but the last, which smoothing may still change: all together, and in parts. */
    sc_rect settled;
    sc_rect_list chunks, groups;
} sc_curve;

void sc_curve_finish(sc_curve *curve);

/* A curve starts with a move. Adding a segment takes constant time. */
void sc_curve_move_to(sc_curve *curve, sc_point to);
void sc_curve_line_to(sc_curve *curve, sc_point to);
void sc_curve_cubic_to(sc_curve *curve, sc_point first_handle, sc_point second_handle, sc_point to);
/* Adds a segment, and bends it and the one before so that they meet without a corner (a Catmull-Rom spline). */
void sc_curve_smooth_to(sc_curve *curve, sc_point to);
/* Leads the contour back to its start. If `smooth` is set, it has no corner there either. */
void sc_curve_close(sc_curve *curve, bool smooth);

/* Returns the distance along the curve at which a segment starts. The segment may be one past the last. */
static inline double sc_curve_start_of(const sc_curve *curve, size_t segment) {
    return segment ? curve->segments.items[segment - 1].end : 0;
}
static inline double sc_curve_length(const sc_curve *curve) { return sc_curve_start_of(curve, curve->segments.count); }
/* Returns the tight bounds of the line itself. A curve with no segments has those of its pen. */
sc_rect sc_curve_bounds(const sc_curve *curve);

/* Returns the first chunk from `chunk` on that may touch the area, or one at or past `end`. */
size_t sc_curve_next_chunk(const sc_curve *curve, size_t chunk, size_t end, sc_rect area);

/* A place is a segment and the Bézier parameter within it. */
typedef struct {
    size_t segment;
    double t;
} sc_curve_place;

/* Finds the place at a distance along the curve, within one contour, to whose ends the distance is clamped. */
sc_curve_place sc_curve_find(const sc_curve *curve, sc_contour contour, double distance);
/* Returns the point at a distance along the curve, clamped to its ends. `direction` may be NULL, and otherwise gets
 * the unit tangent there, which is (1, 0) on a curve with no segments. */
sc_point sc_curve_point_at(const sc_curve *curve, double distance, sc_point *direction);

/* Evaluates the segment's polar form. The part of a segment from s to t has the control points (s, s, s), (s, s, t),
 * (s, t, t) and (t, t, t). */
sc_point sc_cubic_blossom(const sc_cubic *cubic, double u, double v, double w);
static inline sc_point sc_cubic_point(const sc_cubic *cubic, double t) { return sc_cubic_blossom(cubic, t, t, t); }
