/* A motion list is the body of a motion section. Each entry has a slot and a value, and mostly takes one byte. */
#pragma once

#include "shared/buffer.h"
#include "shared/memory.h"

typedef struct {
    uint32_t slot, u;
} sc_motion_entry;

/* The entries are in rising order of slot. */
typedef SC_ARRAY(sc_motion_entry) sc_motion_list;

/* Returns the k that makes the list shortest, judging by at most `samples` of its entries. */
unsigned sc_motion_list_best_bits(const sc_motion_list *list, size_t samples);
/* Writes the section and empties the list. Returns how many sections that made: 1, or 0 for an empty list. */
size_t sc_motion_list_write(sc_motion_list *list, unsigned code, unsigned bits, sc_buffer *out);
