/* The pictures, sheets and clips that one show has loaded, by their paths. A show keeps what it first read at a path,
 * until sc.load reads the file again or nothing uses it any more. */
#pragma once

#include <uthash.h>

#include "server/content/cache.h"
#include "server/content/clip_store.h"
#include "server/content/sheet.h"
#include "server/engine/particles.h"

/* A loaded file is a picture, a sheet with the images of its pages, or a clip with its poster, if it has one. */
typedef struct {
    uint32_t references;
    char *path; /* The path is clean. */
    SC_ARRAY(sc_image *) images;
    sc_sheet *sheet;              /* The sheet is NULL for a picture. */
    sc_clip_file *clip;           /* The clip is NULL unless the file is a video or a sound. */
    sc_emitter_settings *emitter; /* A particle file has these settings, and one image. */
    sc_asset_id signature;        /* Two files with the same signature look the same. */
    uint64_t bytes;
    uint64_t read_order;      /* This is the table's `read_count` from when the reading began. */
    bool awaits_use;          /* sc.load has read the file, and no sprite has shown it yet. */
    bool preloaded, replaced; /* `replaced` asks the sprites that show the file to take the new one at its path. */
    unsigned advice_given;    /* These bits say what has been logged about the file. */
    UT_hash_handle hh;
} sc_loaded;

typedef enum { SC_LOAD_IMAGE, SC_LOAD_SHEET, SC_LOAD_PARTICLES, SC_LOAD_CLIP, SC_LOAD_EITHER } sc_load_as;

/* Reads a file without a table, and returns a new reference. Any thread may call this. An error names the file. */
sc_loaded *sc_loaded_read(sc_image_store *store, sc_clip_store *clips, const sc_folder *folder, const char *clean_path,
                          sc_load_as as, const atomic_bool *cancelled, sc_error *err);
/* Returns what the file was read as, which is never SC_LOAD_EITHER. */
sc_load_as sc_loaded_type(const sc_loaded *loaded);
sc_loaded *sc_loaded_retain(sc_loaded *loaded);
/* Accepts NULL. */
void sc_loaded_release(sc_loaded *loaded);

/* Set the first four fields, and zero the rest. */
typedef struct {
    sc_image_store *store;
    const sc_folder *folder;
    sc_cache *frame_lists; /* This cache is swept to find out which files are still in use. */
    sc_clip_store *clips;
    sc_loaded *files;
    uint64_t generation; /* This rises whenever a path comes to mean another picture. */
    uint64_t read_count; /* This many reads have begun. */
    uint64_t added_bytes;
} sc_file_table;

void sc_file_table_finish(sc_file_table *table);

/* These two return a file that is borrowed until the next is loaded or added. */

/* Reads the file unless it is already loaded. */
sc_loaded *sc_file_table_load(sc_file_table *table, const char *path, sc_load_as as, sc_error *err);
/* Returns NULL unless the file is loaded. */
sc_loaded *sc_file_table_find(const sc_file_table *table, const char *clean_path);

/* Takes over a file that a worker has read. It takes the place of what was at its path, unless the two look the same or
 * that one's reading began later. Returns the one that is then in the table. */
sc_loaded *sc_file_table_add(sc_file_table *table, sc_loaded *loaded);
/* Lets go of the files and images that nothing uses, if enough has been loaded since it last did. */
void sc_file_table_trim(sc_file_table *table);
/* Closes the deleted clips that nothing uses. Until then, the disk cannot reuse their space. */
void sc_file_table_close_deleted_clips(sc_file_table *table);
