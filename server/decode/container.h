/* Copies the parts of a PNG, JPEG or WebP file that hold its pixels, and nothing else. libvips can drop metadata only
 * by encoding the picture again, which costs a JPEG some quality and takes ten times as long. */
#pragma once

#include "imaging/imaging.h"
#include "shared/buffer.h"

typedef struct {
    sc_buffer *bare; /* The caller releases this copy, even after a failure. */
    bool portable;   /* Every viewer's own decoder draws the copy alike. */
    bool animated;   /* The file is an APNG. */
} sc_stripped_file;

/* Fails for a file that is cut short, has a wrong checksum or is past a limit. Other formats get an empty copy. */
bool sc_container_strip(sc_picture_file file, sc_stripped_file *stripped, sc_error *err);

enum { SC_PNG_SIGNATURE_BYTES = 8 };

typedef struct {
    sc_bytes whole, data;
} sc_png_chunk;

/* Takes the first chunk off `rest`. Returns false after IEND, or if no whole chunk is left. */
bool sc_png_next_chunk(sc_bytes *rest, sc_png_chunk *chunk);
static inline bool sc_png_chunk_is(sc_png_chunk chunk, const char *name) { return sc_bytes_have(chunk.whole, 4, name); }
void sc_png_append_chunk(sc_buffer *out, const char *name, sc_bytes data);
