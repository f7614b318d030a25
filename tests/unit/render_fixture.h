/* A render fixture holds a stage, a few images and the software rasteriser, for tests of the viewer's drawing. */
#pragma once

#include "client/view/builtin_font.h"
#include "client/view/draw/canvas.h"
#include "client/view/draw/raster.h"

typedef struct {
    sc_raster raster;
    sc_canvas *canvas;
    sc_node_table table; /* One unit of the table is one pixel. */
    sc_builtin_font font;
    sc_mipmaps *images[8]; /* Images are indexed by the first byte of their asset ids. */
    uint8_t image_count;
} render_fixture;

render_fixture *fixture_create(int width, int height, int max_texture);
void fixture_destroy(render_fixture *f);

/* Adds a white node, centred on (x, y). */
uint32_t fixture_add(render_fixture *f, uint32_t parent, sc_kind kind, double x, double y, double width, double height);
uint32_t fixture_add_sprite(render_fixture *f, sc_picture picture, sc_fit fit, double x, double y);
uint32_t fixture_add_label(render_fixture *f, const char *text, double size, double x, double y);
/* Adds an image whose premultiplied pixels come from `pixel`, and returns a picture of all of it. */
sc_picture fixture_add_image(render_fixture *f, int width, int height, uint32_t (*pixel)(int x, int y));
/* Adds an unfilled path at the stage's origin, whose list of points the test can append to. */
uint32_t fixture_add_path(render_fixture *f, const sc_point *points, size_t count, double stroke);
sc_path *fixture_path(render_fixture *f, uint32_t slot);
/* The style's dashes and the gradient's stops are copied. */
void fixture_set_style(render_fixture *f, uint32_t slot, sc_style style);
void fixture_set_gradient(render_fixture *f, uint32_t slot, sc_gradient gradient);
/* Sets the node's colour, or its stroke's, to 0xRRGGBBAA. `red` is SC_RED or SC_STROKE_RED. */
void fixture_set_color(render_fixture *f, uint32_t slot, sc_channel red, uint32_t color);
/* Makes a node the mask of its parent, as a mirror would hold it. */
void fixture_make_mask(render_fixture *f, uint32_t slot);
void fixture_scale(render_fixture *f, uint32_t slot, double scale);

/* Paints the stage on a transparent background. */
sc_frame_report fixture_paint(render_fixture *f);
/* Returns a painted pixel, with y up as on the stage. */
uint32_t fixture_pixel(const render_fixture *f, int x, int y);
/* Returns the sum of all alpha, in pixels. */
double fixture_ink(const render_fixture *f);
/* Returns the largest difference in any channel of any pixel. */
int fixture_difference(const render_fixture *a, const render_fixture *b);
