/* An asset is a file that viewers fetch over HTTP. It is named by its content, so it can be cached for ever. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "shared/buffer.h"
#include "shared/error.h"

/* An id is the first 16 bytes of the file's SHA-256. The file is served at `assets/` and the id in lower-case hex. */
enum { SC_ASSET_ID_BYTES = 16, SC_ASSET_HEX_SIZE = 2 * SC_ASSET_ID_BYTES + 1 };
typedef struct {
    uint8_t bytes[SC_ASSET_ID_BYTES];
} sc_asset_id;

static inline bool sc_asset_id_equal(sc_asset_id a, sc_asset_id b) { return memcmp(&a, &b, sizeof a) == 0; }

sc_asset_id sc_asset_id_of(const void *bytes, size_t size);
void sc_asset_id_to_hex(sc_asset_id id, char hex[SC_ASSET_HEX_SIZE]);
bool sc_asset_id_from_hex(const char *hex, sc_asset_id *id);

/* A rendition is an image at another size. Each level halves the sides, rounding up, and a negative level doubles them.
 * Level 0 is the asset itself. Any other is served at the asset's URL, followed by `_` and the level. */
enum { SC_MAX_LEVEL = 9, SC_RENDITION_NAME_SIZE = SC_ASSET_HEX_SIZE + 3 };

static inline uint32_t sc_rendition_side(uint32_t side, int level) {
    return level < 0 ? side << -level : (side + (1u << level) - 1) >> level;
}

/* These two convert to and from the part of the URL that follows `assets/`. */
void sc_rendition_name(sc_asset_id id, int level, char name[SC_RENDITION_NAME_SIZE]);
bool sc_rendition_from_name(const char *name, sc_asset_id *id, int *level);

/* Writes the id as a JSON string of hex digits. */
void sc_json_put_asset(sc_buffer *out, sc_asset_id asset);
/* Fails if an image of this size is too large to be an asset. */
bool sc_image_check_size(uint32_t width, uint32_t height, sc_error *err);
