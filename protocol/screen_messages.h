/* The messages by which a screen is run from afar: what it has shown, captures of its picture, and its offline list. */
#pragma once

#include "protocol/media_file.h"

enum {
    SC_MAX_SHOWN_LABEL_BYTES = 64,
    SC_MAX_OFFLINE_ITEMS = 100,
    SC_MAX_OFFLINE_SECONDS = 86400,
};
#define SC_MIN_OFFLINE_SECONDS 0.1

/* A viewer sends this when it begins to draw a node that has a label in the role SHOWN. */
typedef struct {
    uint32_t stream;
    const char *label;
} sc_msg_shown;

/* A capture is a JPEG in base 64, cut into pieces. One that is empty says that the viewer cannot make it. */
typedef struct {
    uint64_t id; /* This is the id of the `capture` message that asked for it. */
    const char *piece;
    bool more;
} sc_msg_captured;

typedef struct {
    double seconds;
    uint32_t width, height;
    sc_media_file clip;
    sc_asset_id picture; /* An item that is no clip is this image's rendition at `level`. */
    int level;
    bool is_clip;
} sc_offline_item;

typedef struct {
    const sc_offline_item *items;
    size_t count;
    bool quiet;      /* The viewer shows no notice about its connection. */
    uint32_t rotate; /* These two are the screen's, since a viewer that starts without a server has had no view. */
    double volume;
} sc_msg_offline;
