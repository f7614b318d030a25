/* A video node draws the frame that the image source hands it, or else its poster, as a sprite would. */
#pragma once

#include "client/view/draw/node.h"

/* A video texture holds one frame on the device, in as many tiles as the device's limit on size needs. A zeroed one is
 * empty. */
typedef struct sc_video_texture {
    sc_video_picture shape; /* The tiles were made for pictures of this size, layout and matrix. */
    int turns;              /* This many quarter turns clockwise make the picture upright. */
    SC_ARRAY(struct sc_video_tile) tiles;
} sc_video_texture;

void sc_video_texture_write(sc_video_texture *texture, sc_device *device, const sc_video_picture *picture, int turns);
void sc_video_texture_finish(sc_video_texture *texture, sc_device *device);

sc_kind_painter sc_video_paint;
