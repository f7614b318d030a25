/* The limits that more than one module must agree on. docs/limits.md lists every limit and what happens past it. */
#pragma once

enum {
    SC_MAX_HZ = 240,
    SC_DEFAULT_MAX_CLIENTS = 10000,
    SC_MAX_NODES = 2000000,  /* in one scene, and so in one stream */
    SC_MAX_STAGES = 262144,  /* overlays included */
    SC_MAX_DEPTH = 4096,     /* of the tree; a stage's children are at depth 1 */
    SC_MAX_NAME_BYTES = 255, /* of a node, stage, screen or tag */
    SC_MAX_TEXT_BYTES = 65536,
    SC_MAX_FRAMES = 65536, /* of one sprite */
    SC_MAX_IMAGE_SIDE = 32768,
    SC_MAX_IMAGE_PIXELS = 64 * 1024 * 1024,
    SC_MAX_ASSET_BYTES = 128 * 1024 * 1024,
    SC_MAX_FINGERS = 128,   /* down at once, for each client */
    SC_MAX_REWIND_MS = 500, /* how far back a hit test looks */
    SC_MAX_CLIENT_MESSAGE_BYTES = 16 * 1024,
    SC_MAX_SERVER_MESSAGE_BYTES = 256 * 1024 * 1024,
};
