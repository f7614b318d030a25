/* This table says how each kind of node is drawn. */
#include "client/view/draw/label.h"
#include "client/view/draw/path.h"
#include "client/view/draw/qr.h"
#include "client/view/draw/shape.h"
#include "client/view/draw/sprite.h"
#include "client/view/draw/video.h"

// clang-format off
const sc_kind_drawing sc_kind_drawings[SC_KIND_COUNT] = {
    [SC_KIND_RECT] = {.paint = sc_rect_paint},
    [SC_KIND_CIRCLE] = {.paint = sc_circle_paint},
    [SC_KIND_SPRITE] = {.paint = sc_sprite_paint},
    [SC_KIND_LABEL] = {.paint = sc_label_paint, .ink = sc_label_ink},
    [SC_KIND_VIDEO] = {.paint = sc_video_paint},
    [SC_KIND_QR] = {.paint = sc_qr_paint},
    [SC_KIND_PATH] = {.paint = sc_path_paint, .ink = sc_path_ink},
};
// clang-format on
