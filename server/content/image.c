#include "server/content/image.h"

/* A smaller image is always fetched whole, because a second request would cost more than it saves. */
enum { SMALLEST_SCALED_SIDE = 512, SMALLEST_RENDITION_SIDE = 64 };
/* An SVG is enlarged until it would pass one of these, which is enough to fill a 4K screen. */
enum { LARGEST_SVG_SIDE = 8192, LARGEST_SVG_PIXELS = 36 * 1024 * 1024 };

static bool svg_fits(const sc_image_frame *frame, int level) {
    uint64_t width = sc_rendition_side(frame->width, level), height = sc_rendition_side(frame->height, level);
    return SC_MAX(width, height) <= LARGEST_SVG_SIDE && width * height <= LARGEST_SVG_PIXELS;
}

sc_picture sc_image_picture(const sc_image_frame *frame) {
    sc_picture picture = {.asset = frame->id, .width = frame->width, .height = frame->height};
    picture.whole_width = frame->width;
    picture.whole_height = frame->height;
    uint32_t side = SC_MAX(frame->width, frame->height);
    while (side > SMALLEST_SCALED_SIDE && sc_rendition_side(side, picture.coarsest + 1) >= SMALLEST_RENDITION_SIDE)
        picture.coarsest++;
    while (sc_image_is_svg(frame->image) && picture.finest > -SC_MAX_LEVEL && svg_fits(frame, picture.finest - 1))
        picture.finest--;
    return picture;
}
