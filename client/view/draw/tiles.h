/* Tiles draw a bitmap of any size that is made on demand: a sprite's frame, a glyph or a QR code. It is cut into tiles
 * that fit a texture, and only those that show are ever made. */
#pragma once

#include "client/view/draw/atlas.h"

typedef enum {
    SC_TILES_FRAME = 1,
    SC_TILES_GLYPH,
    SC_TILES_QR,
    SC_TILES_DISC,
    SC_TILES_RAMP,
    SC_TILES_VECTOR
} sc_tiles_kind;

typedef struct {
    sc_cell_key key; /* Its last word is left for the tile. The low byte of the word before is an sc_tiles_kind. */
    int width, height;
    /* Fills a zeroed bitmap with the texels from (x, y) on, which reach SC_APRON outside the whole. Returns false if it
     * cannot yet. */
    bool (*make)(const void *source, int x, int y, sc_bitmap into);
    const void *source;
} sc_tiles;

/* Draws the texels in `part`. `to_pixels` starts from texels, with y down. This changes the last word of the key. */
void sc_tiles_draw(sc_atlas *atlas, sc_tiles *tiles, const sc_affine *to_pixels, sc_rect part, sc_color color);

static inline bool sc_tiles_is_one(const sc_atlas *atlas, const sc_tiles *tiles) {
    return SC_MAX(tiles->width, tiles->height) + 2 * SC_APRON <= atlas->tile_side;
}
/* Returns the cell of a bitmap that is a single tile, or NULL. `smooth` gets the sides of `part` that need
 * smoothing. */
const sc_cell *sc_tiles_get_one(sc_atlas *atlas, sc_tiles *tiles, sc_rect part, unsigned *smooth);

/* Returns eight bytes of a SHA-256, for use in a key. */
uint64_t sc_tiles_digest(const void *bytes, size_t size);
