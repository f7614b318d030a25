/* The files of a scene's folder, by the names that people give them on any system. */
#pragma once

#include "server/content/content.h"

enum { SC_MAX_PATH_BYTES = 1024 };

/* The path with `/` between its parts and without `.` and `..`, from malloc. NULL if it is empty, absolute or leaves
 * the folder. */
char *sc_folder_clean_path(const char *path, sc_error *err);
/* Where no name fits exactly, takes the one that differs only in letter case or Unicode form. A NUL follows the bytes.
 * The error names the path. */
sc_buffer *sc_folder_read(const sc_content_desc *folder, const char *path, size_t max_size, sc_error *err);
/* The same for names that differ only in letter case or Unicode form. `name` is UTF-8; release with g_free. */
char *sc_folder_fold_name(const char *name);
