/* The files of a scene's folder, by the names that people give them on any system, and those of the media library. */
#pragma once

#include "shared/buffer.h"
#include "shared/error.h"

enum { SC_MAX_PATH_BYTES = 1024 };

#define SC_UPLOAD_PREFIX "media:"

typedef struct {
    const char *scene;   /* Paths are relative to this folder and cannot leave it. It is NULL if there is no scene. */
    const char *uploads; /* The path "media:NAME" is the file NAME in this folder, which may be NULL. */
    void *context;
    /* This optional hook is called just before each attempt to read a scene's file, so that --watch can follow it. */
    void (*on_file)(void *context, const char *path);
} sc_folder;

static inline bool sc_folder_is_upload(const char *path) { return !strncmp(path, SC_UPLOAD_PREFIX, 6); }

/* Returns whether the path ends in a dot and one of the endings, in any letter case. The list ends with NULL. */
bool sc_path_has_ending(const char *path, const char *const *endings);

/* Returns the path, from malloc, with `/` between its parts and without `.` and `..`. Returns NULL if the path is empty
 * or absolute, or leaves the folder. */
char *sc_folder_clean_path(const char *path, sc_error *err);
/* Returns where a plain file lies on disk, from malloc. Where no name matches exactly, a name that differs only in
 * letter case or Unicode form is used. An error names the path. */
char *sc_folder_find(const sc_folder *folder, const char *path, sc_error *err);
/* Finds a file and reads it. A NUL follows the bytes. */
sc_buffer *sc_folder_read(const sc_folder *folder, const char *path, size_t max_size, sc_error *err);
/* Returns a key that is equal for UTF-8 names that differ only in letter case or Unicode form. Release it with
 * g_free. */
char *sc_folder_fold_name(const char *name);
