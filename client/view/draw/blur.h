/* A Gaussian blur turns a silhouette into a shadow. */
#pragma once

#include "client/view/draw/device.h"

/* A shadow is rasterised at a scale that keeps its standard deviation within this many texels, and is then stretched.
 * So the widest blur takes no longer than a narrow one. */
enum { SC_MAX_BLUR_SIGMA = 3, SC_BLUR_MARGIN = 3 * SC_MAX_BLUR_SIGMA };

/* Fills `into` with white at the blurred alpha of `from`, which is SC_BLUR_MARGIN larger on every side. */
void sc_blur_alpha(sc_bitmap from, double sigma, sc_bitmap into);
