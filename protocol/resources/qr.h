/* A QR code is drawn black on white, with a margin of SC_QR_MARGIN modules inside the node's box. */
#pragma once

#include <stdint.h>

enum { SC_QR_MARGIN = 4, SC_MAX_QR_SIDE = 177 };

typedef struct {
    uint32_t side; /* The side is counted in modules, without the margin. */
    uint8_t *bits; /* There are side * side bits, by rows from the top, highest bit first. A 1 is dark. */
} sc_qr;
