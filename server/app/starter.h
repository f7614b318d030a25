/* scenecast-server --init: a first scene with its editor set-up, from files that are linked into the server. */
#pragma once

#include "shared/embedded_file.h"
#include "shared/error.h"

/* mk/embed.mk makes this table. */
extern const sc_embedded_file sc_starter_files[];

/* Writes the starter files, creating the folder if needed, and prints what to run. Writes nothing if any of the files
 * exists. */
bool sc_starter_write(const char *folder, sc_error *err);
