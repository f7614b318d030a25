/* A hash index of a node table's names. sc_node_table_find builds it when a search turns out to be long, and it is
 * dropped when the table's array of names grows. */
#pragma once

#include "protocol/node_table.h"

/* Each does nothing if the table has no index or the slot has no name. */
void sc_name_index_add(sc_node_table *table, uint32_t slot);
void sc_name_index_remove(sc_node_table *table, uint32_t slot);
void sc_name_index_drop(sc_node_table *table);

/* A bucket lists the slots whose names have one hash. */
typedef struct {
    uint32_t first, count;
} sc_name_bucket;

/* Returns the bucket that holds every slot with this name, among others. Builds the index if there is none. */
sc_name_bucket sc_name_index_bucket(sc_node_table *table, const char *name, size_t size);
/* Returns the slot after `slot` in its bucket. */
uint32_t sc_name_index_next(const sc_node_table *table, uint32_t slot);
