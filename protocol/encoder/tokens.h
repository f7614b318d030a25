/* The lists of a frame's motion sections: a slot and a value in each entry, mostly in one byte. */
#pragma once

#include "shared/buffer.h"
#include "shared/memory.h"

typedef struct {
    uint32_t slot, u;
} sc_token;

/* In rising order of slot. */
typedef SC_ARRAY(sc_token) sc_tokens;

/* The k that makes the list shortest, judging by at most `samples` of its entries. */
unsigned sc_tokens_best_bits(const sc_tokens *tokens, size_t samples);
/* Writes the section and empties the list. Returns how many sections that made: 1, or 0 for an empty list. */
size_t sc_tokens_write(sc_tokens *tokens, unsigned code, unsigned bits, sc_buffer *out);
