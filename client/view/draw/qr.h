#pragma once

#include "client/view/draw/atlas.h"
#include "protocol/resource.h"

/* Fills the box with the code and its margin. It is one bitmap, because separate squares would show seams. */
void sc_qr_draw(sc_atlas *atlas, const sc_affine *to_pixels, sc_resource *code, double width, double height,
                sc_color color);
