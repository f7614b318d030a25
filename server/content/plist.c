#include "server/content/plist.h"

#include <glib.h>
#include <string.h>

#include "shared/text.h"

enum { MAX_NESTING = 64 };

bool sc_plist_parse_numbers(const char *text, double *out, size_t count) {
    static const char between[] = "{}, \t\r\n";
    for (size_t i = 0; text && i < count; i++) {
        char *end;
        text += strspn(text, between);
        out[i] = g_ascii_strtod(text, &end);
        text = end == text ? NULL : end;
    }
    return text && !text[strspn(text, between)];
}

bool sc_plist_number(plist_t node, double *out) {
    if (sc_plist_is(node, PLIST_REAL)) {
        plist_get_real_val(node, out);
        return true;
    }
    if (!sc_plist_is(node, PLIST_UINT)) return sc_plist_parse_numbers(sc_plist_string(node), out, 1);
    uint64_t bits = 0;
    plist_get_uint_val(node, &bits);
    *out = (double)(int64_t)bits;
    return true;
}

/* libplist frees its tree by recursion, so XML that is nested too deep must not reach it. */
static bool check_nesting(sc_bytes text, sc_error *err) {
    int depth = 0;
    for (size_t i = 0; i + 6 <= text.size && depth <= MAX_NESTING; i++) {
        if (text.data[i] != '<') continue;
        const char *tag = (const char *)text.data + i + 1;
        if (!memcmp(tag, "/dict", 5) || !memcmp(tag, "/arra", 5)) depth -= depth > 0;
        if (memcmp(tag, "dict", 4) != 0 && memcmp(tag, "array", 5) != 0) continue;
        while (i < text.size && text.data[i] != '>') i++;
        depth += text.data[i - 1] != '/';
    }
    return depth <= MAX_NESTING || sc_fail(err, "it is nested deeper than the limit of %d", MAX_NESTING);
}

static plist_t parse_utf8(sc_bytes text, sc_error *err) {
    size_t mark = sc_text_bom_size((const char *)text.data, text.size);
    plist_t root = NULL;
    /* libplist asserts that no key holds a NUL. */
    if (memchr(text.data, 0, text.size)) {
        sc_error_set(err, "it holds NUL bytes; is it still being copied?");
    } else if (check_nesting(text, err)) {
        plist_from_xml((const char *)text.data + mark, (uint32_t)(text.size - mark), &root);
        if (!root) sc_error_set(err, "it is not a whole, valid plist");
    }
    return root;
}

plist_t sc_plist_parse(sc_bytes file, sc_error *err) {
    if (sc_bytes_have(file, 0, "bplist")) {
        sc_error_set(err, SC_BINARY_PLIST_ADVICE);
        return NULL;
    }
    sc_buffer *text = sc_text_utf16_encoding(file) ? sc_text_from_utf16(file) : NULL;
    plist_t root = parse_utf8(text ? sc_buffer_bytes(text) : file, err);
    sc_buffer_release(text);
    return root;
}
