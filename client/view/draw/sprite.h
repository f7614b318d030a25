/* Sprites. Each frame is cut out of its image at about the size that is drawn, so no neighbour in a sheet can bleed
 * into it, and a small copy of a large picture does not shimmer. */
#pragma once

#include "client/view/draw/atlas.h"
#include "client/view/draw/mipmaps.h"

typedef struct {
    const sc_mipmaps *(*find)(void *user, sc_asset_id asset); /* NULL if it is missing or broken */
    void *user;
} sc_image_source;

typedef struct {
    const sc_picture *picture;
    sc_fit fit;
    double width, height; /* of its box */
    sc_color color;
} sc_sprite;

/* How a sprite was last laid out, for the many that are like it. */
typedef struct {
    const sc_picture *picture; /* this and the cell are good only for one frame, and until a cell is made */
    uint64_t epoch;
    double width, height;
    sc_point least_zoom, most_zoom; /* squared: between these the same halvings are right */
    sc_point origin, texel;         /* where the cut-out starts in the box, and the size of its texels */
    sc_rect part;
    const sc_cell *cell;
    unsigned smooth;
} sc_sprite_layout;

/* Set the first two and zero the rest. */
typedef struct {
    sc_atlas *atlas;
    sc_image_source images;
    sc_sprite_layout recent[256];
} sc_sprites;

void sc_sprite_draw(sc_sprites *sprites, const sc_affine *to_pixels, const sc_sprite *sprite);
