/* Counts characters as people do: a flag, a family emoji or a letter with its accents is one grapheme cluster. */
#pragma once

#include <stddef.h>

/* Returns the size in bytes of the first `max` clusters of some valid UTF-8, and stores how many that is in *count. */
size_t sc_graphemes_prefix(const char *text, size_t size, size_t max, size_t *count);
