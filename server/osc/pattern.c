/* fnmatch does the matching, once the braces are spelt out. liblo's matcher lets `*` cross a slash. */
#include "server/osc/pattern.h"

#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

#include "shared/memory.h"

/* Finds the first pair of braces in a part. */
static bool find_braces(const char *part, const char **open, const char **close) {
    for (const char *c = part; *c; c++) {
        if (*c == '\\' && c[1]) {
            c++;
        } else if (*c == '{') {
            *open = c;
            return (*close = strchr(c, '}')) != NULL;
        }
    }
    return false;
}

static size_t count_alternatives(const char *part) {
    size_t count = 1;
    for (const char *open, *close; count <= SC_MAX_OSC_ALTERNATIVES && find_braces(part, &open, &close);
         part = close + 1) {
        size_t commas = 0;
        for (const char *c = open; c < close; c++) commas += *c == ',';
        count *= commas + 1;
    }
    return count;
}

/* `spelt` holds `size` bytes of the part that have no braces left, and `rest` is what follows them. */
static bool match_alternatives(char *spelt, size_t size, const char *rest, const char *name) {
    const char *open, *close;
    if (!find_braces(rest, &open, &close)) {
        memcpy(spelt + size, rest, strlen(rest) + 1);
        return fnmatch(spelt, name, 0) == 0;
    }
    memcpy(spelt + size, rest, (size_t)(open - rest));
    size += (size_t)(open - rest);
    for (const char *word = open + 1; word <= close; word += strcspn(word, ",}") + 1) {
        size_t length = strcspn(word, ",}");
        memcpy(spelt + size, word, length);
        if (match_alternatives(spelt, size + length, close + 1, name)) return true;
    }
    return false;
}

static bool match_part(const char *part, const char *name) {
    char spelt[SC_MAX_NAME_BYTES + 1];
    return strlen(part) < sizeof spelt && count_alternatives(part) <= SC_MAX_OSC_ALTERNATIVES &&
           match_alternatives(spelt, 0, part, name);
}

bool sc_osc_pattern_check(const char *pattern, sc_error *err) {
    char *copy = sc_copy_text(pattern), *rest = copy;
    bool fits = true;
    while (fits && rest) fits = count_alternatives(strsep(&rest, "/")) <= SC_MAX_OSC_ALTERNATIVES;
    free(copy);
    return fits || sc_fail(err, "the braces in one part of an OSC pattern may spell at most %d alternatives",
                           SC_MAX_OSC_ALTERNATIVES);
}

/* Compares part by part. If `met` is not NULL, the address's parts may be patterns too. */
static bool match_parts(const char *pattern, const char *address, sc_osc_address *met) {
    char *parts_copy = sc_copy_text(pattern), *names_copy = sc_copy_text(address);
    char *parts = parts_copy, *names = names_copy;
    size_t size = 0;
    bool matches = true;
    while (matches && parts && names) {
        const char *part = strsep(&parts, "/"), *name = strsep(&names, "/");
        bool forwards = match_part(part, name);
        matches = forwards || (met && match_part(name, part));
        if (met)
            size += (size_t)snprintf(met->text + size, sizeof met->text - size, "%s%s", forwards ? name : part,
                                     parts ? "/" : "");
    }
    free(parts_copy);
    free(names_copy);
    return matches && !parts && !names;
}

bool sc_osc_pattern_matches(const char *pattern, const char *address) {
    return fnmatch(pattern, address, FNM_PATHNAME) == 0 ||
           (strchr(pattern, '{') && match_parts(pattern, address, NULL));
}

bool sc_osc_has_wildcards(const char *address) {
    return strpbrk(address, "*?[{") && strlen(address) <= SC_MAX_NAME_BYTES;
}

bool sc_osc_patterns_meet(const char *pattern, const char *incoming, sc_osc_address *met) {
    return match_parts(pattern, incoming, met);
}
