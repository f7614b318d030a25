#include "client/view/draw/video.h"

#include <math.h>

#include "client/view/draw/outline.h"
#include "client/view/draw/sprite.h"

/* Neighbouring tiles share this many pixels, so that filtering leaves no seam. It is even, as chroma planes need. */
enum { OVERLAP = 4 };

typedef struct sc_video_tile {
    void *texture;
    int x, y, width, height; /* The texture holds these pixels of the picture. */
} video_tile;

void sc_video_texture_finish(sc_video_texture *texture, sc_device *device) {
    for (size_t i = 0; i < texture->tiles.count; i++) device->destroy_texture(device, texture->tiles.items[i].texture);
    free(texture->tiles.items);
    *texture = (sc_video_texture){0};
}

static void create_tiles(sc_video_texture *texture, sc_device *device, const sc_video_picture *picture) {
    int side = device->max_texture & ~1, step = side - 2 * OVERLAP;
    for (int y = 0; y == 0 || y + 2 * OVERLAP < picture->height; y += step)
        for (int x = 0; x == 0 || x + 2 * OVERLAP < picture->width; x += step) {
            video_tile tile = {NULL, x, y, SC_MIN(side, picture->width - x), SC_MIN(side, picture->height - y)};
            sc_video_picture shape = {picture->layout, picture->matrix, .width = tile.width, .height = tile.height};
            tile.texture = picture->layout == SC_PIXELS_RGB ? device->create_texture(device, tile.width, tile.height)
                                                            : device->create_yuv_texture(device, &shape);
            if (tile.texture) SC_PUSH(texture->tiles, tile);
        }
    texture->shape = *picture;
}

static void write_tile(sc_device *device, const video_tile *tile, sc_video_picture picture) {
    if (picture.layout != SC_PIXELS_RGB) {
        picture.planes[0] += (ptrdiff_t)tile->y * picture.pitches[0] + tile->x;
        for (int i = 1; i < (picture.layout == SC_PIXELS_I420 ? 3 : 2); i++)
            picture.planes[i] += (ptrdiff_t)tile->y / 2 * picture.pitches[i] +
                                 (picture.layout == SC_PIXELS_I420 ? tile->x / 2 : tile->x);
        device->write_yuv_texture(device, tile->texture, &picture);
        return;
    }
    /* A bitmap has no gaps between its rows, so a tile that is narrower than the picture goes row by row. */
    int rows = tile->width == picture.width ? tile->height : 1;
    uint32_t *first = (uint32_t *)picture.planes[0] + (size_t)tile->y * picture.width + tile->x;
    for (int y = 0; y < tile->height; y += rows)
        device->write_texture(device, tile->texture, 0, y,
                              (sc_bitmap){first + (size_t)y * picture.width, tile->width, rows});
}

void sc_video_texture_write(sc_video_texture *texture, sc_device *device, const sc_video_picture *picture, int turns) {
    const sc_video_picture *shape = &texture->shape;
    if (shape->width != picture->width || shape->height != picture->height || shape->layout != picture->layout ||
        shape->matrix != picture->matrix) {
        sc_video_texture_finish(texture, device);
        create_tiles(texture, device, picture);
    }
    texture->turns = turns;
    for (size_t i = 0; i < texture->tiles.count; i++) write_tile(device, &texture->tiles.items[i], *picture);
}

/* Draws what a tile has of `part`, which is in the picture's pixels. */
static void draw_tile(sc_draw_batch *batch, const sc_video_picture *shape, const video_tile *tile, const sc_affine *t,
                      sc_bounds part, sc_color color) {
    int right = tile->x + tile->width, bottom = tile->y + tile->height;
    sc_bounds own = {fmax(part.left, tile->x ? tile->x + OVERLAP : 0), fmax(part.top, tile->y ? tile->y + OVERLAP : 0),
                     fmin(part.right, right < shape->width ? right - OVERLAP : right),
                     fmin(part.bottom, bottom < shape->height ? bottom - OVERLAP : bottom)};
    if (own.left >= own.right || own.top >= own.bottom) return;
    unsigned outer = (own.left == part.left ? SC_LOW_X : 0) | (own.right == part.right ? SC_HIGH_X : 0) |
                     (own.top == part.top ? SC_LOW_Y : 0) | (own.bottom == part.bottom ? SC_HIGH_Y : 0);
    sc_uv_rect uv = {tile->texture, -(double)tile->x / tile->width, -(double)tile->y / tile->height, 1.0 / tile->width,
                     1.0 / tile->height};
    sc_batch_flush(batch);
    sc_batch_add_quad(batch, t, (sc_rect){own.left, own.top, own.right - own.left, own.bottom - own.top}, &uv, color,
                      outer);
    /* The texture has no apron for the fading sides to read, and SDL refuses coordinates outside it. */
    for (size_t i = 0; i < batch->vertices.count; i++) {
        sc_vertex *vertex = &batch->vertices.items[i];
        vertex->u = (float)sc_clamp(vertex->u, 0, 1);
        vertex->v = (float)sc_clamp(vertex->v, 0, 1);
    }
    sc_batch_flush(batch); /* A later video may close the player that owns the texture. */
}

/* The poster has the shape in which the video is meant to be seen, even if the file's pixels are not square. */
static void draw_frame(sc_draw_batch *batch, const sc_drawn_node *node, const sc_video_texture *texture,
                       const sc_frame_list *poster) {
    static const double turned[4][4] = {{1, 0, 0, 1}, {0, 1, -1, 0}, {-1, 0, 0, -1}, {0, -1, 1, 0}};
    const sc_picture *upright = poster->pictures;
    double scale_x = node->width / upright->whole_width, scale_y = node->height / upright->whole_height;
    if (poster->fit == SC_FIT_CONTAIN) scale_x = scale_y = fmin(scale_x, scale_y);
    if (poster->fit == SC_FIT_COVER) scale_x = scale_y = fmax(scale_x, scale_y);
    double width = upright->whole_width * scale_x, height = upright->whole_height * scale_y;
    if (!(width > 0 && height > 0)) return;
    sc_rect shown = {0, 0, fmin(width, node->width), fmin(height, node->height)};
    shown.x = (node->width - shown.width) / 2, shown.y = (node->height - shown.height) / 2;

    /* The picture's pixels go to a unit square around the origin, which is turned upright and then fills its place. */
    const double *turn = turned[texture->turns & 3];
    double columns = texture->shape.width, rows = texture->shape.height;
    sc_affine t =
        sc_affine_multiply(*node->to_pixels, (sc_affine){width, 0, 0, -height, node->width / 2, node->height / 2});
    t = sc_affine_multiply(t, (sc_affine){turn[0], turn[1], turn[2], turn[3], 0, 0});
    t = sc_affine_multiply(t, (sc_affine){1 / columns, 0, 0, 1 / rows, -0.5, -0.5});
    double across = shown.width / width, down = shown.height / height;
    double cut_x = columns * (1 - (texture->turns & 1 ? down : across)) / 2;
    double cut_y = rows * (1 - (texture->turns & 1 ? across : down)) / 2;

    double radius = sc_drawn_value(node, SC_CORNER_RADIUS);
    sc_cutout rounded = sc_cutout_rounded(node->to_pixels, shown, radius);
    batch->cutout = radius > 0 ? &rounded : NULL;
    for (size_t i = 0; i < texture->tiles.count; i++)
        draw_tile(batch, &texture->shape, &texture->tiles.items[i], &t,
                  (sc_bounds){cut_x, cut_y, columns - cut_x, rows - cut_y}, sc_drawn_color(node, SC_RED));
    batch->cutout = NULL;
}

void sc_video_paint(sc_draw_context *context, const sc_drawn_node *node) {
    const sc_image_source *images = &context->sprites->images;
    const sc_resource *poster = sc_drawn_content(node, SC_RESOURCE_FRAME_LIST);
    const sc_resource *media = sc_node_table_resource(node->table, node->slot, SC_ROLE_MEDIA);
    sc_draw_batch *batch = context->atlas->batch;
    bool plays =
        poster && media && media->type == SC_RESOURCE_MEDIA && images->video_frame &&
        sc_clip_shows(batch->clip, sc_bounds_around(node->to_pixels, (sc_rect){0, 0, node->width, node->height}));
    const sc_video_texture *texture = plays ? images->video_frame(images->user, &media->media) : NULL;
    if (texture && texture->tiles.count)
        draw_frame(batch, node, texture, &poster->frame_list);
    else
        sc_sprite_paint(context, node);
}
