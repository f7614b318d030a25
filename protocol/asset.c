#include "protocol/asset.h"

#include <assert.h>
#include <openssl/sha.h>
#include <stdlib.h>
#include <string.h>

#include "shared/json.h"
#include "shared/limits.h"
#include "shared/memory.h"

static const char hex_digits[] = "0123456789abcdef";

sc_asset_id sc_asset_id_of(const void *bytes, size_t size) {
    uint8_t digest[SHA256_DIGEST_LENGTH];
    sc_asset_id id;
    memcpy(id.bytes, SHA256(bytes, size, digest), sizeof id.bytes);
    return id;
}

void sc_asset_id_to_hex(sc_asset_id id, char hex[SC_ASSET_HEX_SIZE]) {
    for (size_t i = 0; i < SC_ASSET_HEX_SIZE - 1; i++) hex[i] = hex_digits[id.bytes[i / 2] >> (i % 2 ? 0 : 4) & 15];
    hex[SC_ASSET_HEX_SIZE - 1] = '\0';
}

bool sc_asset_id_from_hex(const char *hex, sc_asset_id *id) {
    if (strspn(hex, hex_digits) != SC_ASSET_HEX_SIZE - 1 || hex[SC_ASSET_HEX_SIZE - 1]) return false;
    for (size_t i = 0; i < SC_ASSET_ID_BYTES; i++) {
        char pair[] = {hex[2 * i], hex[2 * i + 1], '\0'};
        id->bytes[i] = (uint8_t)strtoul(pair, NULL, 16);
    }
    return true;
}

bool sc_image_check_size(uint32_t width, uint32_t height, sc_error *err) {
    if (SC_MAX(width, height) <= SC_MAX_IMAGE_SIDE && (uint64_t)width * height <= SC_MAX_IMAGE_PIXELS) return true;
    return sc_fail(err, "it has %u x %u pixels; the limit is %d on a side and %d in all", width, height,
                   SC_MAX_IMAGE_SIDE, SC_MAX_IMAGE_PIXELS);
}

void sc_rendition_name(sc_asset_id id, int level, char name[SC_RENDITION_NAME_SIZE]) {
    assert(abs(level) <= SC_MAX_LEVEL);
    sc_asset_id_to_hex(id, name);
    char *end = name + SC_ASSET_HEX_SIZE - 1;
    if (level) *end++ = '_';
    if (level < 0) *end++ = '-';
    if (level) *end++ = (char)('0' + abs(level));
    *end = '\0';
}

bool sc_rendition_from_name(const char *name, sc_asset_id *id, int *level) {
    char hex[SC_ASSET_HEX_SIZE] = "";
    size_t size = strcspn(name, "_");
    if (size >= sizeof hex) return false;
    memcpy(hex, name, size);
    *level = 0;
    if (name[size]) {
        bool negative = name[size + 1] == '-';
        const char *digit = name + size + 1 + negative;
        if (*digit < '1' || *digit > '0' + SC_MAX_LEVEL || digit[1]) return false;
        *level = negative ? '0' - *digit : *digit - '0';
    }
    return sc_asset_id_from_hex(hex, id);
}

void sc_json_put_asset(sc_buffer *out, sc_asset_id asset) {
    char hex[SC_ASSET_HEX_SIZE];
    sc_asset_id_to_hex(asset, hex);
    sc_json_put_text(out, hex, sizeof hex - 1);
}
