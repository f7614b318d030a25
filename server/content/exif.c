#include "server/content/exif.h"

#include <stdbool.h>
#include <string.h>
#include <zlib.h>

enum { UPRIGHT = 1, LAST_ORIENTATION = 8, ORIENTATION_TAG = 0x112, TIFF_SHORT = 3, TIFF_ENTRY_BYTES = 12 };
static const char exif_mark[6] = "Exif";

static size_t read_number(const uint8_t *at, size_t size, bool big_endian) {
    size_t number = 0;
    for (size_t i = 0; i < size; i++) number = number << 8 | at[big_endian ? i : size - 1 - i];
    return number;
}

static bool marked(const uint8_t *data, size_t size) {
    return size >= sizeof exif_mark && !memcmp(data, exif_mark, sizeof exif_mark);
}

static int take(uint8_t *tiff, size_t size) {
    if (marked(tiff, size)) {
        tiff += sizeof exif_mark;
        size -= sizeof exif_mark;
    }
    if (size < 8) return UPRIGHT;
    bool big = tiff[0] == 'M';
    size_t at = read_number(tiff + 4, 4, big);
    if (at > size - 2) return UPRIGHT;
    size_t entries = read_number(tiff + at, 2, big);
    for (at += 2; entries-- && size - at >= TIFF_ENTRY_BYTES; at += TIFF_ENTRY_BYTES) {
        uint8_t *entry = tiff + at;
        if (read_number(entry, 2, big) != ORIENTATION_TAG || read_number(entry + 2, 2, big) != TIFF_SHORT) continue;
        size_t orientation = read_number(entry + 8, 2, big);
        if (orientation < UPRIGHT || orientation > LAST_ORIENTATION) break;
        entry[big ? 9 : 8] = UPRIGHT;
        return (int)orientation;
    }
    return UPRIGHT;
}

int sc_exif_take_from_jpeg(uint8_t *file, size_t size) {
    enum { APP1 = 0xe1, START_OF_SCAN = 0xda };
    for (size_t at = 2; size - at >= 4 && file[at] == 0xff && file[at + 1] != START_OF_SCAN;) {
        size_t length = read_number(file + at + 2, 2, true);
        if (length < 2 || length > size - at - 2) break;
        if (file[at + 1] == APP1 && marked(file + at + 4, length - 2)) return take(file + at + 4, length - 2);
        at += 2 + length;
    }
    return UPRIGHT;
}

/* A chunk is its length, its name, its data, and a checksum of the name and the data. */
int sc_exif_take_from_png(uint8_t *file, size_t size) {
    for (size_t at = 8, length; at + 12 <= size; at += 12 + length) {
        length = read_number(file + at, 4, true);
        if (length > size - at - 12) break;
        if (memcmp(file + at + 4, "eXIf", 4) != 0) continue;
        int orientation = take(file + at + 8, length);
        uLong sum = crc32(0, file + at + 4, (uInt)length + 4);
        for (size_t i = 0; i < 4; i++) file[at + 8 + length + i] = (uint8_t)(sum >> (24 - 8 * i));
        return orientation;
    }
    return UPRIGHT;
}

/* A chunk is its name, its length and its data, padded to an even size. */
int sc_exif_take_from_webp(uint8_t *file, size_t size) {
    for (size_t at = 12, length; at + 8 <= size; at += 8 + length + length % 2) {
        length = read_number(file + at + 4, 4, false);
        if (length > size - at - 8) break;
        if (!memcmp(file + at, "EXIF", 4)) return take(file + at + 8, length);
    }
    return UPRIGHT;
}
