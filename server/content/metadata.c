#include "server/content/metadata.h"

#include "shared/memory.h"

enum { UPRIGHT = 1, LAST_ORIENTATION = 8 };

static int read_orientation(sc_bytes exif) {
    enum { MARK_BYTES = 6, HEADER_BYTES = 8, ENTRY_BYTES = 12, ORIENTATION_TAG = 0x112, SHORT = 3 };
    if (exif.size >= MARK_BYTES && sc_bytes_have(exif, 0, "Exif"))
        exif = (sc_bytes){exif.data + MARK_BYTES, exif.size - MARK_BYTES};
    if (exif.size < HEADER_BYTES) return UPRIGHT;
    uint32_t (*read)(const uint8_t *, size_t) = exif.data[0] == 'M' ? sc_read_big_endian : sc_read_little_endian;
    size_t at = read(exif.data + 4, 4);
    if (at > exif.size - 2) return UPRIGHT;
    size_t entries = read(exif.data + at, 2);
    for (at += 2; entries-- && exif.size - at >= ENTRY_BYTES; at += ENTRY_BYTES) {
        const uint8_t *entry = exif.data + at;
        if (read(entry, 2) != ORIENTATION_TAG || read(entry + 2, 2) != SHORT) continue;
        uint32_t orientation = read(entry + 8, 2);
        return orientation >= UPRIGHT && orientation <= LAST_ORIENTATION ? (int)orientation : UPRIGHT;
    }
    return UPRIGHT;
}

/* A filter walks through a file in place, moving the bytes that it keeps over those that it drops. */
typedef struct {
    sc_buffer *file;
    sc_bytes rest;
    int orientation; /* The orientation is 0 until EXIF data is found. */
} segment_filter;

static void pass(segment_filter *s, size_t size, bool keep) {
    if (keep) {
        memmove(s->file->data + s->file->size, s->rest.data, size);
        s->file->size += size;
    }
    s->rest = (sc_bytes){s->rest.data + size, s->rest.size - size};
}

static segment_filter begin(sc_buffer *file, size_t header_size) {
    segment_filter s = {file, sc_buffer_bytes(file), 0};
    file->size = 0;
    pass(&s, SC_MIN(header_size, s.rest.size), true);
    return s;
}

static void note_exif(segment_filter *s, sc_bytes exif) {
    if (!s->orientation) s->orientation = read_orientation(exif);
}

static int finish(segment_filter *s) {
    pass(s, s->rest.size, true);
    return s->orientation ? s->orientation : UPRIGHT;
}

/* ---- JPEG: segments, each a marker and a length, with the coded pixels between them. */

enum { FIRST_RESTART = 0xd0, START_OF_IMAGE = 0xd8, END_OF_IMAGE = 0xd9 };
enum { APP_JFIF = 0xe0, APP_EXIF = 0xe1, APP_ICC = 0xe2, APP_ADOBE = 0xee, LAST_APP = 0xef };

static bool starts_segment(const uint8_t *at) {
    return at[0] == 0xff && at[1] >= 0xc0 && at[1] != 0xff && (at[1] < FIRST_RESTART || at[1] > START_OF_IMAGE);
}

static bool is_needed(uint8_t marker, sc_bytes body) {
    if (marker == APP_ICC) return sc_bytes_have(body, 0, "ICC_PROFILE");
    return marker <= APP_JFIF || marker == APP_ADOBE || marker > LAST_APP;
}

int sc_metadata_take_from_jpeg(sc_buffer *file) {
    segment_filter s = begin(file, 2);
    for (;;) {
        size_t coded = 0;
        while (coded + 4 <= s.rest.size && !starts_segment(s.rest.data + coded)) coded++;
        pass(&s, coded, true);
        if (s.rest.size < 4) break;
        uint8_t marker = s.rest.data[1];
        if (marker == END_OF_IMAGE) {
            s.rest.size = 2; /* Phones append more pictures or a video, with metadata of their own. */
            break;
        }
        size_t length = sc_read_big_endian(s.rest.data + 2, 2);
        if (length > s.rest.size - 2) break;
        length = SC_MAX(length, 2); /* The length includes its own two bytes. */
        sc_bytes body = {s.rest.data + 4, length - 2};
        if (marker == APP_EXIF && sc_bytes_have(body, 0, "Exif")) note_exif(&s, body);
        bool needed = is_needed(marker, body);
        /* Fill bytes before a dropped segment are dropped too, or they would turn the next byte into a marker. */
        for (; !needed && coded && file->data[file->size - 1] == 0xff; coded--) file->size--;
        pass(&s, 2 + length, needed);
    }
    return finish(&s);
}

/* ---- PNG: chunks, each its length, its name, its data and a checksum. */

static bool is_metadata_as_text(sc_bytes chunk) {
    static const char *const keywords[] = {"XML:com.adobe.xmp", "Raw profile type", "exif:"};
    bool text = sc_bytes_have(chunk, 4, "tEXt") || sc_bytes_have(chunk, 4, "zTXt") || sc_bytes_have(chunk, 4, "iTXt");
    for (size_t i = 0; text && i < SC_COUNT(keywords); i++)
        if (sc_bytes_have(chunk, 8, keywords[i])) return true;
    return false;
}

int sc_metadata_take_from_png(sc_buffer *file) {
    enum { FRAMING_BYTES = 12 };
    segment_filter s = begin(file, 8);
    while (s.rest.size >= FRAMING_BYTES) {
        size_t length = sc_read_big_endian(s.rest.data, 4);
        if (length > s.rest.size - FRAMING_BYTES) break;
        sc_bytes chunk = {s.rest.data, length + FRAMING_BYTES};
        bool exif = sc_bytes_have(chunk, 4, "eXIf"), last = sc_bytes_have(chunk, 4, "IEND");
        if (exif) note_exif(&s, (sc_bytes){chunk.data + 8, length});
        pass(&s, chunk.size, !exif && !is_metadata_as_text(chunk));
        if (last) break;
    }
    return finish(&s);
}

/* ---- WebP: a header with the file's size, and chunks, each its name, its length and its data, padded to an even size.
 */

int sc_metadata_take_from_webp(sc_buffer *file) {
    enum { SIZE_AT = 4, HEADER_BYTES = 12, FRAMING_BYTES = 8, FLAGS_AT = 20, HAS_XMP = 4, HAS_EXIF = 8 };
    size_t old_size = file->size;
    segment_filter s = begin(file, HEADER_BYTES);
    while (s.rest.size >= FRAMING_BYTES) {
        size_t length = sc_read_little_endian(s.rest.data + 4, 4);
        if (length > s.rest.size - FRAMING_BYTES) break;
        bool exif = sc_bytes_have(s.rest, 0, "EXIF");
        if (exif) note_exif(&s, (sc_bytes){s.rest.data + FRAMING_BYTES, length});
        pass(&s, SC_MIN(FRAMING_BYTES + length + length % 2, s.rest.size), !exif && !sc_bytes_have(s.rest, 0, "XMP "));
    }
    int orientation = finish(&s);
    if (file->size == old_size) return orientation;
    for (size_t i = 0; i < 4; i++) file->data[SIZE_AT + i] = (uint8_t)((file->size - FRAMING_BYTES) >> 8 * i);
    if (file->size > FLAGS_AT && sc_bytes_have(sc_buffer_bytes(file), HEADER_BYTES, "VP8X"))
        file->data[FLAGS_AT] &= ~(HAS_XMP | HAS_EXIF);
    return orientation;
}
