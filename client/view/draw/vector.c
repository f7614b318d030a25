#include "client/view/draw/vector.h"

#include "client/view/draw/blur.h"
#include "client/view/draw/digest.h"
#include "client/view/draw/gradient.h"
#include "client/view/draw/surface.h"
#include "client/view/draw/tiles.h"
#include "client/view/draw/vector_pose.h"

/* With their aprons, tiles of these sides fill a page. Small ones waste less round a line. */
enum { SPARSE_TILE = 128 - 2 * SC_APRON, DENSE_TILE = 512 - 2 * SC_APRON };
/* Only a picture that is skewed almost flat, and in motion, would look at more tiles than this. It is not drawn. */
enum { MAX_TILES = 1 << 16 };

/* A vector raster is one picture at one scale, in the colours that go into its texels. */
typedef struct {
    const sc_vector *vector;
    const sc_gradient *gradient;
    uint32_t fill, stroke; /* The colours are 0xRRGGBBAA. */
    bool silhouette;
    double sigma; /* The raster is blurred by this many texels. */
    sc_affine to_texels, from_texels;
    uint64_t drawing; /* This digest covers the picture and the colours. */
    uint64_t owner;   /* This is the drawing, or stands for the node if it has cells of its own. */
    bool grows;
} vector_raster;

static sc_bitmap blank_bitmap(sc_rect texels) {
    return (sc_bitmap){sc_alloc((size_t)(texels.width * texels.height), sizeof(uint32_t)), (int)texels.width,
                       (int)texels.height};
}

/* Returns the sharp texels of a rectangle. The caller frees the pixels. `drew` is set unless they are all blank. */
static sc_bitmap rasterise_sharp(const vector_raster *r, sc_rect texels, bool *drew) {
    const sc_vector *vector = r->vector;
    sc_bitmap bitmap = blank_bitmap(texels);
    const sc_affine *t = &r->to_texels;
    double pixel = 1 / fmax(hypot(t->a, t->b), hypot(t->c, t->d));
    sc_vector_pass pass = {
        .cairo = sc_cairo_open(bitmap, *t, texels.x, texels.y),
        .area = sc_affine_bounds(r->from_texels, sc_rect_grow(texels, 1)),
        .pixel = pixel,
        .fill = sc_gradient_pattern(r->gradient, vector->gradient_box, pixel, r->fill),
        .stroke = sc_gradient_pattern(vector->filled ? NULL : r->gradient, vector->gradient_box, pixel, r->stroke),
        .silhouette = r->silhouette};
    cairo_set_miter_limit(pass.cairo, SC_MITER_LIMIT);
    bool tried = vector->draw(vector->source, &pass);
    sc_cairo_close(pass.cairo);
    cairo_pattern_destroy(pass.fill);
    cairo_pattern_destroy(pass.stroke);
    *drew = false;
    for (size_t i = 0; tried && !*drew && i < (size_t)bitmap.width * bitmap.height; i++) *drew = bitmap.pixels[i];
    return bitmap;
}

static sc_bitmap rasterise(const vector_raster *r, sc_rect texels, bool *drew) {
    if (!(r->sigma > 0)) return rasterise_sharp(r, texels, drew);
    sc_bitmap sharp = rasterise_sharp(r, sc_rect_grow(texels, SC_BLUR_MARGIN), drew), blurred = blank_bitmap(texels);
    if (*drew) sc_blur_alpha(sharp, r->sigma, blurred);
    free(sharp.pixels);
    return blurred;
}

/* Returns the texels, among those of a cell, that no longer show the picture. */
static sc_rect stale_part(const vector_raster *r, const sc_cell *cell, sc_rect texels) {
    const sc_vector *vector = r->vector;
    if (cell->drawing != r->drawing || cell->version > vector->version) return texels;
    if (cell->version == vector->version) return (sc_rect){0};
    sc_rect changed = sc_affine_bounds(r->to_texels, vector->changed_since(vector->source, cell->version));
    return sc_rect_intersect(texels, sc_rect_round_out(sc_rect_grow(changed, 1)));
}

/* Returns the cell of a tile, brought up to date, or NULL if the device has no room. */
static sc_cell *get_cell(sc_atlas *atlas, const vector_raster *r, const sc_cell_key *key, sc_rect tile) {
    sc_rect texels = sc_rect_grow(tile, SC_APRON);
    sc_cell *cell = sc_atlas_find(atlas, key);
    sc_rect stale = cell ? stale_part(r, cell, texels) : texels;
    if (!sc_rect_is_empty(stale)) {
        if (cell && cell->page == SC_CELL_BLANK) {
            sc_atlas_remove(atlas, cell);
            cell = NULL;
        }
        bool drew;
        sc_bitmap bitmap = rasterise(r, cell ? stale : texels, &drew);
        if (cell)
            sc_atlas_update(atlas, cell, (int)(stale.x - texels.x), (int)(stale.y - texels.y), bitmap);
        else
            cell = drew ? sc_atlas_add(atlas, key, bitmap) : sc_atlas_add_blank(atlas, key);
        free(bitmap.pixels);
    }
    if (cell) cell->drawing = r->drawing, cell->version = r->vector->version;
    return cell;
}

/* Draws the tiles that show. `to_pixels` starts from the node's own space. */
static void draw_tiles(sc_atlas *atlas, vector_raster *r, const sc_affine *to_pixels, bool on_grid, sc_color color) {
    const sc_affine *raster = &r->to_texels;
    sc_affine from_pixels;
    if (!color.a || !sc_affine_invert(*raster, &r->from_texels)) return;
    sc_affine t = sc_affine_multiply(*to_pixels, r->from_texels);
    if (on_grid) t = (sc_affine){1, 0, 0, 1, round(t.tx), round(t.ty)};
    if (!sc_affine_invert(t, &from_pixels)) return;
    /* A blank texel all round makes the picture's edges smooth. */
    sc_rect whole = sc_rect_round_out(sc_rect_grow(sc_affine_bounds(*raster, r->vector->bounds), 1 + 3 * r->sigma));
    const sc_clip *clip = atlas->batch->clip;
    sc_rect shown = sc_rect_intersect(whole, sc_affine_bounds(from_pixels, sc_bounds_rect(clip->bounds)));
    double side = SC_MIN(r->vector->sparse ? SPARSE_TILE : DENSE_TILE, atlas->shared_side - 2 * SC_APRON);
    sc_point origin = r->grows ? (sc_point){0, 0} : (sc_point){whole.x, whole.y};
    sc_rect range = sc_rect_round_out(
        (sc_rect){(shown.x - origin.x) / side, (shown.y - origin.y) / side, shown.width / side, shown.height / side});
    if (sc_rect_is_empty(shown) || !(range.width * range.height <= MAX_TILES)) return;

    uint64_t scale = SC_DIGEST(0, raster->a, raster->b, raster->c, raster->d, raster->tx, raster->ty, r->sigma);
    for (int row = (int)range.y; row < range.y + range.height; row++)
        for (int column = (int)range.x; column < range.x + range.width; column++) {
            sc_rect tile = {origin.x + column * side, origin.y + row * side, side, side};
            if (!r->grows) tile = sc_rect_intersect(tile, whole);
            if (sc_rect_is_empty(tile) || !sc_clip_shows(clip, sc_bounds_around(&t, tile))) continue;
            sc_cell_key key = {
                {r->owner, scale, SC_DIGEST(0, tile.x, tile.y, tile.width, tile.height), 0, 0, SC_TILES_VECTOR}};
            const sc_cell *cell = get_cell(atlas, r, &key, tile);
            if (!cell || cell->page == SC_CELL_BLANK) continue;
            sc_uv_rect uv = cell->uv;
            uv.u -= tile.x * uv.per_x;
            uv.v -= tile.y * uv.per_y;
            sc_batch_add_quad(atlas->batch, &t, tile, &uv, color, 0);
        }
}

static uint32_t rgba_of(const sc_drawn_node *node, sc_channel red, sc_channel alpha) {
    return (uint32_t)sc_drawn_level(node, red, 1) << 24 | (uint32_t)sc_drawn_level(node, red + 1, 1) << 16 |
           (uint32_t)sc_drawn_level(node, red + 2, 1) << 8 | sc_drawn_level(node, alpha, 1);
}

void sc_vector_paint(sc_draw_context *context, const sc_drawn_node *node, const sc_vector *vector) {
    vector_raster r = {.vector = vector, .gradient = sc_drawn_gradient(node), .fill = UINT32_MAX, .stroke = UINT32_MAX};
    /* A picture of one colour is rasterised in white and tinted, so that its colour can change for free. */
    sc_color tint = sc_drawn_color(node, vector->filled ? SC_RED : SC_STROKE_RED);
    if (vector->multicolored || (vector->filled && vector->stroked)) {
        r.fill = rgba_of(node, SC_RED, SC_ALPHA);
        r.stroke = rgba_of(node, SC_STROKE_RED, SC_STROKE_ALPHA);
        tint = sc_color_fade(SC_WHITE, (float)node->opacity);
    }
    r.drawing = SC_DIGEST(vector->digest, r.fill, r.stroke);
    if (r.gradient) {
        const sc_rect *box = &vector->gradient_box;
        r.drawing = SC_DIGEST(r.drawing ^ sc_gradient_digest(r.gradient), r.gradient->angle, box->x, box->y, box->width,
                              box->height);
    }
    const sc_vector_pose *pose = sc_vector_pose_track(context, node, vector, r.drawing);
    r.to_texels = pose->to_texels;
    r.owner = pose->changes ? sc_digest_word((uintptr_t)node->table, node->slot) : r.drawing;
    r.grows = pose->grows;
    const sc_affine *t = node->to_pixels;
    bool on_grid = !pose->moved_frame && r.to_texels.a == t->a && r.to_texels.b == t->b;
    draw_tiles(context->atlas, &r, t, on_grid, tint);
}

void sc_vector_paint_shadow(sc_draw_context *context, const sc_drawn_node *node, const sc_vector *vector) {
    const sc_shadow *shadow = &sc_drawn_style(node)->shadow;
    if (!shadow->color) return;
    sc_affine t = sc_affine_multiply(*node->to_pixels, (sc_affine){1, 0, 0, 1, shadow->x, shadow->y});
    double sigma = shadow->blur / 2, scale = sc_vector_step_scale(fmax(hypot(t.a, t.b), hypot(t.c, t.d)));
    if (sigma * scale > SC_MAX_BLUR_SIGMA) scale = SC_MAX_BLUR_SIGMA / sigma;
    vector_raster r = {.vector = vector, .fill = UINT32_MAX, .stroke = UINT32_MAX, .silhouette = true};
    r.to_texels = sc_vector_limit_raster((sc_affine){scale, 0, 0, -scale, 0, 0}, vector->bounds);
    r.sigma = sigma * r.to_texels.a;
    r.owner = r.drawing = ~vector->digest;
    draw_tiles(context->atlas, &r, &t, false, sc_color_from_rgba(shadow->color, node->opacity));
}
