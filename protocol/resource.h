/* What sprites, labels and QR codes show. A resource is constant once built, counted, and shared between nodes; a
 * stream carries each one once. Everything that it points to is from malloc and is freed with it. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "shared/buffer.h"
#include "shared/error.h"

/* The first 16 bytes of a file's SHA-256. The file is served at `assets/` followed by these in lower-case hex. */
enum { SC_ASSET_ID_BYTES = 16, SC_ASSET_HEX_SIZE = 2 * SC_ASSET_ID_BYTES + 1 };
typedef struct {
    uint8_t bytes[SC_ASSET_ID_BYTES];
} sc_asset_id;

sc_asset_id sc_asset_id_of(const void *bytes, size_t size);
void sc_asset_id_to_hex(sc_asset_id id, char hex[SC_ASSET_HEX_SIZE]);
bool sc_asset_id_from_hex(const char *hex, sc_asset_id *id);
/* Writes the id as a JSON string of hex digits. */
void sc_json_put_asset(sc_buffer *out, sc_asset_id asset);
/* Whether an image of that many pixels may be an asset. */
bool sc_image_check_size(uint32_t width, uint32_t height, sc_error *err);

/* One frame of a sprite, in the pixels of an image as it is stored (EXIF is not applied), y down. */
typedef struct {
    sc_asset_id asset;
    uint32_t x, y;          /* the top left of its region in the image */
    uint32_t width, height; /* of the trimmed frame when upright; the region's are swapped if `turns` is odd */
    uint8_t turns;          /* quarter turns clockwise that the packer gave it, 0 to 3 */
    int32_t left, top;      /* where the trimmed frame sits in the whole one */
    uint32_t whole_width, whole_height;
} sc_picture;

typedef enum { SC_FIT_STRETCH, SC_FIT_CONTAIN, SC_FIT_COVER } sc_fit;

/* A sprite shows pictures[frame % count]. */
typedef struct {
    sc_picture *pictures;
    uint32_t count; /* at least 1 */
    sc_fit fit;
} sc_frame_list;

/* An outline, filled by the non-zero rule: verbs, each followed by the x, y of its 1, 1, 2, 3 or 0 points.
 * Coordinates are in 1/SC_GLYPH_EM of the font size from the glyph's origin, y up. */
enum { SC_GLYPH_EM = 2048 };
typedef enum { SC_PATH_MOVE, SC_PATH_LINE, SC_PATH_QUAD, SC_PATH_CUBIC, SC_PATH_CLOSE } sc_path_verb;
typedef struct {
    int16_t *path;
    uint32_t length;
} sc_glyph;

typedef struct sc_resource sc_resource;

enum { SC_TEXT_UNITS = 64 }; /* in one unit of the label's own space */
typedef struct {
    sc_resource *glyph; /* holds a reference */
    int32_t x, y;       /* its origin, in SC_TEXT_UNITS from the lower left of the label's box, y up */
} sc_placed_glyph;

typedef struct {
    char *text;
    double size; /* of the em, in the label's own space, after any shrinking */
    sc_placed_glyph *glyphs;
    uint32_t count;
} sc_text;

/* Drawn black on white, with a margin of SC_QR_MARGIN modules inside the node's box. */
enum { SC_QR_MARGIN = 4 };
typedef struct {
    uint32_t side; /* in modules, without the margin */
    uint8_t *bits; /* side * side of them, by rows from the top, highest bit first; 1 is dark */
} sc_qr;

typedef enum { SC_RESOURCE_FRAME_LIST, SC_RESOURCE_GLYPH, SC_RESOURCE_TEXT, SC_RESOURCE_QR } sc_resource_type;

struct sc_resource {
    uint32_t references;
    sc_resource_type type;
    union {
        sc_frame_list frame_list;
        sc_glyph glyph;
        sc_text text;
        sc_qr qr;
    };
    double width, height; /* the box that a label or QR code asks for; known to the server only */
    /* For whoever made or draws it: the server keeps the settings behind it here, a viewer its atlas entry. */
    void *attachment;
    void (*release_attachment)(sc_resource *resource);
};

/* Zeroed, with one reference. */
sc_resource *sc_resource_create(sc_resource_type type);
/* Both accept NULL. */
sc_resource *sc_resource_retain(sc_resource *resource);
void sc_resource_release(sc_resource *resource);
