/* The messages between the server and scenecast-decode, the helper program that reads pictures. Both are MessagePack.
 *
 *     request:  [operation, file, width, height, folder, path]
 *     reply:    [error]  or  ["", width, height, mirrored, loops, warning, svg, [link, ...], [frame, ...]]
 *     frame:    [encoding, width, height, duration in ms, file]
 *
 * A frame's file is empty if it is the request's file, unchanged. */
#pragma once

/* Cached replies are filed under this number. Raise it whenever a file would get a different reply. */
enum { SC_DECODE_VERSION = 1 };

typedef enum {
    SC_DECODE_READ,   /* Reads any picture. `folder` and `path` say where an SVG may find the files that it links to. */
    SC_DECODE_RESIZE, /* Scales a frame or an `svg` of an earlier reply to exactly `width` by `height`. */
} sc_decode_operation;

typedef enum { SC_ENCODING_PNG, SC_ENCODING_JPEG, SC_ENCODING_WEBP, SC_ENCODING_COUNT } sc_picture_encoding;

enum {
    SC_MAX_ANIMATION_FRAMES = 4096,
    SC_MAX_ANIMATION_PIXELS = 256 * 1024 * 1024, /* This limit is on all the frames together. */
    SC_MAX_SVG_LINKS = 256,
};
