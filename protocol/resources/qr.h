/* A QR code is drawn black on white, with a margin of SC_QR_MARGIN modules inside the node's box. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { SC_QR_MARGIN = 4, SC_MAX_QR_SIDE = 177 };

typedef struct {
    uint32_t side; /* The side is counted in modules, without the margin. */
    uint8_t *bits; /* There are side * side bits, by rows from the top, highest bit first. A 1 is dark. */
} sc_qr;

static inline size_t sc_qr_byte_count(const sc_qr *qr) { return ((size_t)qr->side * qr->side + 7) / 8; }

static inline bool sc_qr_is_dark(const sc_qr *qr, uint32_t column, uint32_t row) {
    uint32_t bit = row * qr->side + column;
    return qr->bits[bit / 8] & 0x80 >> bit % 8;
}
