/* The files of the browser viewer and the console, built into the program so that it needs no files beside it.
 * mk/web.mk generates the table: it holds the built files, or else a page that says which build tool was missing. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    const char *path;       /* "/", "/console", "/viewer-4KQ2ZD7A.js" */
    const char *media_type; /* The value of Content-Type. */
    int status;             /* The status is 200, or 503 for the page that stands in for unbuilt ones. */
    bool immutable;         /* The path holds a hash of the content, so the file may be cached for ever. */
    const uint8_t *bytes;
    size_t size;
    const uint8_t *gzipped; /* This is NULL if the file has no compressed form. */
    size_t gzipped_size;
} sc_web_file;

extern const sc_web_file sc_web_files[];
extern const size_t sc_web_file_count;
