/* The browser viewer and the console, built into the program so that it needs no files beside it. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    const char *path;       /* "/", "/console", "/viewer-4KQ2ZD7A.js" */
    const char *media_type; /* for Content-Type */
    int status;             /* 200, or 503 for the page that says why this program was built without the others */
    bool immutable;         /* the path holds a hash of the content, so it may be cached for ever */
    const uint8_t *bytes;
    size_t size;
    const uint8_t *gzipped; /* NULL if there is no such form */
    size_t gzipped_size;
} sc_web_file;

/* `path` begins with a slash and has no query. NULL if there is no such file; what is returned lasts for ever. */
const sc_web_file *sc_web_find(const char *path);
