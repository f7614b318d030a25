/* Helpers for uthash tables. */
#pragma once

#include <stdlib.h>
#include <uthash.h>

/* Empties a table whose entries own nothing, and frees them. Their handle must be named `hh`. */
#define SC_TABLE_FREE(table)                                                                                           \
    do {                                                                                                               \
        __typeof__(table) sc_entry = (table);                                                                          \
        HASH_CLEAR(hh, table);                                                                                         \
        for (__typeof__(table) sc_next; sc_entry; sc_entry = sc_next) {                                                \
            sc_next = sc_entry->hh.next;                                                                               \
            free(sc_entry);                                                                                            \
        }                                                                                                              \
    } while (0)
