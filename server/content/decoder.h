/* Has scenecast-decode read and resize pictures, under limits of time and memory. Every call blocks, and any thread may
 * make one. Errors say what is wrong with "it", and the caller names the file. */
#pragma once

#include <stdatomic.h>

#include "server/decode/messages.h"
#include "shared/buffer.h"
#include "shared/error.h"
#include "shared/memory.h"

typedef struct {
    sc_bytes file;
    /* An upload or a download gets a process that is used for nothing else, and as an SVG it reads no other file. */
    bool untrusted;
    const char *folder, *path;    /* An SVG that lies at `path` may link to files under `folder`. Both may be NULL. */
    const atomic_bool *cancelled; /* Setting this optional flag ends the call early. */
} sc_decode_desc;

/* A frame is an upright, 8-bit sRGB PNG, JPEG or WebP file with no metadata. */
typedef struct {
    sc_bytes file;
    const char *media_type; /* The type is a string literal. */
    uint32_t width, height, duration_ms;
} sc_decoded_frame;

/* The bytes in a decoded picture point into its reply, or into the file that was decoded. */
typedef struct {
    sc_buffer *reply;
    size_t source_size;
    double width, height; /* This is the picture's own size, which for an SVG need not be that of its frame. */
    bool mirrored;        /* The file's orientation included a flip. */
    uint32_t loops;       /* An animation plays this many times, or for ever if it is 0. */
    sc_bytes warning;
    sc_bytes svg;                      /* An SVG is given back with its links embedded. It is empty for the others. */
    SC_ARRAY(sc_bytes) links;          /* These are the paths of the files that an SVG links to. */
    SC_ARRAY(sc_decoded_frame) frames; /* There is at least one. */
} sc_decoded;

/* After a failure of any of these three, there is nothing to finish. */

/* Checks and converts a picture of any format that the manual lists. */
bool sc_decode_picture(const sc_decode_desc *desc, sc_decoded *decoded, sc_error *err);
/* Scales a frame's file, or the `svg` of a decoded picture, to exactly that size. */
bool sc_decode_resized(const sc_decode_desc *desc, uint32_t width, uint32_t height, sc_decoded *decoded, sc_error *err);
/* Reads the reply that an earlier call gave for the same file, and takes over the reference to it. */
bool sc_decoded_from_reply(sc_buffer *reply, sc_bytes file, sc_decoded *decoded, sc_error *err);
void sc_decoded_finish(sc_decoded *decoded);

/* Processes are kept for the next call. This stops those that have been idle for at least that long. */
void sc_decode_stop_idle(int64_t idle_us);
