/* A gradient colours a node's fill, or its stroke if it is not filled. The node's own colour multiplies it. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* A scene may give half this many stops, because the server splits a transparent stop in two. */
enum { SC_MAX_GRADIENT_STOPS = 64 };

typedef struct {
    double offset;  /* Offsets run from 0 to 1, and never fall. */
    uint32_t color; /* The colour is 0xRRGGBBAA, and is not premultiplied. */
} sc_gradient_stop;

typedef struct {
    sc_gradient_stop *stops;
    uint32_t count; /* There are at least two stops. */
    bool radial;
    double angle; /* The angle is in degrees, as in CSS: 0 runs upwards, and 90 to the right. */
} sc_gradient;
