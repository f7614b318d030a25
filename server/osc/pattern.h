/* Matches OSC addresses. `?`, `*`, `[a-z]`, `[!a-z]` and `{one,two}` each stay within one part of an address. */
#pragma once

#include "shared/error.h"
#include "shared/limits.h"

/* The braces of one part may spell out this many alternatives. */
enum { SC_MAX_OSC_ALTERNATIVES = 256 };

/* Checks that a scene's pattern is within that limit. */
bool sc_osc_pattern_check(const char *pattern, sc_error *err);
/* Returns true if an incoming address, whose characters are all ordinary ones, fits a scene's pattern. */
bool sc_osc_pattern_matches(const char *pattern, const char *address);

typedef struct {
    char text[2 * SC_MAX_NAME_BYTES + 1];
} sc_osc_address;

/* Returns true if an incoming address has wildcards, and is short enough for them to be matched. */
bool sc_osc_has_wildcards(const char *address);
/* Matches such an address against a scene's pattern: in each part, either may be the one with wildcards. `met` receives
 * the address that they have in common. */
bool sc_osc_patterns_meet(const char *pattern, const char *incoming, sc_osc_address *met);
