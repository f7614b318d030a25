/* scenecast-server --init: a first scene with its editor set-up, from files that are linked into the server. */
#pragma once

#include "shared/error.h"

typedef struct {
    const char *name, *text;
} sc_starter_file;

/* Made by the build; ends with a NULL name. */
extern const sc_starter_file sc_starter_files[];

/* Makes the folder if need be, and says what to run. Writes nothing if any of the files is there already. */
bool sc_starter_write(const char *folder, sc_error *err);
