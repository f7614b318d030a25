#include "server/decode/container.h"

#include <zlib.h>

#include "shared/memory.h"

static sc_bytes after(sc_bytes bytes, size_t count) { return (sc_bytes){bytes.data + count, bytes.size - count}; }

/* ---- PNG */

enum { CHUNK_FRAMING_BYTES = 12 };

bool sc_png_next_chunk(sc_bytes *rest, sc_png_chunk *chunk) {
    if (rest->size < CHUNK_FRAMING_BYTES || sc_bytes_have(*rest, 4, "IEND")) return false;
    size_t size = sc_read_big_endian(rest->data, 4);
    if (size > rest->size - CHUNK_FRAMING_BYTES) return false;
    *chunk = (sc_png_chunk){{rest->data, size + CHUNK_FRAMING_BYTES}, {rest->data + 8, size}};
    *rest = after(*rest, chunk->whole.size);
    return true;
}

void sc_png_append_chunk(sc_buffer *out, const char *name, sc_bytes data) {
    size_t start = out->size + 4;
    sc_buffer_append(out, &(uint32_t){GUINT32_TO_BE((uint32_t)data.size)}, 4);
    sc_buffer_append(out, name, 4);
    if (data.size) sc_buffer_append(out, data.data, data.size);
    uint32_t checksum = (uint32_t)crc32_z(0, out->data + start, out->size - start);
    sc_buffer_append(out, &(uint32_t){GUINT32_TO_BE(checksum)}, 4);
}

static bool has_right_checksum(sc_png_chunk chunk) {
    return crc32_z(0, chunk.whole.data + 4, chunk.data.size + 4) ==
           sc_read_big_endian(chunk.data.data + chunk.data.size, 4);
}

static bool strip_png(sc_bytes file, sc_stripped_file *stripped, sc_error *err) {
    enum { DEPTH_AT = 24, TYPE_AT = 25, PALETTE = 3 };
    static const char *const kept[] = {"IHDR", "PLTE", "tRNS", "IDAT", "pHYs", "sRGB", "bKGD"};
    if (file.size <= TYPE_AT) return sc_fail(err, SC_CUT_SHORT);
    bool has_palette = file.data[TYPE_AT] == PALETTE;
    stripped->portable = has_palette || file.data[DEPTH_AT] == 8;
    sc_buffer_append(stripped->bare, file.data, SC_PNG_SIGNATURE_BYTES);
    bool has_pixels = false;
    sc_bytes rest = after(file, SC_PNG_SIGNATURE_BYTES);
    for (sc_png_chunk chunk; sc_png_next_chunk(&rest, &chunk);) {
        has_pixels |= sc_png_chunk_is(chunk, "IDAT");
        stripped->animated |= sc_png_chunk_is(chunk, "acTL");
        /* The SDL viewer of release 1.0 draws a transparent grey in false colours. */
        if (sc_png_chunk_is(chunk, "tRNS") && !has_palette) stripped->portable = false;
        bool right = has_right_checksum(chunk), critical = g_ascii_isupper(chunk.whole.data[4]);
        if (!right && (critical || sc_png_chunk_is(chunk, "fdAT")))
            return sc_fail(err, "it is a damaged PNG image (a checksum is wrong)");
        for (size_t i = 0; right && i < SC_COUNT(kept); i++)
            if (sc_png_chunk_is(chunk, kept[i])) sc_buffer_append(stripped->bare, chunk.whole.data, chunk.whole.size);
    }
    if (!has_pixels || sc_bytes_have(rest, 4, "IDAT")) return sc_fail(err, SC_CUT_SHORT);
    sc_png_append_chunk(stripped->bare, "IEND", (sc_bytes){0});
    return true;
}

/* ---- JPEG */

enum { PROGRESSIVE = 0xc2, HUFFMAN_TABLES = 0xc4, LAST_FRAME_TYPE = 0xcf, FIRST_RESTART = 0xd0, START_OF_IMAGE = 0xd8 };
enum { END_OF_IMAGE = 0xd9, START_OF_SCAN = 0xda, APP_JFIF = 0xe0, APP_ADOBE = 0xee, JFIF_BYTES = 18 };

/* Encoders write about ten progressive scans, and each costs a pass over the whole picture. */
enum { MAX_JPEG_SCANS = 100 };

/* Returns how many bytes come before the next marker that is not part of a scan, or all of them if there is none. */
static size_t bytes_before_marker(sc_bytes rest) {
    const uint8_t *end = rest.data + rest.size;
    for (const uint8_t *at = rest.data; (at = memchr(at, 0xff, (size_t)(end - at))) && at + 1 < end; at++)
        if (at[1] >= 0xc0 && at[1] != 0xff && (at[1] < FIRST_RESTART || at[1] > START_OF_IMAGE))
            return (size_t)(at - rest.data);
    return rest.size;
}

/* The copy ends at the end of the image: phones append more pictures or a video, with metadata of their own. */
static bool strip_jpeg(sc_bytes file, sc_stripped_file *stripped, sc_error *err) {
    sc_buffer_append(stripped->bare, file.data, 2);
    stripped->portable = true;
    sc_bytes rest = after(file, 2);
    for (int scans = 0, marker = 0; marker != END_OF_IMAGE;) {
        size_t skipped = bytes_before_marker(rest), coded = marker == START_OF_SCAN ? skipped : 0;
        while (coded && rest.data[coded - 1] == 0xff) coded--; /* These bytes only fill the space before a marker. */
        sc_buffer_append(stripped->bare, rest.data, coded);
        rest = after(rest, skipped);
        marker = rest.size ? rest.data[1] : 0;
        size_t size = marker == END_OF_IMAGE || rest.size < 4 ? 2 : 2 + SC_MAX(sc_read_big_endian(rest.data + 2, 2), 2);
        if (size > rest.size) return sc_fail(err, SC_CUT_SHORT);
        if (marker == START_OF_SCAN && ++scans > MAX_JPEG_SCANS)
            return sc_fail(err, "it is a progressive JPEG of more scans than the limit of %d", MAX_JPEG_SCANS);
        /* Browsers cannot show arithmetic coding or the other rare types of frame. */
        if (marker > PROGRESSIVE && marker <= LAST_FRAME_TYPE && marker != HUFFMAN_TABLES) stripped->portable = false;
        if (marker < APP_JFIF || (marker == APP_JFIF && size == JFIF_BYTES) || marker == APP_ADOBE)
            sc_buffer_append(stripped->bare, rest.data, size);
        rest = after(rest, size);
    }
    return true;
}

/* ---- WebP */

static bool strip_webp(sc_bytes file, sc_stripped_file *stripped, sc_error *err) {
    enum { HEADER_BYTES = 12, FRAMING_BYTES = 8, FLAGS_AT = 20, ALPHA_FLAG = 16, VP8X_BYTES = 10 };
    uint64_t whole_size = (uint64_t)sc_read_little_endian(file.data + 4, 4) + FRAMING_BYTES;
    if (whole_size > file.size || whole_size < HEADER_BYTES) return sc_fail(err, SC_CUT_SHORT);
    sc_buffer *bare = stripped->bare;
    sc_buffer_append(bare, file.data, HEADER_BYTES);
    for (sc_bytes rest = {file.data + HEADER_BYTES, whole_size - HEADER_BYTES}; rest.size >= FRAMING_BYTES;) {
        uint64_t length = sc_read_little_endian(rest.data + 4, 4);
        if (sc_bytes_have(rest, 0, "VP8X") && length < VP8X_BYTES) return sc_fail(err, "it is a damaged WebP image");
        size_t size = SC_MIN(FRAMING_BYTES + length + length % 2, rest.size);
        stripped->portable |= sc_bytes_have(rest, 0, "VP8 ") || sc_bytes_have(rest, 0, "VP8L");
        if (sc_bytes_have(rest, 0, "VP8") || sc_bytes_have(rest, 0, "ALPH")) sc_buffer_append(bare, rest.data, size);
        rest = after(rest, size);
    }
    memcpy(bare->data + 4, &(uint32_t){GUINT32_TO_LE((uint32_t)(bare->size - FRAMING_BYTES))}, 4);
    if (bare->size > FLAGS_AT && sc_bytes_have(sc_buffer_bytes(bare), HEADER_BYTES, "VP8X"))
        bare->data[FLAGS_AT] &= ALPHA_FLAG;
    return true;
}

bool sc_container_strip(sc_picture_file file, sc_stripped_file *stripped, sc_error *err) {
    *stripped = (sc_stripped_file){.bare = sc_buffer_create(0)};
    if (file.format == SC_FORMAT_PNG) return strip_png(file.bytes, stripped, err);
    if (file.format == SC_FORMAT_JPEG) return strip_jpeg(file.bytes, stripped, err);
    if (file.format == SC_FORMAT_WEBP) return strip_webp(file.bytes, stripped, err);
    if (file.format == SC_FORMAT_GIF) { /* The loader would show the frames that have arrived so far. */
        size_t tail = SC_MIN(file.bytes.size, 16);
        if (!memmem(file.bytes.data + file.bytes.size - tail, tail, "\0;", 2)) return sc_fail(err, SC_CUT_SHORT);
    }
    return true;
}
