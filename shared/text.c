#include "shared/text.h"

#include <ctype.h>
#include <iconv.h>
#include <stdint.h>
#include <string.h>

#include "shared/memory.h"

size_t sc_text_character_size(const char *text, size_t size) {
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)text;
    if (!size) return 0;
    if (bytes[0] < 0x80) return 1;
    size_t length = bytes[0] >= 0xf8 ? 0 : bytes[0] >= 0xf0 ? 4 : bytes[0] >= 0xe0 ? 3 : bytes[0] >= 0xc0 ? 2 : 0;
    if (!length || length > size) return 0;
    uint32_t code = bytes[0] & (0x7fu >> length);
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80) return 0;
        code = code << 6 | (bytes[i] & 0x3f);
    }
    return code < smallest[length] || code > 0x10ffff || (code >= 0xd800 && code < 0xe000) ? 0 : length;
}

bool sc_text_valid(const char *text, size_t size) {
    for (size_t at = 0, length; at < size; at += length) {
        length = sc_text_character_size(text + at, size - at);
        if (!length || !text[at]) return false;
    }
    return true;
}

bool sc_text_is_plain(const char *text) {
    for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
        bool control = at[0] < 0x20 || at[0] == 0x7f || (at[0] == 0xc2 && at[1] < 0xa0);
        /* U+2028 to U+202E are separators and overrides, and U+2066 to U+2069 are isolates. */
        bool layout = at[0] == 0xe2 && ((at[1] == 0x80 && at[2] >= 0xa8 && at[2] <= 0xae) ||
                                        (at[1] == 0x81 && at[2] >= 0xa6 && at[2] <= 0xa9));
        if (control || layout) return false;
    }
    return true;
}

void sc_text_replace_invalid(char *text, size_t size) {
    for (size_t at = 0, length; at < size; at += SC_MAX(length, 1))
        if (!(length = sc_text_character_size(text + at, size - at))) text[at] = '?';
}

size_t sc_text_bom_size(const char *text, size_t size) { return size >= 3 && !memcmp(text, "\xef\xbb\xbf", 3) ? 3 : 0; }

const char *sc_text_utf16_encoding(sc_bytes text) {
    if (text.size < 2) return NULL;
    uint8_t a = text.data[0], b = text.data[1];
    if ((a == 0xff && b == 0xfe) || (a && !b)) return "UTF-16LE";
    return (a == 0xfe && b == 0xff) || (!a && b) ? "UTF-16BE" : NULL;
}

sc_buffer *sc_text_from_utf16(sc_bytes text) {
    const char *encoding = sc_text_utf16_encoding(text);
    iconv_t converter = encoding ? iconv_open("UTF-8", encoding) : (iconv_t)-1;
    if (converter == (iconv_t)-1) return NULL;
    sc_buffer *utf8 = sc_buffer_create(text.size / 2 * 3);
    char *in = (char *)text.data, *out = (char *)utf8->data;
    size_t unused = utf8->capacity;
    bool complete = iconv(converter, &in, &text.size, &out, &unused) != (size_t)-1;
    iconv_close(converter);
    utf8->size = utf8->capacity - unused;
    if (complete) return utf8;
    sc_buffer_release(utf8);
    return NULL;
}

static bool is_space(uint8_t byte) { return byte == ' ' || (byte >= '\t' && byte <= '\r'); }

sc_buffer *sc_text_tidy(sc_bytes text) {
    sc_buffer *tidy = sc_text_from_utf16(text);
    if (!tidy) tidy = sc_buffer_from(text.data, text.size);
    size_t start = sc_text_bom_size((const char *)tidy->data, tidy->size);
    while (start < tidy->size && is_space(tidy->data[start])) start++;
    while (tidy->size > start && is_space(tidy->data[tidy->size - 1])) tidy->size--;
    tidy->size -= start;
    memmove(tidy->data, tidy->data + start, tidy->size);
    *sc_buffer_reserve(tidy, 1) = '\0';
    return tidy;
}

enum { LONGEST_COMPARED = 64 };

static bool same_letter(char a, char b) { return tolower((unsigned char)a) == tolower((unsigned char)b); }

/* Returns the edit distance between two words. Letter case is ignored, and swapping neighbours is one edit. */
static size_t distance(const char *a, const char *b) {
    size_t rows = strnlen(a, LONGEST_COMPARED), columns = strnlen(b, LONGEST_COMPARED);
    uint8_t cost[LONGEST_COMPARED + 1][LONGEST_COMPARED + 1] = {{0}};
    for (size_t j = 0; j <= columns; j++) cost[0][j] = (uint8_t)j;
    for (size_t i = 1; i <= rows; i++) {
        cost[i][0] = (uint8_t)i;
        for (size_t j = 1; j <= columns; j++) {
            int best = SC_MIN(cost[i - 1][j], cost[i][j - 1]) + 1;
            int replaced = cost[i - 1][j - 1] + !same_letter(a[i - 1], b[j - 1]);
            best = SC_MIN(best, replaced);
            if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) && same_letter(a[i - 2], b[j - 1]))
                best = SC_MIN(best, cost[i - 2][j - 2] + 1);
            cost[i][j] = (uint8_t)best;
        }
    }
    return cost[rows][columns];
}

const char *sc_text_nearest(const char *word, const char *const *choices, size_t count) {
    const char *nearest = NULL;
    /* One edit is close for a word of three to five letters, two for one of six to nine, and three beyond that. */
    size_t length = strnlen(word, LONGEST_COMPARED), bound = 1 + (length >= 3) + (length >= 6) + (length >= 10);
    for (size_t i = 0; i < count; i++) {
        size_t edits = distance(word, choices[i]);
        if (edits < bound) {
            bound = edits;
            nearest = choices[i];
        }
    }
    return nearest;
}

int sc_text_index(const char *word, const char *const *choices, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (!strcmp(word, choices[i])) return (int)i;
    return -1;
}
