/* Sprite sheets and particle files are both property lists, which libplist reads. A node may always be NULL. */
#pragma once

#include <plist/plist.h>

#include "shared/buffer.h"
#include "shared/error.h"

/* libplist ends the process over some damaged binary plists, so none is read. */
#define SC_BINARY_PLIST_ADVICE "it is a binary plist; make it XML with `plutil -convert xml1` or `plistutil`"

/* Returns the root of an XML plist in UTF-8 or UTF-16, to be released with plist_free, or NULL. */
plist_t sc_plist_parse(sc_bytes file, sc_error *err);

static inline bool sc_plist_is(plist_t node, plist_type type) { return node && plist_get_node_type(node) == type; }
static inline plist_t sc_plist_item(plist_t dict, const char *key) {
    return sc_plist_is(dict, PLIST_DICT) ? plist_dict_get_item(dict, key) : NULL;
}
static inline const char *sc_plist_string(plist_t node) {
    return sc_plist_is(node, PLIST_STRING) ? plist_get_string_ptr(node, NULL) : NULL;
}
/* Reads a real, an integer, or a string that holds one number. */
bool sc_plist_number(plist_t node, double *out);
/* Parses exactly `count` numbers, in any braces: "{{2, 2}, {51, 109}}". The text may be NULL. */
bool sc_plist_parse_numbers(const char *text, double *out, size_t count);
