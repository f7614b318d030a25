/* A QR code and its margin fill the node's box as one bitmap, because separate squares would show seams. */
#pragma once

#include "client/view/draw/node.h"

sc_kind_painter sc_qr_paint;
