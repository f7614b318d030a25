/* A frame list holds the pictures of a sprite. */
#pragma once

#include "protocol/asset.h"

/* A picture is one frame of a sprite. It is measured in the pixels of the image as it is stored, with y down. */
typedef struct {
    sc_asset_id asset;
    uint32_t x, y;          /* This is the top left of the picture's region in the image. */
    uint32_t width, height; /* The trimmed frame has this size when upright; an odd `turns` swaps the region's sides. */
    uint8_t turns;          /* The packer turned the frame clockwise by this many quarter turns, from 0 to 3. */
    int32_t left, top;      /* The trimmed frame sits here within the whole frame. */
    uint32_t whole_width, whole_height;
    /* A picture that covers all of its image may have renditions, at the levels from `finest` to `coarsest`. */
    int8_t finest, coarsest;
} sc_picture;

static inline bool sc_picture_has_renditions(const sc_picture *picture) { return picture->finest != picture->coarsest; }

/* A frame box is what a picture asks of the node that shows it. Only the server knows it. */
typedef struct {
    double width, height;
    bool has_anchor;
    double anchor_x, anchor_y;
} sc_frame_box;

typedef enum { SC_FIT_STRETCH, SC_FIT_CONTAIN, SC_FIT_COVER } sc_fit;
extern const char *const sc_fit_names[SC_FIT_COVER + 1];

/* A sprite shows pictures[frame % count]. */
typedef struct {
    sc_picture *pictures;
    uint32_t count; /* There is at least one picture. */
    sc_fit fit;
    bool paused;         /* The sprite's `playing` is false. The server sets `frame` either way. */
    sc_frame_box *boxes; /* If this is NULL, each picture asks for its own size in pixels. */
} sc_frame_list;
