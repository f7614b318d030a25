/* What a client has on its display at one instant. */
#pragma once

#include "protocol/mirror.h"

#define SC_NEVER INT64_MAX

typedef struct {
    sc_mirror *mirror; /* NULL: nothing to draw */
    uint32_t stream;
    /* From the tick before the mirror's (0) to its own (1). The mirror's store is blended already. */
    double blend;
} sc_layer;

typedef struct {
    sc_layer stage, overlay; /* the last ones stay when the connection drops */
    sc_rect rect;            /* of the stage that is watched */
    int rotate;              /* 0, 90, 180 or 270: what the scene asks for */
    bool transparent;
    const char *screen, *notice; /* NULL if there is none */
    const char *identify;        /* a name to flash over the picture now, or NULL */
    double tick;                 /* the instant that is shown */
    bool ready;                  /* there is a view, and no asset of it is still on its way */
    bool changed;                /* drawing it again would give another picture than last time */
    int64_t next_change_us;      /* when to advance again if nothing arrives; at most now while it moves; or SC_NEVER */
} sc_showing;
