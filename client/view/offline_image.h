/* An offline image puts the picture of --offline, or an item of an offline list, on a stage of its own size. */
#pragma once

#include "client/view/draw/canvas.h"

typedef struct {
    sc_mipmaps *image; /* The image is NULL if --offline was not given. */
    sc_asset_id asset;
    sc_node_table table;
    uint32_t width, height;
} sc_offline_image;

/* Makes the table, with one sprite or video node that shows `asset`. Without an image, the caller finishes the
 * table. */
void sc_offline_image_build(sc_offline_image *offline, sc_kind kind, uint32_t width, uint32_t height);
bool sc_offline_image_load(sc_offline_image *offline, const char *path, sc_error *err);
/* A zeroed sc_offline_image may be finished. */
void sc_offline_image_finish(sc_offline_image *offline);
sc_pane sc_offline_image_pane(sc_offline_image *offline);
