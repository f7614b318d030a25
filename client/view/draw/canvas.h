/* A canvas paints node tables on a device, a frame at a time. */
#pragma once

#include "client/view/draw/sprite.h"
#include "client/view/draw/tree.h"
#include "protocol/node_table.h"

/* A display has its size in pixels. The picture is what the viewer sees on it once it is turned upright. */
typedef struct {
    int width, height;
    int rotate; /* The picture is turned clockwise by 0, 90, 180 or 270 degrees. */
} sc_display;

static inline int sc_picture_width(sc_display d) { return d.rotate % 180 ? d.height : d.width; }
static inline int sc_picture_height(sc_display d) { return d.rotate % 180 ? d.width : d.height; }
/* Returns the transform from the picture's pixels to the display's, both from the top left. */
sc_affine sc_display_turn(sc_display display);

/* A pane is one layer of the picture: the stage, the overlay or the viewer's captions. */
typedef struct {
    sc_node_table *table;
    sc_rect watched;       /* The pane shows this part of the stage. */
    bool stretch;          /* The pane covers the whole picture; otherwise it is letterboxed. */
    bool background;       /* The root's colour is drawn, if the root is filled. */
    sc_drawn_slots *drawn; /* This optional list collects the drawn slots, if any node of the table is watched. */
} sc_pane;

enum { SC_MAX_PANES = 4 };

typedef struct sc_canvas sc_canvas;

/* The device outlives the canvas. */
sc_canvas *sc_canvas_create(sc_device *device, sc_image_source images);
void sc_canvas_destroy(sc_canvas *canvas);
sc_atlas *sc_canvas_atlas(sc_canvas *canvas);

typedef struct {
    sc_draw_counts counts;
    bool settled; /* Painting the same panes again would give the same pixels. */
} sc_frame_report;

/* Clears the display to black, or to nothing if `transparent`, and paints the panes in order. A pane with no table is
 * skipped. */
sc_frame_report sc_canvas_paint(sc_canvas *canvas, sc_display display, bool transparent, const sc_pane *panes,
                                size_t count);
