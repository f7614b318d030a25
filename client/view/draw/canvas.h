/* Paints node stores on a device, a frame at a time. */
#pragma once

#include "client/view/draw/sprite.h"
#include "protocol/node_table.h"

/* A client's display, and the upright picture on it. */
typedef struct {
    int width, height; /* of the display, in pixels */
    int rotate;        /* 0, 90, 180 or 270: how far the picture is turned clockwise */
} sc_display;

static inline int sc_picture_width(sc_display d) { return d.rotate % 180 ? d.height : d.width; }
static inline int sc_picture_height(sc_display d) { return d.rotate % 180 ? d.width : d.height; }
/* From the picture's pixels to the display's, both from the top left. */
sc_affine sc_display_turn(sc_display display);

typedef struct {
    sc_node_table *table;
    sc_rect watched; /* the part of the stage to show */
    bool stretch;    /* over the whole picture; otherwise it is letterboxed */
    bool background; /* the root's colour is drawn, if it is filled */
} sc_pane;

enum { SC_MAX_PANES = 4 };

typedef struct sc_canvas sc_canvas;

/* The device outlives the canvas. */
sc_canvas *sc_canvas_create(sc_device *device, sc_image_source images);
void sc_canvas_destroy(sc_canvas *canvas);
sc_atlas *sc_canvas_atlas(sc_canvas *canvas);

typedef struct {
    sc_draw_counts counts;
    bool settled; /* painting the same panes again would give the same pixels */
} sc_frame_report;

/* Clears the display to black, or to nothing if `transparent`, and paints the panes in order. A pane with no store is
 * skipped. */
sc_frame_report sc_canvas_paint(sc_canvas *canvas, sc_display display, bool transparent, const sc_pane *panes,
                                size_t count);
