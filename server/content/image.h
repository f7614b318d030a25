/* An image is one picture file in the form that viewers fetch. The image store makes and frees images. */
#pragma once

#include <stdatomic.h>

#include "protocol/resource.h"
#include "shared/memory.h"
#include "shared/spool.h"

typedef struct sc_image sc_image;

/* A rendition is a frame's file at one level: level 0 is the asset itself, and each further level halves its sides. */
typedef struct sc_rendition {
    int level;
    const char *media_type; /* The type is a string literal, or NULL while the rendition has not been made. */
    sc_spooled file;
    bool failed; /* It could not be made, and is not tried again. */
    struct sc_rendition *next;
} sc_rendition;

/* Each frame is an asset. */
typedef struct {
    sc_image *image;
    sc_asset_id id;
    uint32_t width, height, duration_ms;
    sc_rendition full; /* The other renditions are chained to this one. Only the tick's thread may follow the chain. */
} sc_image_frame;

/* Apart from its renditions an image is constant, so any thread that holds a reference may read it. */
struct sc_image {
    atomic_uint references;
    sc_asset_id source;   /* This is the hash of what the image was made from. */
    double width, height; /* This is the picture's own size, which for an SVG need not be that of its frame. */
    bool mirrored;        /* The file's orientation included a flip, which has been applied. */
    bool untrusted;
    uint32_t loops; /* An animation plays this many times, or for ever if it is 0. */
    sc_spooled svg; /* An SVG keeps its text here, to be drawn at other sizes. */
    uint32_t frame_count;
    sc_image_frame frames[];
};

static inline sc_image *sc_image_retain(sc_image *image) {
    image->references++;
    return image;
}

/* The store holds a reference of its own, and frees the image's files before it lets go of that. */
static inline void sc_image_release(sc_image *image) {
    if (image && --image->references == 0) free(image);
}

static inline bool sc_image_is_svg(const sc_image *image) { return image->svg.size; }

/* These two let an asset id be the key of a GHashTable. */
static inline unsigned sc_asset_key_hash(const void *id) { return sc_read_big_endian(id, 4); }
static inline int sc_asset_key_equal(const void *a, const void *b) { return !memcmp(a, b, sizeof(sc_asset_id)); }

/* Returns the picture that covers all of a frame, with the levels at which viewers may fetch it. */
sc_picture sc_image_picture(const sc_image_frame *frame);
