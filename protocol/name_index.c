#include "protocol/name_index.h"

#include <string.h>
#include <uthash.h>

typedef struct {
    uint32_t prev, next;
} bucket_link;

/* A bucket's slots form a ring. uthash would take 56 bytes for each slot, where this takes 16. */
struct sc_name_index {
    size_t size; /* This is the number of buckets, and of links. */
    sc_name_bucket *buckets;
    bucket_link *links;
};

static sc_name_bucket *bucket_of(const struct sc_name_index *index, const char *name, size_t size) {
    uint32_t hash;
    HASH_FNV(name, size, hash);
    return &index->buckets[hash % index->size];
}

void sc_name_index_add(sc_node_table *table, uint32_t slot) {
    const char *name = sc_node_table_name(table, slot);
    if (!table->name_index || !name) return;
    sc_name_bucket *bucket = bucket_of(table->name_index, name, strlen(name));
    bucket_link *links = table->name_index->links;
    if (!bucket->count++) bucket->first = links[slot].prev = slot;
    links[slot] = (bucket_link){links[bucket->first].prev, bucket->first};
    links[links[slot].prev].next = slot;
    links[bucket->first].prev = slot;
}

void sc_name_index_remove(sc_node_table *table, uint32_t slot) {
    const char *name = sc_node_table_name(table, slot);
    if (!table->name_index || !name) return;
    sc_name_bucket *bucket = bucket_of(table->name_index, name, strlen(name));
    bucket_link *links = table->name_index->links, link = links[slot];
    links[link.prev].next = link.next;
    links[link.next].prev = link.prev;
    bucket->count--;
    if (bucket->first == slot) bucket->first = link.next;
}

void sc_name_index_drop(sc_node_table *table) {
    if (!table->name_index) return;
    free(table->name_index->buckets);
    free(table->name_index->links);
    free(table->name_index);
    table->name_index = NULL;
}

sc_name_bucket sc_name_index_bucket(sc_node_table *table, const char *name, size_t size) {
    if (!table->name_index) {
        size_t slots = table->name_capacity | 1;
        table->name_index = SC_NEW(struct sc_name_index);
        *table->name_index = (struct sc_name_index){slots, sc_alloc(slots, sizeof(sc_name_bucket)),
                                                    sc_alloc(slots, sizeof(bucket_link))};
        for (uint32_t slot = 0; slot < table->name_capacity; slot++) sc_name_index_add(table, slot);
    }
    return *bucket_of(table->name_index, name, size);
}

uint32_t sc_name_index_next(const sc_node_table *table, uint32_t slot) { return table->name_index->links[slot].next; }
