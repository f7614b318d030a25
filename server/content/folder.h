/* The files of a scene's folder, by the names that people give them on any system. */
#pragma once

#include "server/content/content.h"

enum { SC_MAX_PATH_BYTES = 1024 };

/* Returns the path, from malloc, with `/` between its parts and without `.` and `..`. Returns NULL if the path is empty
 * or absolute, or leaves the folder. */
char *sc_folder_clean_path(const char *path, sc_error *err);
/* Reads a file. Where no name matches exactly, a name that differs only in letter case or Unicode form is used. A NUL
 * follows the bytes, and an error names the path. */
sc_buffer *sc_folder_read(const sc_content_desc *folder, const char *path, size_t max_size, sc_error *err);
/* Returns a key that is equal for UTF-8 names that differ only in letter case or Unicode form. Release it with g_free.
 * */
char *sc_folder_fold_name(const char *name);
