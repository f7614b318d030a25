/* These functions hand a curve to Cairo. A stroke is trimmed and dashed here, by distance along the curve, so that its
 * dashes fall in the same places in every tile and every viewer. Only the parts near the pass's area are traced. */
#pragma once

#include "client/view/draw/vector.h"
#include "shared/curve.h"

typedef struct {
    const sc_curve *curve;
    const sc_style *style;
    double width;
    double trim_start, trim_end; /* These are from 0 to 1. */
} sc_stroke;

/* Returns how far the stroke can reach from its line. */
double sc_stroke_reach(double width, const sc_style *style);
/* Adds the stroke's line to the current path. Returns false if none of it is near the pass's area. */
bool sc_stroke_trace(const sc_stroke *stroke, const sc_vector_pass *pass);
/* Adds the whole curve to the current path. */
void sc_curve_trace(const sc_curve *curve, cairo_t *cairo);
