/* Helpers for UTF-8 text. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "shared/buffer.h"

/* Returns the size of the well-formed character at the start of `text`, or 0. */
size_t sc_text_character_size(const char *text, size_t size);
/* Returns true if the text is well-formed UTF-8 with no NUL in it. */
bool sc_text_valid(const char *text, size_t size);
/* Returns true if UTF-8 text has no control character, line break or override of the writing direction. */
bool sc_text_is_plain(const char *text);
/* Puts a question mark in place of each byte that is not UTF-8. */
void sc_text_replace_invalid(char *text, size_t size);
/* Returns the size of the byte order mark that `text` starts with: 3 or 0. */
size_t sc_text_bom_size(const char *text, size_t size);
/* Returns "UTF-16LE" or "UTF-16BE" for text as PowerShell and Notepad save it, which starts with a byte order mark or
 * an ASCII character. Returns NULL for anything else. */
const char *sc_text_utf16_encoding(sc_bytes text);
/* Converts UTF-16 text to UTF-8. Returns NULL if the text is not UTF-16, or is damaged. */
sc_buffer *sc_text_from_utf16(sc_bytes text);
/* Returns a copy of a saved text without its byte order mark and the white space around it, converted to UTF-8 if it is
 * UTF-16. A NUL follows the copy, and its size does not count that. */
sc_buffer *sc_text_tidy(sc_bytes text);
/* Returns the choice that `word` is probably a misspelling of, or NULL. */
const char *sc_text_nearest(const char *word, const char *const *choices, size_t count);
/* Returns the index of `word` among the choices, or -1. */
int sc_text_index(const char *word, const char *const *choices, size_t count);
