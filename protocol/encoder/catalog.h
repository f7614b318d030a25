/* The resources that a stream's viewers hold. Each is sent when a node first shows it and forgotten when none does. */
#pragma once

#include "protocol/resource.h"
#include "shared/buffer.h"
#include "shared/memory.h"

/* Unused glyphs that are kept, the most recent first, because a label that changes is likely to need them again. */
enum { SC_IDLE_GLYPHS = 512 };

typedef struct sc_catalog_entry sc_catalog_entry;

typedef struct {
    sc_catalog_entry *entries; /* by resource, in the order of sending, which puts glyphs before their texts */
    sc_catalog_entry *unsent;  /* the first of those not yet sent */
    sc_catalog_entry *idle;    /* oldest first */
    size_t idle_count;
    SC_ARRAY(sc_catalog_entry *) by_id;
    SC_ARRAY(uint32_t) unused, free_ids;
    struct sc_catalog_image *images;
    uint64_t image_tick;
} sc_catalog;

void sc_catalog_finish(sc_catalog *catalog);

/* Counts one more use and returns its id; 0 for NULL. */
uint32_t sc_catalog_use(sc_catalog *catalog, sc_resource *resource, uint64_t tick);
/* Accepts 0. */
void sc_catalog_unuse(sc_catalog *catalog, uint32_t id);

/* These return how many sections they wrote. */
size_t sc_catalog_write_all(const sc_catalog *catalog, sc_buffer *out);
size_t sc_catalog_write_new(sc_catalog *catalog, sc_buffer *out);
/* Drops what is unused at the end of a tick. Its ids are free from the next one. */
size_t sc_catalog_write_forgotten(sc_catalog *catalog, sc_buffer *out);
