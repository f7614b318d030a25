/* Small jobs on UTF-8 text. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* The size of the well-formed character at the start of `text`, or 0. */
size_t sc_text_character_size(const char *text, size_t size);
/* Whether it is well-formed UTF-8 with no NUL in it. */
bool sc_text_valid(const char *text, size_t size);
/* The size of the byte order mark that `text` starts with: 3 or 0. */
size_t sc_text_bom_size(const char *text, size_t size);
/* The choice that `word` is probably a misspelling of, or NULL. */
const char *sc_text_nearest(const char *word, const char *const *choices, size_t count);
/* The index of `word` among the choices, or -1. */
int sc_text_index(const char *word, const char *const *choices, size_t count);
