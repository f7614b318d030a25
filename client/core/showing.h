/* sc_showing describes what a client has on its display at one instant. */
#pragma once

#include "client/core/media_list.h"

#define SC_NEVER INT64_MAX

typedef struct {
    sc_mirror *mirror; /* This is NULL if the layer has nothing to draw. */
    uint32_t stream;
    /* The blend runs from the tick before the mirror's (0) to the mirror's own (1). The mirror's node table is already
     * blended. */
    double blend;
} sc_layer;

typedef struct {
    sc_layer stage, overlay; /* The layers stay when the connection drops. */
    sc_rect rect;            /* This is the part of the stage that is watched. */
    int rotate;              /* The scene asks for 0, 90, 180 or 270 degrees. */
    bool transparent;
    const char *screen, *notice; /* Each is NULL if there is none. */
    const char *identify;        /* This is a name to flash over the picture, or NULL. */
    double tick;                 /* This is the instant that is shown. */
    bool ready;                  /* There is a view, and none of its assets is still loading. */
    bool changed;                /* The picture differs from that of the last advance. */
    /* This is when to advance again if nothing arrives: at most now while the picture moves, or SC_NEVER. */
    int64_t next_change_us;
    sc_media_scene media; /* This lists nothing unless the session has a `media` hook. */
} sc_showing;
