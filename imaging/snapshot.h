/* A snapshot encodes what a viewer has drawn as a small JPEG. Any thread may call this. */
#pragma once

#include "shared/buffer.h"

typedef struct {
    const uint8_t *pixels; /* Each pixel is three bytes: red, green and blue. No gap lies between the rows. */
    int width, height;
    int rotate; /* The picture is turned clockwise by this many degrees, and the JPEG has it upright. */
    int max_side;
    size_t max_bytes;
} sc_snapshot_desc;

/* Returns the JPEG of the best quality that fits, or NULL. */
sc_buffer *sc_snapshot_encode(const sc_snapshot_desc *desc);
