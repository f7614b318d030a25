/* The files that a scene has asked every client to fetch, and the list of their assets. */
#pragma once

#include "server/content/file_table.h"

/* A zeroed list is empty. */
typedef struct {
    SC_ARRAY(sc_loaded *) files; /* Each holds a reference. */
    size_t frame_count;          /* This counts the frames of the files' images, equal ones included. */
    uint64_t version;            /* This rises with every change. */
    uint64_t listed_version;
    SC_ARRAY(sc_asset_id) assets;
    SC_ARRAY(sc_media_file) media; /* These are the clips among the files. */
} sc_preload_list;

void sc_preload_list_finish(sc_preload_list *list);
/* Adding a file that is in the list does nothing, and so does removing one that is not. */
bool sc_preload_list_add(sc_preload_list *list, sc_loaded *loaded, sc_error *err);
void sc_preload_list_remove(sc_preload_list *list, sc_loaded *loaded);
/* Returns each asset once, in the order of the files. */
const sc_asset_id *sc_preload_list_assets(sc_preload_list *list, size_t *count);
const sc_media_file *sc_preload_list_media(sc_preload_list *list, size_t *count);
