/* scenecast-probe replies with this report. It is followed by the file's block checksums and then by the poster.
 * The two programs are built and installed together, so the struct travels as it is in memory. */
#pragma once

#include "protocol/media_file.h"

typedef struct {
    sc_error error;   /* If this is not empty, the file cannot be used and nothing else is set. */
    sc_error warning; /* If this is not empty, some viewers cannot play the file. */
    sc_media_file file;
    uint64_t size;
    uint32_t width, height; /* This is the size of the upright picture, in square pixels. */
    uint32_t poster_bytes;  /* The poster is a JPEG of the first frame, at that size. */
} sc_media_report;
