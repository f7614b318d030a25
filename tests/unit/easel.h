/* A stage, a few images and the software rasteriser, for tests of the viewer's drawing. */
#pragma once

#include "client/view/draw/canvas.h"
#include "client/view/draw/raster.h"
#include "client/view/face.h"

typedef struct {
    sc_raster raster;
    sc_canvas *canvas;
    sc_node_table table; /* a unit is a pixel */
    sc_face face;
    sc_pyramid *images[8]; /* by the first byte of their asset ids */
    uint8_t image_count;
} easel;

easel *easel_create(int width, int height, int max_texture);
void easel_destroy(easel *e);

/* White, centred on (x, y). */
uint32_t easel_add(easel *e, uint32_t parent, sc_kind kind, double x, double y, double width, double height);
uint32_t easel_add_sprite(easel *e, sc_picture picture, sc_fit fit, double x, double y);
uint32_t easel_add_label(easel *e, const char *text, double size, double x, double y);
/* The whole of a new image, whose premultiplied pixels come from `pixel`. */
sc_picture easel_add_image(easel *e, int width, int height, uint32_t (*pixel)(int x, int y));
void easel_scale(easel *e, uint32_t slot, double scale);

/* On a transparent background. */
sc_frame_report easel_paint(easel *e);
/* With y up, like the stage. */
uint32_t easel_pixel(const easel *e, int x, int y);
/* The sum of all alpha, in pixels. */
double easel_ink(const easel *e);
/* The largest difference in any channel of any pixel. */
int easel_difference(const easel *a, const easel *b);
