#include "client/view/draw/atlas.h"

#include <assert.h>

/* Every GPU that SDL drives takes 2048. Larger pages and tiles would save few calls, and take longer to fill. */
enum { PAGE_SIDE = 2048, TILE_SIDE = 1024 + 2 * SC_APRON, WHITE_SIDE = 4, SHELF_STEP = 8, SPARE_BLANKS = 8192 };
#define OWN_TEXEL_BUDGET ((size_t)32 << 20)

void sc_atlas_init(sc_atlas *atlas, sc_draw_batch *batch) {
    int largest = SC_MAX(batch->device->max_texture, SC_MIN_TEXTURE), side = SC_MIN(largest, PAGE_SIDE);
    *atlas = (sc_atlas){.batch = batch,
                        .page_side = side,
                        .max_pages = SC_MAX_PAGES,
                        .shared_side = side / 4 + 2 * SC_APRON,
                        .tile_side = SC_MIN(largest, TILE_SIDE)};
}

void sc_atlas_limit_pages(sc_atlas *atlas, uint64_t bytes) {
    uint64_t pages = bytes / ((uint64_t)atlas->page_side * atlas->page_side * sizeof(uint32_t));
    atlas->max_pages = (int)SC_MAX(SC_MIN(pages, SC_MAX_PAGES), 2);
}

static void destroy_texture(sc_atlas *atlas, void *texture) {
    sc_draw_batch *batch = atlas->batch;
    if (batch->texture == texture) {
        sc_batch_flush(batch);
        batch->texture = NULL;
    }
    batch->device->destroy_texture(batch->device, texture);
}

void sc_atlas_remove(sc_atlas *atlas, sc_cell *cell) {
    if (cell->page == SC_CELL_ALONE) {
        destroy_texture(atlas, cell->uv.texture);
        atlas->own_texels -= cell->texels;
    }
    atlas->blank_count -= cell->page == SC_CELL_BLANK;
    HASH_DEL(atlas->cells, cell); // NOLINT(clang-analyzer-unix.Malloc): the analyser loses track of uthash's links.
    free(cell);
}

/* Forgets the cells on a page that were last used before a frame. Returns how many stay. */
static size_t forget(sc_atlas *atlas, int page, uint64_t before) {
    size_t kept = 0;
    sc_cell *cell, *next;
    HASH_ITER(hh, atlas->cells, cell, next) {
        if (cell->page != page) continue;
        if (cell->used >= before)
            kept++;
        else
            sc_atlas_remove(atlas, cell);
    }
    return kept;
}

static void close_page(sc_atlas *atlas, int index) {
    sc_page *page = &atlas->pages[index];
    if (!page->texture) return;
    forget(atlas, index, UINT64_MAX);
    destroy_texture(atlas, page->texture);
    free(page->shelves.items);
    *page = (sc_page){0};
}

void sc_atlas_empty(sc_atlas *atlas) {
    sc_layer_pool_sweep(&atlas->layers, atlas->batch->device, true);
    forget(atlas, SC_CELL_ALONE, UINT64_MAX);
    forget(atlas, SC_CELL_BLANK, UINT64_MAX);
    for (int i = 0; i < SC_MAX_PAGES; i++) close_page(atlas, i);
}

void sc_atlas_sweep(sc_atlas *atlas) {
    uint64_t before = SC_MIN(atlas->swept_frame + 1, atlas->frame);
    forget(atlas, SC_CELL_ALONE, before);
    forget(atlas, SC_CELL_BLANK, before);
    /* The first page stays as it is: shapes need one, and an unused glyph on it costs nothing. */
    for (int i = 1; i < SC_MAX_PAGES; i++)
        if (atlas->pages[i].texture && !forget(atlas, i, before)) close_page(atlas, i);
    sc_layer_pool_sweep(&atlas->layers, atlas->batch->device, false);
    atlas->swept_frame = atlas->frame;
}

size_t sc_atlas_bytes(const sc_atlas *atlas) {
    size_t texels = atlas->own_texels;
    for (int i = 0; i < SC_MAX_PAGES; i++)
        if (atlas->pages[i].texture) texels += (size_t)atlas->page_side * atlas->page_side;
    return texels * sizeof(uint32_t) + sc_layer_pool_bytes(&atlas->layers);
}

/* Leaves only the white block, in the top left corner. */
static void clear_shelves(sc_page *page) {
    page->shelves.count = 0;
    SC_PUSH(page->shelves, (sc_shelf){WHITE_SIDE, 0, SHELF_STEP});
    page->bottom = SHELF_STEP;
}

static bool open_page(sc_atlas *atlas, int index) {
    sc_device *device = atlas->batch->device;
    sc_page *page = &atlas->pages[index];
    page->texture = device->create_texture(device, atlas->page_side, atlas->page_side);
    if (!page->texture) return false;
    uint32_t white[WHITE_SIDE * WHITE_SIDE];
    memset(white, 0xff, sizeof white);
    device->write_texture(device, page->texture, 0, 0, (sc_bitmap){white, WHITE_SIDE, WHITE_SIDE});
    clear_shelves(page);
    return true;
}

/* Returns a shelf of about the right height with room at its end, or NULL. */
static sc_shelf *find_shelf(sc_page *page, int side, int width, int height) {
    if (!page->texture) return NULL;
    height = (height + SHELF_STEP - 1) / SHELF_STEP * SHELF_STEP;
    for (sc_shelf *shelf = page->shelves.items; shelf < page->shelves.items + page->shelves.count; shelf++)
        if (shelf->height >= height && shelf->height <= height + height / 4 && shelf->x + width <= side) return shelf;
    if (page->bottom + height > side) return NULL;
    SC_PUSH(page->shelves, (sc_shelf){0, page->bottom, height});
    page->bottom += height;
    return &page->shelves.items[page->shelves.count - 1];
}

/* Returns an empty page, or -1. A page that holds mostly what is no longer shown is used again before another is
 * opened, so text that zooms for ever stays on one page. */
static int make_room(sc_atlas *atlas) {
    size_t shown[SC_MAX_PAGES] = {0};
    for (sc_cell *cell = atlas->cells; cell; cell = cell->hh.next)
        if (cell->page >= 0 && cell->used + 1 >= atlas->frame) shown[cell->page] += cell->texels;
    int emptiest = -1, unopened = -1;
    for (int i = atlas->max_pages - 1; i >= 0; i--) {
        if (!atlas->pages[i].texture)
            unopened = i;
        else if (emptiest < 0 || shown[i] <= shown[emptiest])
            emptiest = i;
    }
    bool worth_keeping = emptiest < 0 || shown[emptiest] > (size_t)atlas->page_side * atlas->page_side / 4;
    if (worth_keeping && unopened >= 0 && open_page(atlas, unopened)) return unopened;
    if (emptiest < 0) return -1;
    sc_batch_flush(atlas->batch);
    forget(atlas, emptiest, UINT64_MAX);
    clear_shelves(&atlas->pages[emptiest]);
    return emptiest;
}

static void write_cell(sc_atlas *atlas, sc_cell *cell, void *texture, sc_rect room, sc_bitmap bitmap) {
    sc_device *device = atlas->batch->device;
    cell->x = (int)room.x, cell->y = (int)room.y;
    device->write_texture(device, texture, cell->x, cell->y, bitmap);
    cell->uv = (sc_uv_rect){texture, (room.x + SC_APRON) / room.width, (room.y + SC_APRON) / room.height,
                            1 / room.width, 1 / room.height};
}

static bool place_on_page(sc_atlas *atlas, sc_cell *cell, sc_bitmap bitmap) {
    int side = atlas->page_side;
    sc_shelf *shelf = NULL;
    for (int i = 0; i < SC_MAX_PAGES && !shelf; i++) {
        cell->page = i;
        shelf = find_shelf(&atlas->pages[i], side, bitmap.width, bitmap.height);
    }
    if (!shelf && (cell->page = make_room(atlas)) >= 0)
        shelf = find_shelf(&atlas->pages[cell->page], side, bitmap.width, bitmap.height);
    if (!shelf) return false;
    write_cell(atlas, cell, atlas->pages[cell->page].texture, (sc_rect){shelf->x, shelf->y, side, side}, bitmap);
    shelf->x += bitmap.width;
    return true;
}

static bool place_alone(sc_atlas *atlas, sc_cell *cell, sc_bitmap bitmap) {
    sc_device *device = atlas->batch->device;
    if (atlas->own_texels > OWN_TEXEL_BUDGET && atlas->frame) forget(atlas, SC_CELL_ALONE, atlas->frame - 1);
    void *texture = device->create_texture(device, bitmap.width, bitmap.height);
    if (!texture) return false;
    cell->page = SC_CELL_ALONE;
    atlas->own_texels += cell->texels;
    write_cell(atlas, cell, texture, (sc_rect){0, 0, bitmap.width, bitmap.height}, bitmap);
    return true;
}

static bool has_clear_rim(sc_bitmap b) {
    uint32_t seen = 0;
    const uint32_t *top = b.pixels + SC_APRON * b.width, *bottom = b.pixels + (b.height - 1 - SC_APRON) * b.width;
    for (int x = 0; x < b.width; x++) seen |= top[x] | bottom[x];
    for (const uint32_t *row = top; row < bottom; row += b.width) seen |= row[SC_APRON] | row[b.width - 1 - SC_APRON];
    return !seen;
}

static sc_cell *insert(sc_atlas *atlas, sc_cell *cell) {
    unsigned hash = sc_cell_hash(&cell->key);
    HASH_ADD_BYHASHVALUE(hh, atlas->cells, key, sizeof cell->key, hash, cell);
    return cell;
}

sc_cell *sc_atlas_add_blank(sc_atlas *atlas, const sc_cell_key *key) {
    if (atlas->blank_count > atlas->blank_limit) {
        /* The cells that show are kept only up to a point, since it costs little to find a cell blank again. */
        bool too_many = atlas->blank_count > 16 * (size_t)SPARE_BLANKS;
        atlas->blank_limit = SPARE_BLANKS + forget(atlas, SC_CELL_BLANK, too_many ? UINT64_MAX : atlas->frame - 1);
    }
    atlas->blank_count++;
    sc_cell *cell = SC_NEW(sc_cell);
    *cell = (sc_cell){.key = *key, .used = atlas->frame, .page = SC_CELL_BLANK};
    return insert(atlas, cell);
}

void sc_atlas_update(sc_atlas *atlas, sc_cell *cell, int x, int y, sc_bitmap bitmap) {
    assert(cell->page != SC_CELL_BLANK);
    sc_device *device = atlas->batch->device;
    device->write_texture(device, cell->uv.texture, cell->x + x, cell->y + y, bitmap);
    atlas->made++;
}

sc_cell *sc_atlas_add(sc_atlas *atlas, const sc_cell_key *key, sc_bitmap bitmap) {
    assert(SC_MIN(bitmap.width, bitmap.height) > 2 * SC_APRON &&
           SC_MAX(bitmap.width, bitmap.height) <= atlas->tile_side);
    sc_cell *cell = SC_NEW(sc_cell);
    *cell = (sc_cell){.key = *key,
                      .used = atlas->frame,
                      .clear_rim = has_clear_rim(bitmap),
                      .texels = (size_t)bitmap.width * bitmap.height};
    bool small = bitmap.width <= atlas->shared_side && bitmap.height <= atlas->shared_side;
    if (!(small ? place_on_page : place_alone)(atlas, cell, bitmap)) {
        free(cell);
        return NULL;
    }
    atlas->made++;
    return insert(atlas, cell);
}

sc_uv_rect sc_atlas_white(sc_atlas *atlas) {
    double middle = WHITE_SIDE / 2.0 / atlas->page_side;
    for (int i = 0; i < SC_MAX_PAGES && atlas->batch->texture; i++)
        if (atlas->pages[i].texture == atlas->batch->texture)
            return (sc_uv_rect){atlas->batch->texture, middle, middle, 0, 0};
    if (!atlas->pages[0].texture) open_page(atlas, 0);
    return (sc_uv_rect){atlas->pages[0].texture, middle, middle, 0, 0};
}
