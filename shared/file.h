/* Reads and writes whole files. Errors name the path and the cause. */
#pragma once

#include "shared/buffer.h"
#include "shared/error.h"

/* Returns a file's bytes followed by a NUL, or NULL if it cannot be read or is larger than `max_size`. */
sc_buffer *sc_file_read(const char *path, size_t max_size, sc_error *err);
/* Writes a temporary file, syncs it and renames it, so that a power cut leaves the old file or the new one. */
bool sc_file_replace(const char *path, sc_bytes bytes, unsigned mode, sc_error *err);
/* Does the same, and syncs the folder too, so that a power cut after this call leaves the new file. */
bool sc_file_replace_durably(const char *path, sc_bytes bytes, unsigned mode, sc_error *err);
/* A rename or a removal survives a power cut only once its folder has been synced. */
void sc_file_sync_folder(const char *path);
/* Returns $TMPDIR, or else /var/tmp. /tmp is often in memory, and so is no place for large files. */
const char *sc_file_temporary_folder(void);
/* Opens a new file that has no name, and so goes when the process does. Returns -1 with errno set if it cannot. */
int sc_file_create_unnamed(const char *folder);
/* Writes all of the bytes to an open file. On failure, errno says why. */
bool sc_file_write_all(int file, sc_bytes bytes);
/* Makes the folder and those above it. */
bool sc_file_make_folder(const char *path, unsigned mode, sc_error *err);
/* Renames a damaged file to PATH.damaged-TIME, replacing nothing. Returns the new path, or NULL. */
char *sc_file_set_aside(const char *path, sc_error *err);
