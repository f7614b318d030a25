/* The textures: a bounded cache of cells, each a bitmap that can be made again from the scene. Small ones share pages
 * with each other and with the white texel that shapes use, so most pictures are one draw call. */
#pragma once

#include <string.h>
#include <uthash.h>

#include "client/view/draw/batch.h"

enum { SC_MIN_TEXTURE = 256, SC_MAX_PAGES = 8 };

/* Says what a cell shows. Its makers give the words their meaning. */
enum { SC_CELL_KEY_WORDS = 7 };
typedef struct {
    uint64_t words[SC_CELL_KEY_WORDS];
} sc_cell_key;

typedef struct {
    sc_cell_key key;
    sc_uv_rect uv;  /* (0, 0) is the first texel inside the apron */
    uint64_t used;  /* the last frame that drew it */
    int page;       /* -1 if it has a texture of its own */
    bool clear_rim; /* its outermost texels are transparent, so its sides need no smoothing */
    size_t texels;
    UT_hash_handle hh;
} sc_cell;

typedef struct {
    int x, y, height;
} sc_shelf;

typedef struct {
    void *texture; /* NULL if the page is not in use */
    SC_ARRAY(sc_shelf) shelves;
    int bottom; /* of the last shelf */
} sc_page;

typedef struct {
    sc_draw_batch *batch;
    int page_side;
    int shared_side, tile_side; /* the longest side, with the apron, of a cell on a page and of any cell */
    sc_cell *cells;
    sc_page pages[SC_MAX_PAGES];
    size_t own_texels; /* of the cells that are on no page */
    uint64_t frame, swept_frame;
    uint64_t made; /* cells, ever */
} sc_atlas;

void sc_atlas_init(sc_atlas *atlas, sc_draw_batch *batch);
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

/* A cell is good until the next one is added. */
static inline sc_cell *sc_atlas_find(sc_atlas *atlas, const sc_cell_key *key) {
    sc_cell *cell;
    unsigned hash = sc_cell_hash(key);
    HASH_FIND_BYHASHVALUE(hh, atlas->cells, key, sizeof *key, hash, cell);
    if (cell) cell->used = atlas->frame;
    return cell;
}

/* The bitmap includes the apron. NULL if the device has no room. */
sc_cell *sc_atlas_add(sc_atlas *atlas, const sc_cell_key *key, sc_bitmap bitmap);
/* Plain white, from the texture in use if that has it. Its texture is NULL if the device has no room. */
sc_uv_rect sc_atlas_white(sc_atlas *atlas);
