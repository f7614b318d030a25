/* A text file that scripts/embed-files has linked into a program. */
#pragma once

/* A table of these ends with a NULL name. */
typedef struct {
    const char *name, *text;
} sc_embedded_file;
