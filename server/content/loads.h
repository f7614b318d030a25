/* A load reads and checks a file on a worker, and then puts it in a show's file table. */
#pragma once

#include "server/content/preload_list.h"
#include "server/content/service.h"

/* Set the first three fields, and zero the rest. */
typedef struct {
    sc_content_service *service;
    sc_file_table *files;
    sc_preload_list *preloads;
    struct sc_load *pending;
    size_t pending_count;
    bool has_replaced; /* A replacement has been read since the owner last cleared this. */
} sc_loads;

/* Cancels the loads that are under way. */
void sc_loads_finish(sc_loads *loads);

/* Starts a load, and returns its id, or 0 if it cannot start. Its end is an SC_INPUT_LOADED with that id. */
uint64_t sc_loads_start(sc_loads *loads, const char *path, sc_error *err);
/* Reads a file again if it is loaded or being loaded, under any spelling of its path, and marks what was there as
 * replaced. Nothing is announced. */
void sc_loads_replace(sc_loads *loads, const char *path);
