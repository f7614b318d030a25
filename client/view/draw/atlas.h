/* The atlas is a bounded cache of cells, each a bitmap that can be made again from the scene. Small cells share pages
 * with each other and with the white texel that shapes use, so most pictures are one draw call. */
#pragma once

#include <string.h>
#include <uthash.h>

#include "client/view/draw/batch.h"
#include "client/view/draw/layer.h"

enum { SC_MIN_TEXTURE = 256, SC_MAX_PAGES = 8 };

/* A key says what a cell shows. Whoever makes the cell gives the words their meaning. */
enum { SC_CELL_KEY_WORDS = 7 };
typedef struct {
    uint64_t words[SC_CELL_KEY_WORDS];
} sc_cell_key;

/* These are the pages of a cell that is on none: it has a texture of its own, or it is blank and needs no texture. */
enum { SC_CELL_ALONE = -1, SC_CELL_BLANK = -2 };

typedef struct {
    sc_cell_key key;
    sc_uv_rect uv; /* Its (0, 0) is the first texel inside the apron. */
    uint64_t used; /* This is the last frame that drew the cell. */
    int page;
    int x, y;                  /* The cell's apron starts here in its texture. */
    uint64_t drawing, version; /* A maker that redraws a cell in place keeps what the cell shows here. */
    bool clear_rim;            /* The outermost texels are transparent, so the sides need no smoothing. */
    size_t texels;
    UT_hash_handle hh;
} sc_cell;

typedef struct {
    int x, y, height;
} sc_shelf;

typedef struct {
    void *texture; /* The texture is NULL while the page is not in use. */
    SC_ARRAY(sc_shelf) shelves;
    int bottom; /* The last shelf ends at this row. */
} sc_page;

typedef struct {
    sc_draw_batch *batch;
    int page_side, max_pages;
    int shared_side, tile_side; /* These limit the sides, with the apron, of a cell on a page and of any cell. */
    sc_cell *cells;
    sc_page pages[SC_MAX_PAGES];
    sc_layer_pool layers;            /* The render targets are swept, emptied and counted with the other textures. */
    size_t own_texels;               /* This counts the texels of the cells that are on no page. */
    size_t blank_count, blank_limit; /* Past the limit, the blank cells that no longer show are forgotten. */
    uint64_t frame, swept_frame;
    uint64_t made; /* This counts the bitmaps ever written into cells. */
} sc_atlas;

void sc_atlas_init(sc_atlas *atlas, sc_draw_batch *batch);
/* Opens no more pages than fit in so many bytes, though always at least two. */
void sc_atlas_limit_pages(sc_atlas *atlas, uint64_t bytes);
/* Frees every texture. The atlas can be used again. */
void sc_atlas_empty(sc_atlas *atlas);
/* Frees what no frame has used since the last sweep, but for what the latest frame shows. */
void sc_atlas_sweep(sc_atlas *atlas);
size_t sc_atlas_bytes(const sc_atlas *atlas);

static inline unsigned sc_cell_hash(const sc_cell_key *key) {
    uint64_t hash = 0;
    for (int i = 0; i < SC_CELL_KEY_WORDS; i++) hash = (hash << 23 | hash >> 41) + key->words[i];
    hash = (hash ^ hash >> 32) * UINT64_C(0x9e3779b97f4a7c15);
    return (unsigned)(hash >> 32);
}

/* Returns NULL if the cell is not cached. A cell stays valid only until the next one is added. */
static inline sc_cell *sc_atlas_find(sc_atlas *atlas, const sc_cell_key *key) {
    sc_cell *cell;
    unsigned hash = sc_cell_hash(key);
    HASH_FIND_BYHASHVALUE(hh, atlas->cells, key, sizeof *key, hash, cell);
    if (cell) cell->used = atlas->frame;
    return cell;
}

/* The bitmap includes the apron. Returns NULL if the device has no room. */
sc_cell *sc_atlas_add(sc_atlas *atlas, const sc_cell_key *key, sc_bitmap bitmap);
/* Adds a cell that only records that there is nothing to draw. */
sc_cell *sc_atlas_add_blank(sc_atlas *atlas, const sc_cell_key *key);
/* Overwrites the texels of a cell from (x, y) on, counted from the corner of its apron. */
void sc_atlas_update(sc_atlas *atlas, sc_cell *cell, int x, int y, sc_bitmap bitmap);
void sc_atlas_remove(sc_atlas *atlas, sc_cell *cell);
/* Returns a white texel, from the texture in use if that has one. The texture is NULL if the device has no room. */
sc_uv_rect sc_atlas_white(sc_atlas *atlas);
