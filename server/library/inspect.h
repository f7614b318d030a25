/* An upload is not trusted, so a child process decodes it before it enters the library. */
#pragma once

#include "server/library/media_file.h"

/* Decodes the file at `path`, and fills in the kind, the size in pixels and the duration of `file`, whose name is set.
 * *thumbnail becomes a small picture, or NULL for a sound. This blocks, and any thread may call it. */
bool sc_library_inspect(const char *path, sc_library_file *file, sc_buffer **thumbnail, sc_error *err);
