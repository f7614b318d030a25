/* A sprite's frame is cut out of its image at about the size that it is drawn. So no neighbour in a sheet can bleed
 * into it, and a small copy of a large picture does not shimmer. */
#pragma once

#include "client/view/draw/mipmaps.h"
#include "client/view/draw/node.h"

typedef struct {
    const sc_mipmaps *(*find)(void *user, sc_asset_id asset); /* This returns NULL for a missing or broken image. */
    void *user;
    /* This optional hook is called only for videos that are on the display. It returns NULL if there is no frame. */
    const struct sc_video_texture *(*video_frame)(void *user, const sc_media *media);
} sc_image_source;

/* A layout records how a sprite was last cut out and placed, so that the many sprites like it can skip that work. */
typedef struct {
    const sc_picture *picture;
    uint64_t epoch; /* The picture and the cell are valid only within one frame, and until another cell is made. */
    double width, height;
    sc_point least_zoom, most_zoom; /* The same halvings are right between these squared zooms. */
    sc_point origin, texel;         /* The cut-out starts at `origin` of the box, and has texels of size `texel`. */
    sc_rect part;
    const sc_cell *cell;
    unsigned smooth;
} sc_sprite_layout;

/* The owner sets `atlas` and `images`, and zeroes the rest. */
struct sc_sprites {
    sc_atlas *atlas;
    sc_image_source images;
    sc_sprite_layout recent[256];
};

sc_kind_painter sc_sprite_paint;
/* Stretches a picture over a box, as a colour glyph is drawn. */
void sc_sprite_draw_picture(sc_draw_context *context, const sc_affine *to_pixels, const sc_picture *picture,
                            sc_rect box, sc_color color);
