#include "client/view/draw/tiles.h"

#include <math.h>

#include "protocol/resource.h"

uint64_t sc_tiles_digest(const void *bytes, size_t size) {
    uint64_t digest;
    memcpy(&digest, sc_asset_id_of(bytes, size).bytes, sizeof digest);
    return digest;
}

static sc_cell *make_cell(sc_atlas *atlas, const sc_tiles *tiles, int x, int y, int width, int height) {
    sc_bitmap bitmap = {NULL, width + 2 * SC_APRON, height + 2 * SC_APRON};
    bitmap.pixels = sc_alloc((size_t)bitmap.width * bitmap.height, sizeof *bitmap.pixels);
    bool made = tiles->make(tiles->source, x - SC_APRON, y - SC_APRON, bitmap);
    sc_cell *cell = made ? sc_atlas_add(atlas, &tiles->key, bitmap) : NULL;
    free(bitmap.pixels);
    return cell;
}

static inline sc_cell *get_cell(sc_atlas *atlas, sc_tiles *tiles, int x, int y, int width, int height) {
    tiles->key.words[SC_CELL_KEY_WORDS - 1] = (uint64_t)y << 32 | (uint32_t)x;
    sc_cell *cell = sc_atlas_find(atlas, &tiles->key);
    return cell ? cell : make_cell(atlas, tiles, x, y, width, height);
}

/* Returns the side of equal tiles, so that the last is never a sliver. */
static int even_side(int length, int most) {
    int count = (length + most - 1) / most;
    return (length + count - 1) / count;
}

/* Finds the texels of `part` that may show. Returns false if there are none. */
static bool find_shown(const sc_clip *clip, const sc_affine *t, sc_rect part, sc_bounds *shown) {
    sc_bounds b = clip->bounds, seen = {INFINITY, INFINITY, -INFINITY, -INFINITY};
    for (int i = 0; i < 4; i++) {
        sc_point p;
        if (!sc_affine_unapply(*t, (sc_point){i & 1 ? b.right + 1 : b.left - 1, i & 2 ? b.bottom + 1 : b.top - 1}, &p))
            return false;
        seen = (sc_bounds){fmin(seen.left, p.x), fmin(seen.top, p.y), fmax(seen.right, p.x), fmax(seen.bottom, p.y)};
    }
    *shown = (sc_bounds){fmax(seen.left, part.x), fmax(seen.top, part.y), fmin(seen.right, part.x + part.width),
                         fmin(seen.bottom, part.y + part.height)};
    return shown->left < shown->right && shown->top < shown->bottom;
}

static void draw_tile(sc_atlas *atlas, sc_tiles *tiles, const sc_affine *t, sc_rect part, sc_color color,
                      sc_rect tile) {
    double right = part.x + part.width, bottom = part.y + part.height;
    unsigned outer = (part.x >= tile.x ? SC_LOW_X : 0) | (right <= tile.x + tile.width ? SC_HIGH_X : 0) |
                     (part.y >= tile.y ? SC_LOW_Y : 0) | (bottom <= tile.y + tile.height ? SC_HIGH_Y : 0);
    sc_rect box = {fmax(part.x, tile.x), fmax(part.y, tile.y), 0, 0};
    box.width = fmin(right, tile.x + tile.width) - box.x;
    box.height = fmin(bottom, tile.y + tile.height) - box.y;
    if (!sc_clip_shows(atlas->batch->clip, sc_bounds_around(t, box))) return;
    sc_cell *cell = get_cell(atlas, tiles, (int)tile.x, (int)tile.y, (int)tile.width, (int)tile.height);
    if (!cell) return;
    sc_uv_rect uv = cell->uv;
    uv.u -= tile.x * uv.per_x;
    uv.v -= tile.y * uv.per_y;
    sc_batch_add_quad(atlas->batch, t, box, &uv, color, outer);
}

static void draw_many(sc_atlas *atlas, sc_tiles *tiles, const sc_affine *t, sc_rect part, sc_color color) {
    sc_bounds shown;
    if (!find_shown(atlas->batch->clip, t, part, &shown)) return;
    int most = atlas->tile_side - 2 * SC_APRON;
    int width = even_side(tiles->width, most), height = even_side(tiles->height, most);
    for (int y = (int)shown.top / height * height; y < shown.bottom && y < tiles->height; y += height)
        for (int x = (int)shown.left / width * width; x < shown.right && x < tiles->width; x += width)
            draw_tile(atlas, tiles, t, part, color,
                      (sc_rect){x, y, SC_MIN(width, tiles->width - x), SC_MIN(height, tiles->height - y)});
}

const sc_cell *sc_tiles_get_one(sc_atlas *atlas, sc_tiles *tiles, sc_rect part, unsigned *smooth) {
    const sc_cell *cell = get_cell(atlas, tiles, 0, 0, tiles->width, tiles->height);
    bool whole = part.x == 0 && part.y == 0 && part.width > tiles->width - 1 && part.height > tiles->height - 1;
    *smooth = cell && cell->clear_rim && whole ? 0 : SC_ALL_SIDES;
    return cell;
}

void sc_tiles_draw(sc_atlas *atlas, sc_tiles *tiles, const sc_affine *to_pixels, sc_rect part, sc_color color) {
    if (!sc_tiles_is_one(atlas, tiles)) {
        draw_many(atlas, tiles, to_pixels, part, color);
        return;
    }
    unsigned smooth;
    const sc_cell *cell = sc_tiles_get_one(atlas, tiles, part, &smooth);
    if (cell) sc_batch_add_quad(atlas->batch, to_pixels, part, &cell->uv, color, smooth);
}
