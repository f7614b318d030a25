/* An image from a local file, on a stage of its own size: what --offline shows. */
#pragma once

#include "client/view/draw/canvas.h"

typedef struct {
    sc_mipmaps *image; /* NULL if there is none */
    sc_asset_id asset;
    sc_node_table table;
} sc_placard;

bool sc_placard_load(sc_placard *placard, const char *path, sc_error *err);
/* Accepts a zeroed one. */
void sc_placard_finish(sc_placard *placard);
sc_pane sc_placard_pane(sc_placard *placard);
