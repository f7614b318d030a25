/* The media library holds the pictures, clips and sounds that people upload. Its list is in memory, and two workers do
 * all the work on disk: one writes uploads as they arrive, and the other checks, installs and removes files. A change
 * appears in the list when its SC_INPUT_LIBRARY is applied. Call every function from the tick's thread. */
#pragma once

#include "server/input/queue.h"
#include "server/library/library_folder.h"

#define SC_MAX_UPLOAD_BYTES ((uint64_t)2000 * 1000 * 1000)
enum { SC_MAX_LIBRARY_FILES = 10000, SC_MAX_UPLOADS = 128 };

typedef struct sc_library sc_library;

typedef struct {
    const char *state_folder; /* If this is NULL, the files go in a temporary folder, which is removed at the end. */
    sc_input_queue *inputs;
    void *context;
    /* This hook is called once the list shows that a file was added, replaced or removed. */
    void (*on_change)(void *context, const char *name);
} sc_library_desc;

/* Reads the list. Nothing is made on disk before the first upload. */
sc_library *sc_library_create(const sc_library_desc *desc, sc_error *err);
/* Waits for the workers, and drops the uploads that are under way without calling back. Accepts NULL. */
void sc_library_destroy(sc_library *library);

/* Returns the library's folder, for sc_library_original_path and sc_library_thumbnail_path. */
const char *sc_library_root(const sc_library *library);
/* Returns the folder that holds the files themselves, and nothing else. It may not exist yet. */
const char *sc_library_files_folder(const sc_library *library);
/* Returns the files in order of name. They are borrowed until the next input is applied, as is what find returns. */
const sc_library_file *sc_library_list(const sc_library *library, size_t *count);
const sc_library_file *sc_library_find(const sc_library *library, const char *name);
/* Finds the file that a path "media:NAME" names. Returns NULL for any other path. */
const sc_library_file *sc_library_find_path(const sc_library *library, const char *path);

/* Hands what has arrived to the workers, and posts an input for each change that they have ended. Call it each tick. */
void sc_library_poll(sc_library *library);
void sc_library_apply(sc_library *library, const sc_input *input);

/* ---- Changes. */

typedef struct {
    sc_library_outcome outcome;
    const char *name;
    const char *failure; /* This says why the outcome is not SC_LIBRARY_DONE. Nothing has changed then. */
    bool replaced;       /* A file of that name was there before. */
} sc_library_result;

/* This is called once, from sc_library_apply. */
typedef void sc_library_callback(void *context, const sc_library_result *result);

typedef struct sc_upload sc_upload;

/* Returns NULL if the name is invalid, or if SC_MAX_UPLOADS are under way. */
sc_upload *sc_upload_begin(sc_library *library, const char *name, sc_error *err);
/* Copies the bytes. After a failure they are dropped, and the callback of sc_upload_finish gets the cause. */
void sc_upload_write(sc_upload *upload, sc_bytes bytes);
/* Returns true while the disk is behind. The source should then pause, and ask again on a later tick. */
bool sc_upload_is_backlogged(const sc_upload *upload);
/* Checks the file and puts it in the library. The upload is freed after the callback. */
void sc_upload_finish(sc_upload *upload, sc_library_callback *done, void *context);
/* Drops an upload. If it was finished already it may still enter the library, but its callback is not called. */
void sc_upload_abort(sc_upload *upload);

/* Removes a file that is in the list. */
void sc_library_remove(sc_library *library, const char *name, sc_library_callback *done, void *context);
