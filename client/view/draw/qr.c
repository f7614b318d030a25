#include "client/view/draw/qr.h"

#include <math.h>

#include "client/view/draw/tiles.h"

enum { MAX_MODULE_TEXELS = 1024 };

typedef struct {
    const sc_qr *qr;
    int across, down; /* A module is this many texels on each axis. */
} enlarged;

static bool is_dark(const sc_qr *qr, int x, int y) {
    uint32_t column = (uint32_t)(x - SC_QR_MARGIN), row = (uint32_t)(y - SC_QR_MARGIN);
    return column < qr->side && row < qr->side && sc_qr_is_dark(qr, column, row);
}

static bool make_texels(const void *source, int x, int y, sc_bitmap into) {
    const enlarged *e = source;
    uint32_t *out = into.pixels;
    for (int row = y; row < y + into.height; row++)
        for (int column = x; column < x + into.width; column++)
            *out++ = is_dark(e->qr, column / e->across, row / e->down) ? 0xff000000 : 0xffffffff;
    return true;
}

/* Returns at least one texel for each pixel. The steps grow, so that a zooming code is not made anew on every frame. */
static int texels_for(double pixels) {
    int texels = 1;
    while (texels < pixels - 1e-6 && texels < MAX_MODULE_TEXELS) texels += 1 + texels / 16;
    return texels;
}

static uint64_t digest_of(sc_resource *code) {
    if (!code->attachment) {
        uint64_t digest = sc_tiles_digest(code->qr.bits, sc_qr_byte_count(&code->qr));
        code->attachment = sc_copy(&digest, sizeof digest);
        code->release_attachment = sc_free_attachment;
    }
    return *(const uint64_t *)code->attachment;
}

void sc_qr_paint(sc_draw_context *context, const sc_drawn_node *node) {
    sc_resource *code = sc_drawn_content(node, SC_RESOURCE_QR);
    const sc_affine *t = node->to_pixels;
    double width = node->width, height = node->height;
    if (!code || !(width > 0 && height > 0)) return;
    int modules = (int)code->qr.side + 2 * SC_QR_MARGIN;
    enlarged e = {&code->qr, texels_for(hypot(t->a, t->b) * width / modules),
                  texels_for(hypot(t->c, t->d) * height / modules)};
    sc_tiles tiles = {{{digest_of(code), code->qr.side, e.across, e.down, 0, SC_TILES_QR}},
                      modules * e.across,
                      modules * e.down,
                      make_texels,
                      &e};
    sc_affine from_texels =
        sc_affine_multiply(*t, (sc_affine){width / tiles.width, 0, 0, -height / tiles.height, 0, height});
    sc_color white = sc_color_fade(SC_WHITE, (float)node->opacity);
    sc_tiles_draw(context->atlas, &tiles, &from_texels, (sc_rect){0, 0, tiles.width, tiles.height}, white);
}
