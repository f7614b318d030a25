/* Sprites. Each frame is cut out of its image at about the size that is drawn, so no neighbour in a sheet can bleed
 * into it, and a small copy of a large picture does not shimmer. */
#pragma once

#include "client/view/draw/atlas.h"
#include "client/view/draw/pyramid.h"

typedef struct {
    const sc_pyramid *(*find)(void *user, sc_asset_id asset); /* NULL if it is missing or broken */
    void *user;
} sc_image_source;

typedef struct {
    const sc_picture *picture;
    sc_fit fit;
    double width, height; /* of its box */
    sc_color color;
} sc_sprite;

void sc_sprite_draw(sc_atlas *atlas, const sc_image_source *images, const sc_affine *to_pixels,
                    const sc_sprite *sprite);
