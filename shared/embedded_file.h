/* A file that scripts/embed-files has linked into a program. */
#pragma once

#include <stddef.h>

/* A table of these ends with a NULL name. */
typedef struct {
    const char *name;
    size_t size;
    const char *data; /* A zero byte, which `size` does not count, follows the data. */
} sc_embedded_file;
