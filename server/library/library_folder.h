/* This module keeps the media library on disk. Every function may block. The folder holds:
 *
 *     format           the version of this layout, as a line of text
 *     files/NAME       the file as it was uploaded
 *     info/NAME.json   what the check found, and info/NAME.thumbnail, a small picture
 *     incoming/        uploads that are under way
 *
 * One rename into files/ is the whole of an upload, so a crash leaves the old file or the new one. A record in info/ is
 * removed before that rename and written after it, and a file without a record is checked again at the next start. */
#pragma once

#include "server/library/media_file.h"

enum { SC_LIBRARY_FORMAT = 1 };

typedef enum {
    SC_LIBRARY_DONE,
    SC_LIBRARY_REFUSED,   /* The file is no picture, clip or sound that can be shown. */
    SC_LIBRARY_TOO_LARGE, /* The file is larger than SC_MAX_UPLOAD_BYTES. */
    SC_LIBRARY_NOT_SAVED, /* The disk or the library is full, or a write failed. */
} sc_library_outcome;

/* Lists the files, and removes what interrupted uploads left. `visit` takes over each file. A folder that does
 * not exist is an empty library, and is not made. A folder of a newer format is refused and left as it is. */
bool sc_library_folder_open(const char *root, void (*visit)(void *context, sc_library_file file), void *context,
                            sc_error *err);
/* Removes the folder and all that it holds. */
void sc_library_folder_erase(const char *root);

/* Checks that `bytes` more would leave the disk room for the store. */
bool sc_library_folder_has_room(const char *root, uint64_t bytes, sc_error *err);
/* Creates a file for an upload, and the folder if need be. Returns a descriptor and sets *path, or returns -1. */
int sc_library_folder_begin(const char *root, char **path, sc_error *err);
/* Checks the finished upload at `path`, moves it into the library, and fills in `file`, whose name is set. */
sc_library_outcome sc_library_folder_install(const char *root, const char *path, sc_library_file *file, sc_error *err);
bool sc_library_folder_remove(const char *root, const char *name, sc_error *err);

/* The caller frees these paths. */
char *sc_library_original_path(const char *root, const char *name);
char *sc_library_thumbnail_path(const char *root, const char *name);
