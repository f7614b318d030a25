/* The images and sheets that a show has loaded. An asset is in use while anything else holds its buffer. */
#pragma once

#include "server/content/cache.h"
#include "server/content/content.h"
#include "server/content/sheet.h"

/* A loaded image, or a sheet with its image. It is borrowed until the next file is loaded. */
typedef struct {
    sc_buffer *bytes;   /* These are the image's bytes. */
    sc_picture picture; /* This picture covers the whole image, upright. */
    sc_sheet *sheet;    /* The sheet is NULL for a plain image. */
} sc_loaded;

typedef struct {
    const sc_content_desc *folder;
    sc_cache *frame_lists; /* This cache is swept to find out which assets are still in use. */
    struct sc_image_table_file *files;
    struct sc_image_table_asset *assets;
    uint64_t bytes, kept_bytes;
} sc_image_table;

typedef enum { SC_LOAD_IMAGE, SC_LOAD_SHEET, SC_LOAD_EITHER } sc_load_as;

void sc_image_table_finish(sc_image_table *table);
/* Reads the file unless it is already loaded. An error names the file. */
const sc_loaded *sc_image_table_load(sc_image_table *table, const char *path, sc_load_as as, sc_error *err);
/* Returns an image of one transparent pixel. */
sc_loaded sc_image_table_blank(sc_image_table *table);
const sc_asset *sc_image_table_asset(const sc_image_table *table, sc_asset_id id);
