#include "client/view/draw/sprite.h"

#include <math.h>

#include "client/view/draw/outline.h"
#include "client/view/draw/tiles.h"

/* A frame is halved while it would be drawn at under this scale: bilinear filtering starts to skip texels at 0.5. */
#define SMALLEST_SCALE 0.55
/* A trimmed frame keeps a MARGIN of transparent texels, for filtering to fade into as it would without the trim. */
enum { MARGIN = 2, LONGEST_FRAME = 1 << 30 };

typedef struct {
    const sc_picture *picture;
    sc_fit fit;
    double width, height; /* These measure the sprite's box. */
    sc_color color;
} sprite_desc;

/* An axis describes one direction of a frame's cut-out. */
typedef struct {
    int halvings;
    int first, count; /* The cut-out has these texels, among those of the whole frame. */
    double size;      /* A texel has this size, in the box's units. */
    double origin;    /* The cut-out starts this far from the box's left or top. */
    double least_zoom, most_zoom;
    double from, to; /* This part of the cut-out is drawn, in texels. */
} axis;

typedef struct {
    const sc_image_source *images;
    const sc_picture *picture;
    axis x, y;
} cutout;

static bool make_texels(const void *source, int x, int y, sc_bitmap into) {
    const cutout *c = source;
    const sc_mipmaps *image = c->images->find(c->images->user, c->picture->asset);
    if (image) sc_mipmaps_cut(image, c->picture, c->x.halvings, c->y.halvings, c->x.first + x, c->y.first + y, into);
    return image;
}

/* `scale` is the box's units in a pixel of the frame, and `zoom_squared` comes from the transform's column. */
static inline void measure(axis *a, int64_t offset, int64_t length, int64_t whole, double box, double scale,
                           double zoom_squared) {
    double drawn_squared = scale * scale * zoom_squared, inset = (box - (double)whole * scale) / 2, per_pixel = 1;
    for (a->halvings = 0; drawn_squared < SMALLEST_SCALE * SMALLEST_SCALE && whole >> a->halvings > 1; a->halvings++)
        drawn_squared *= 4, per_pixel /= 2, scale *= 2;
    int64_t last = SC_MIN(((offset + length - 1) >> a->halvings) + MARGIN, (whole - 1) >> a->halvings);
    a->first = (int)SC_MAX((offset >> a->halvings) - MARGIN, 0);
    a->count = (int)(last + 1 - a->first);
    a->size = scale;
    double threshold = SMALLEST_SCALE * SMALLEST_SCALE / (scale * scale);
    a->least_zoom = whole >> a->halvings > 1 ? threshold : 0;
    a->most_zoom = a->halvings ? 4 * threshold : INFINITY;
    a->origin = inset + a->first * scale;
    a->from = 0;
    a->to = SC_MIN(a->count, (double)whole * per_pixel - a->first);
    if (inset > -1e-9) return;
    a->from = SC_MAX(a->from, -a->origin / scale); /* A frame that covers the box is cut to it. */
    a->to = SC_MIN(a->to, (box - a->origin) / scale);
}

static inline uint64_t pair(uint32_t high, uint32_t low) { return (uint64_t)high << 32 | low; }

static bool lay_out(cutout *c, const sprite_desc *sprite, sc_point zoom) {
    const sc_picture *p = c->picture;
    if (p->whole_width - 1 >= LONGEST_FRAME || p->whole_height - 1 >= LONGEST_FRAME) return false;
    double scale_x = sprite->width / p->whole_width, scale_y = sprite->height / p->whole_height;
    if (sprite->fit == SC_FIT_CONTAIN) scale_x = scale_y = SC_MIN(scale_x, scale_y);
    if (sprite->fit == SC_FIT_COVER) scale_x = scale_y = SC_MAX(scale_x, scale_y);
    if (!(scale_x > 0 && scale_y > 0)) return false;
    measure(&c->x, p->left, p->width, p->whole_width, sprite->width, scale_x, zoom.x);
    measure(&c->y, p->top, p->height, p->whole_height, sprite->height, scale_y, zoom.y);
    return c->x.from < c->x.to && c->y.from < c->y.to;
}

static sc_tiles tiles_of(const cutout *c) {
    const sc_picture *p = c->picture;
    /* Inside an image, positions and sizes fit in 16 bits. */
    uint64_t asset[2], region = pair(p->x << 16 ^ p->y, p->width << 16 ^ p->height);
    uint64_t form = pair(p->turns, (uint32_t)(c->x.halvings << 16 | c->y.halvings << 8 | SC_TILES_FRAME));
    memcpy(asset, p->asset.bytes, sizeof asset);
    sc_cell_key key = {
        {asset[0], asset[1], region, pair(p->left, p->top), pair(p->whole_width, p->whole_height), form}};
    return (sc_tiles){key, c->x.count, c->y.count, make_texels, c};
}

static inline sc_affine from_texels(const sc_affine *t, const sc_sprite_layout *layout) {
    sc_point corner = sc_affine_apply(*t, layout->origin), texel = layout->texel;
    return (sc_affine){t->a * texel.x, t->b * texel.x, t->c * texel.y, t->d * texel.y, corner.x, corner.y};
}

static inline uint64_t epoch_of(const sc_atlas *atlas) { return atlas->frame + atlas->made; }

/* Describes a picture in the pixels of the image that is decoded now, which may be any of its renditions. Returns false
 * if it has renditions and none is decoded. */
static bool resolve_rendition(const sc_sprites *sprites, sc_picture *picture) {
    if (!sc_picture_has_renditions(picture)) return true;
    const sc_mipmaps *image = sprites->images.find(sprites->images.user, picture->asset);
    if (!image) return false;
    picture->whole_width = picture->width = (uint32_t)image->levels[0].width;
    picture->whole_height = picture->height = (uint32_t)image->levels[0].height;
    picture->finest = picture->coarsest = 0;
    return true;
}

/* Leaves the layout without a cell if there is nothing to draw, or if it took several tiles and has been drawn. */
static __attribute__((noinline)) void lay_out_afresh(sc_sprites *sprites, const sc_affine *t, const sprite_desc *sprite,
                                                     sc_point zoom, sc_sprite_layout *layout) {
    sc_picture picture = *sprite->picture;
    cutout c = {.images = &sprites->images, .picture = &picture};
    layout->cell = NULL;
    if (!resolve_rendition(sprites, &picture) || !lay_out(&c, sprite, zoom)) return;
    *layout = (sc_sprite_layout){.picture = sprite->picture,
                                 .width = sprite->width,
                                 .height = sprite->height,
                                 .least_zoom = {c.x.least_zoom, c.y.least_zoom},
                                 .most_zoom = {c.x.most_zoom, c.y.most_zoom},
                                 .origin = {c.x.origin, sprite->height - c.y.origin},
                                 .texel = {c.x.size, -c.y.size},
                                 .part = {c.x.from, c.y.from, c.x.to - c.x.from, c.y.to - c.y.from}};
    sc_tiles tiles = tiles_of(&c);
    if (sc_tiles_is_one(sprites->atlas, &tiles)) {
        layout->cell = sc_tiles_get_one(sprites->atlas, &tiles, layout->part, &layout->smooth);
        layout->epoch = epoch_of(sprites->atlas);
    } else {
        sc_affine to_pixels = from_texels(t, layout);
        sc_tiles_draw(sprites->atlas, &tiles, &to_pixels, layout->part, sprite->color);
    }
}

static inline void draw_with_layout(sc_sprites *sprites, const sc_affine *t, const sprite_desc *sprite,
                                    sc_sprite_layout *l) {
    sc_point zoom = {t->a * t->a + t->b * t->b, t->c * t->c + t->d * t->d};
    bool known = l->cell && l->picture == sprite->picture && l->epoch == epoch_of(sprites->atlas) &&
                 l->width == sprite->width && l->height == sprite->height && zoom.x >= l->least_zoom.x &&
                 zoom.x < l->most_zoom.x && zoom.y >= l->least_zoom.y && zoom.y < l->most_zoom.y;
    if (!known) lay_out_afresh(sprites, t, sprite, zoom, l);
    if (!l->cell) return;
    sc_affine to_pixels = from_texels(t, l);
    sc_batch_add_quad(sprites->atlas->batch, &to_pixels, l->part, &l->cell->uv, sprite->color, l->smooth);
}

static inline void draw_sprite(sc_sprites *sprites, const sc_affine *t, const sprite_desc *sprite) {
    size_t index = (uintptr_t)sprite->picture / sizeof(sc_picture) % SC_COUNT(sprites->recent);
    draw_with_layout(sprites, t, sprite, &sprites->recent[index]);
}

/* A slice is one of the three parts of an axis: its pixels in the frame, and its place from the box's left or top. */
typedef struct {
    int32_t first, count;
    double start, size;
} slice;

/* `per` is the decoded pixels in one of the picture's own, and `shrink` is the box's units in one of those. */
static void slice_axis(double low, double high, int32_t pixels, double per, double box, double shrink, slice parts[3]) {
    int32_t before = (int32_t)sc_clamp(round(low * per), 0, pixels),
            after = (int32_t)sc_clamp(round(high * per), 0, pixels);
    /* Where the sides meet or overlap, the pixel between them is what stretches. */
    int32_t middle = SC_MIN(before, pixels - 1);
    parts[0] = (slice){0, SC_MAX(before, 1), 0, low * shrink};
    parts[1] = (slice){middle, SC_MAX(pixels - after - middle, 1), low * shrink, box - (low + high) * shrink};
    parts[2] = (slice){pixels - SC_MAX(after, 1), SC_MAX(after, 1), box - high * shrink, high * shrink};
}

/* Draws each of nine slices as a picture of its own. The corners keep their size unless the box is too small. */
static void draw_slices(sc_sprites *sprites, const sc_affine *t, const sprite_desc *sprite, const double insets[4]) {
    sc_picture whole = *sprite->picture;
    if (!resolve_rendition(sprites, &whole) || whole.whole_width - 1 >= LONGEST_FRAME ||
        whole.whole_height - 1 >= LONGEST_FRAME)
        return;
    double left = insets[0], top = insets[1], right = insets[2], bottom = insets[3];
    double shrink =
        fmin(sprite->width / fmax(left + right, sprite->width), sprite->height / fmax(top + bottom, sprite->height));
    slice columns[3], rows[3];
    slice_axis(left, right, (int32_t)whole.whole_width, (double)whole.whole_width / sprite->picture->whole_width,
               sprite->width, shrink, columns);
    slice_axis(top, bottom, (int32_t)whole.whole_height, (double)whole.whole_height / sprite->picture->whole_height,
               sprite->height, shrink, rows);
    for (const slice *y = rows; y < rows + 3; y++)
        for (const slice *x = columns; x < columns + 3; x++) {
            if (!(x->size > 1e-9 && y->size > 1e-9)) continue;
            sc_picture part = whole;
            part.left = (int32_t)((int64_t)part.left - x->first), part.whole_width = (uint32_t)x->count;
            part.top = (int32_t)((int64_t)part.top - y->first), part.whole_height = (uint32_t)y->count;
            sc_affine placed =
                sc_affine_multiply(*t, (sc_affine){1, 0, 0, 1, x->start, sprite->height - y->start - y->size});
            draw_with_layout(sprites, &placed, &(sprite_desc){&part, SC_FIT_STRETCH, x->size, y->size, sprite->color},
                             &(sc_sprite_layout){0});
        }
}

/* Draws a sprite that may have round corners, slices or the nearest filter. */
static __attribute__((noinline)) void draw_elaborate(sc_sprites *sprites, const sc_drawn_node *node,
                                                     const sprite_desc *sprite) {
    sc_draw_batch *batch = sprites->atlas->batch;
    const sc_picture *picture = sprite->picture;
    double insets[4], radius = sc_drawn_value(node, SC_CORNER_RADIUS);
    for (int i = 0; i < 4; i++) insets[i] = fmax(sc_drawn_value(node, SC_SLICE_LEFT + i), 0);
    bool sliced = insets[0] + insets[1] + insets[2] + insets[3] > 0;
    sc_rect shown = {0, 0, sprite->width, sprite->height};
    if (sc_rect_is_empty(shown)) return;
    if (sprite->fit == SC_FIT_CONTAIN && !sliced)
        shown = sc_rect_fit(picture->whole_width, picture->whole_height, shown.width, shown.height);
    sc_affine t = *node->to_pixels;
    /* A picture that is drawn smaller than it is would shimmer if pixels were dropped, so it is filtered even so. */
    double magnified = fmax(hypot(t.a, t.b) * shown.width / picture->whole_width,
                            hypot(t.c, t.d) * shown.height / picture->whole_height);
    bool nearest = sc_drawn_style(node)->filter == SC_FILTER_NEAREST && magnified > 1 - 1e-6;
    if (nearest && t.a * t.b == 0) {
        /* An upright picture starts on a whole pixel, so that its own pixels all come out the same size. */
        sc_point corner = sc_affine_apply(t, (sc_point){shown.x, shown.y});
        t.tx += floor(corner.x + 0.501) - corner.x;
        t.ty += floor(corner.y + 0.501) - corner.y;
    }
    sc_cutout rounded = sc_cutout_rounded(&t, shown, radius);
    batch->cutout = sliced || radius > 0 ? &rounded : NULL;
    batch->nearest = nearest;
    if (sliced)
        draw_slices(sprites, &t, sprite, insets);
    else
        draw_sprite(sprites, &t, sprite);
    batch->cutout = NULL;
    batch->nearest = false;
}

void sc_sprite_draw_picture(sc_draw_context *context, const sc_affine *to_pixels, const sc_picture *picture,
                            sc_rect box, sc_color color) {
    sc_affine t = sc_affine_multiply(*to_pixels, (sc_affine){1, 0, 0, 1, box.x, box.y});
    draw_sprite(context->sprites, &t, &(sprite_desc){picture, SC_FIT_STRETCH, box.width, box.height, color});
}

__attribute__((flatten)) void sc_sprite_paint(sc_draw_context *context, const sc_drawn_node *node) {
    const sc_resource *content = sc_drawn_content(node, SC_RESOURCE_FRAME_LIST);
    if (!content) return;
    const sc_frame_list *list = &content->frame_list;
    uint32_t frame = node->table->slots[node->slot].frame;
    sprite_desc sprite = {&list->pictures[frame < list->count ? frame : frame % list->count], list->fit, node->width,
                          node->height, sc_drawn_color(node, SC_RED)};
    double *const *columns = node->table->values;
    bool may_be_sliced =
        columns[SC_SLICE_LEFT] || columns[SC_SLICE_TOP] || columns[SC_SLICE_RIGHT] || columns[SC_SLICE_BOTTOM];
    if (may_be_sliced || sc_drawn_value(node, SC_CORNER_RADIUS) > 0 ||
        sc_drawn_style(node)->filter == SC_FILTER_NEAREST)
        draw_elaborate(context->sprites, node, &sprite);
    else
        draw_sprite(context->sprites, node->to_pixels, &sprite);
}
