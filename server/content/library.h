/* The images and sheets that a show has loaded. An asset is in use while somebody else holds its buffer. */
#pragma once

#include "server/content/cache.h"
#include "server/content/content.h"
#include "server/content/sheet.h"

/* An image, or a sheet with its image. Borrowed until the next file is loaded. */
typedef struct {
    sc_buffer *bytes;   /* of the image */
    sc_picture picture; /* all of the image, upright */
    sc_sheet *sheet;    /* NULL for an image */
} sc_loaded;

typedef struct {
    const sc_content_desc *folder;
    sc_cache *films; /* swept to find out which assets are still in use */
    struct sc_library_file *files;
    struct sc_library_asset *assets;
    uint64_t bytes, kept_bytes;
} sc_library;

typedef enum { SC_LOAD_IMAGE, SC_LOAD_SHEET, SC_LOAD_EITHER } sc_load_as;

void sc_library_finish(sc_library *library);
/* Reads it unless it is held already. The error names the file. */
const sc_loaded *sc_library_load(sc_library *library, const char *path, sc_load_as as, sc_error *err);
/* One transparent pixel. */
sc_loaded sc_library_blank(sc_library *library);
const sc_asset *sc_library_asset(const sc_library *library, sc_asset_id id);
