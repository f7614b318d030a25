/* A media file is one picture, clip or sound in the media library. A scene names it by the path "media:NAME". */
#pragma once

#include <stdint.h>

#include "shared/buffer.h"
#include "shared/error.h"

#define SC_LIBRARY_PREFIX "media:"

enum { SC_MAX_MEDIA_NAME_BYTES = 200 };

typedef enum { SC_FILE_PICTURE, SC_FILE_VIDEO, SC_FILE_SOUND, SC_FILE_KIND_COUNT } sc_library_kind;
extern const char *const sc_library_kind_names[SC_FILE_KIND_COUNT];

typedef struct {
    char *name;
    char *warning; /* This says why some viewers cannot play the file, or is NULL. */
    sc_library_kind kind;
    uint64_t bytes;
    uint32_t width, height;  /* A sound has no size. */
    double duration;         /* The duration is in seconds. A picture has none. */
    char thumbnail_type[16]; /* This is the media type of the thumbnail, or "" for a sound. */
    double modified;         /* This is Unix time, in seconds. */
} sc_library_file;

/* Frees the name and the warning. */
void sc_library_file_finish(sc_library_file *file);

/* Returns the name in Unicode's composed form, so that "é" typed and "é" from a Mac's file name are one name. Returns
 * NULL if it cannot be the name of a file in the library. The caller frees the result. */
char *sc_library_clean_name(const char *name, sc_error *err);
/* Writes the file as a JSON object. The API answers with this, and the library's folder records it. */
void sc_library_file_write(sc_buffer *out, const sc_library_file *file);
/* Reads such an object into every field but the name. */
bool sc_library_file_read(sc_bytes json, sc_library_file *file);
