/* What the decoder makes of one picture file, while it is being put together. */
#pragma once

#include "imaging/imaging.h"
#include "server/decode/messages.h"
#include "shared/buffer.h"
#include "shared/memory.h"

typedef struct {
    double width, height; /* This is the picture's own size, which for an SVG need not be that of its frame. */
    bool mirrored;        /* The file's orientation included a flip. */
    int loops;            /* An animation plays this many times, or for ever if it is 0. */
    sc_error warning;
    sc_buffer *svg;         /* An SVG is kept, with its links embedded, to be drawn again at other sizes. */
    SC_ARRAY(char *) links; /* These are the paths of the files that an SVG links to. */
    sc_buffer *frames;      /* The frames are already written as MessagePack. */
    size_t frame_count;
} sc_decode_result;

void sc_decode_result_init(sc_decode_result *result);
void sc_decode_result_finish(sc_decode_result *result);
/* Writes the reply of messages.h. */
void sc_decode_result_write(const sc_decode_result *result, sc_buffer *reply);

/* Adds a frame that is already a file. The first frame gives the picture its size, unless it has one. */
bool sc_decode_result_add_file(sc_decode_result *result, sc_picture_encoding encoding, int width, int height,
                               int duration_ms, sc_bytes file, sc_error *err);

/* Encodes an 8-bit image without metadata, and adds it as a frame. It becomes a JPEG of that quality, or a PNG if the
 * quality is SC_LOSSLESS or the image has alpha. `source` is the file that the image is being decoded from. */
enum { SC_LOSSLESS = 0 };
bool sc_decode_result_add_image(sc_decode_result *result, VipsImage *image, int quality, int duration_ms,
                                sc_picture_file source, sc_error *err);

/* Checks an animation against the limits, before any of it is decoded. */
bool sc_decode_check_animation(int width, int height, uint32_t frames, sc_error *err);
