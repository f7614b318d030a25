/* The software rasteriser is a device that draws into memory, for screenshots and for machines without OpenGL. SDL's
 * software renderer will not do: it cannot blend premultiplied colours, and it neither filters turned textures nor
 * draws their last row. */
#pragma once

#include "client/view/draw/device.h"

typedef struct {
    sc_device device;
    sc_bitmap target;   /* This is the display. */
    sc_bitmap *current; /* Drawing goes to this render target, or with NULL to the display. */
} sc_raster;

void sc_raster_init(sc_raster *raster);
void sc_raster_finish(sc_raster *raster);
/* The pixels are undefined until the next clear. */
void sc_raster_resize(sc_raster *raster, int width, int height);
