/* The catalog lists the resources that a stream's viewers hold. Each is sent when a node first shows it, and is
 * forgotten when none does. */
#pragma once

#include "protocol/features.h"
#include "protocol/resource.h"
#include "shared/buffer.h"
#include "shared/memory.h"

/* This many recently used glyphs are kept, because a label that changes is likely to need them again. */
enum { SC_IDLE_GLYPHS = 512 };

typedef struct sc_catalog_entry sc_catalog_entry;

typedef struct {
    /* The table is keyed by resource and is in order of sending, so parts come before their owners. */
    sc_catalog_entry *entries;
    sc_catalog_entry *unsent; /* This is the first entry that has not been sent. */
    sc_catalog_entry *idle;   /* The idle entries are listed oldest first. */
    size_t idle_count;
    SC_ARRAY(sc_catalog_entry *) by_id;
    SC_ARRAY(uint32_t) unused, free_ids;
    struct sc_catalog_image *images;
    uint64_t image_tick;
    SC_ARRAY(uint32_t) grown; /* The paths with these ids have gained points on this tick. */
    uint32_t points_hash;     /* This is the sum of the paths' terms in the second hash. */
    sc_feature_set features;  /* The resources that have ever been in the catalog need these features. */
} sc_catalog;

void sc_catalog_finish(sc_catalog *catalog);

/* Counts one more use of a resource and returns its id, or 0 for NULL. */
uint32_t sc_catalog_use(sc_catalog *catalog, sc_resource *resource, uint64_t tick);
/* Counts one use fewer. It accepts 0. */
void sc_catalog_unuse(sc_catalog *catalog, uint32_t id);
/* Notes that a path may have gained points. It accepts 0. */
void sc_catalog_note_growth(sc_catalog *catalog, uint32_t id);
/* Returns how many points viewers had of a path before the last delta that added to it. */
uint32_t sc_catalog_earlier_points(const sc_catalog *catalog, uint32_t id);

/* These return how many sections they wrote. */
size_t sc_catalog_write_all(const sc_catalog *catalog, sc_buffer *out);
size_t sc_catalog_write_new(sc_catalog *catalog, sc_buffer *out);
/* Drops the resources that are unused at the end of a tick. Their ids are free from the next tick. */
size_t sc_catalog_write_forgotten(sc_catalog *catalog, sc_buffer *out);
