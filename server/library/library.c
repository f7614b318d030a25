#include "server/library/library.h"

#include <assert.h>
#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/random.h>
#include <unistd.h>
#include <utlist.h>

#include "server/net/worker.h"
#include "shared/file.h"
#include "shared/memory.h"
#include "shared/signals.h"

/* An upload reaches its writer in chunks. Sources pause while this many bytes, of all uploads together, are
 * unwritten. */
enum { CHUNK_BYTES = 256 * 1024, MAX_BACKLOG_BYTES = 8 * 1024 * 1024 };

typedef enum { INSTALL, DISCARD, REMOVE } library_action;
typedef enum {
    RECEIVING,
    FLUSHING,   /* The source has ended, and the writer still has chunks. */
    INSTALLING, /* The installer has the upload. */
    REPORTED,   /* The upload's input waits in the queue. */
} upload_step;

/* A removal is an upload with no bytes and the action REMOVE, so that it keeps its place among the others. */
struct sc_upload {
    sc_job job;
    struct sc_upload *prev, *next;
    sc_library *library;
    uint64_t id;
    upload_step step;
    library_action action;
    sc_buffer *filling;
    size_t chunks_with_writer;
    sc_library_callback *done;
    void *context;

    /* Whichever worker has the upload owns the fields below. */
    sc_library_file file;
    char *path;
    int descriptor;
    sc_library_outcome outcome;
    sc_error failure;
};

typedef struct {
    sc_job job;
    sc_upload *upload;
    sc_buffer *bytes;
} upload_chunk;

struct sc_library {
    sc_library_desc desc;
    char *root, *files_folder;
    SC_ARRAY(sc_library_file) files;
    sc_upload *uploads;
    size_t upload_count, backlog_bytes;
    uint64_t last_id;
    sc_worker *writer, *installer; /* These are NULL until the first change. */
};

/* ---- The list. */

/* Returns the index of the first file whose name is not before `name`. */
static size_t place_of(const sc_library *library, const char *name) {
    size_t low = 0;
    for (size_t high = library->files.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (strcmp(library->files.items[middle].name, name) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

const sc_library_file *sc_library_find(const sc_library *library, const char *name) {
    size_t index = place_of(library, name);
    bool found = index < library->files.count && strcmp(library->files.items[index].name, name) == 0;
    return found ? &library->files.items[index] : NULL;
}

const sc_library_file *sc_library_find_path(const sc_library *library, const char *path) {
    size_t size = strlen(SC_LIBRARY_PREFIX);
    return strncmp(path, SC_LIBRARY_PREFIX, size) == 0 ? sc_library_find(library, path + size) : NULL;
}

const sc_library_file *sc_library_list(const sc_library *library, size_t *count) {
    *count = library->files.count;
    return library->files.items;
}

const char *sc_library_root(const sc_library *library) { return library->root; }
const char *sc_library_files_folder(const sc_library *library) { return library->files_folder; }

/* Returns whether the list had a file of that name. */
static bool unlist(sc_library *library, const char *name) {
    if (!sc_library_find(library, name)) return false;
    size_t index = place_of(library, name);
    sc_library_file *file = &library->files.items[index];
    sc_library_file_finish(file);
    memmove(file, file + 1, (--library->files.count - index) * sizeof *file);
    return true;
}

/* The list takes over the file's strings. */
static void list(void *context, sc_library_file file) {
    sc_library *library = context;
    size_t index = place_of(library, file.name);
    SC_PUSH(library->files, file);
    sc_library_file *place = &library->files.items[index];
    memmove(place + 1, place, (library->files.count - 1 - index) * sizeof file);
    *place = file;
}

/* ---- The workers. */

static bool fail_write(sc_error *err) { return sc_fail(err, "the server cannot write it: %s", strerror(errno)); }

static sc_library_outcome append(sc_upload *upload, sc_bytes bytes) {
    const char *root = upload->library->root;
    sc_error *err = &upload->failure;
    upload->file.bytes += bytes.size;
    if (upload->file.bytes > SC_MAX_UPLOAD_BYTES) {
        sc_error_set(err, "it is larger than the limit of %" PRIu64 " bytes", SC_MAX_UPLOAD_BYTES);
        return SC_LIBRARY_TOO_LARGE;
    }
    if (!upload->path) upload->descriptor = sc_library_folder_begin(root, &upload->path, err);
    bool written = upload->descriptor >= 0 && sc_library_folder_has_room(root, bytes.size, err) &&
                   (sc_file_write_all(upload->descriptor, bytes) || fail_write(err));
    return written ? SC_LIBRARY_DONE : SC_LIBRARY_NOT_SAVED;
}

static void discard_temporary(sc_upload *upload) {
    if (upload->descriptor < 0) return;
    unlink(upload->path);
    close(upload->descriptor);
    upload->descriptor = -1;
}

static void write_chunks(void *context, sc_job *jobs) {
    (void)context;
    for (sc_job *job = jobs; job; job = job->next) {
        const upload_chunk *chunk = (const upload_chunk *)job;
        sc_upload *upload = chunk->upload;
        if (upload->outcome == SC_LIBRARY_DONE) upload->outcome = append(upload, sc_buffer_bytes(chunk->bytes));
        if (upload->outcome != SC_LIBRARY_DONE) discard_temporary(upload); /* This gives a full disk its room back. */
    }
}

static sc_library_outcome install(sc_upload *upload) {
    if (!upload->file.bytes) {
        sc_error_set(&upload->failure, "the file is empty");
        return SC_LIBRARY_REFUSED;
    }
    if (fsync(upload->descriptor) != 0 && !fail_write(&upload->failure)) return SC_LIBRARY_NOT_SAVED;
    return sc_library_folder_install(upload->library->root, upload->path, &upload->file, &upload->failure);
}

static void carry_out_actions(void *context, sc_job *jobs) {
    const sc_library *library = context;
    for (sc_job *job = jobs; job; job = job->next) {
        sc_upload *upload = (sc_upload *)job;
        if (upload->action == INSTALL && upload->outcome == SC_LIBRARY_DONE) upload->outcome = install(upload);
        if (upload->action == REMOVE && !sc_library_folder_remove(library->root, upload->file.name, &upload->failure))
            upload->outcome = SC_LIBRARY_NOT_SAVED;
        discard_temporary(upload);
    }
}

/* ---- Uploads, on the tick's thread. */

static bool start_workers(sc_library *library, sc_error *err) {
    sc_signal_ignore(SIGXFSZ); /* A limit on file size then fails the write, as a full disk does. */
    if (!library->writer) library->writer = sc_worker_create(write_chunks, library);
    if (!library->installer) library->installer = sc_worker_create(carry_out_actions, library);
    return (library->writer && library->installer) || sc_fail(err, "cannot start the media library's threads");
}

sc_upload *sc_upload_begin(sc_library *library, const char *name, sc_error *err) {
    if (library->upload_count >= SC_MAX_UPLOADS) {
        sc_error_set(err, "the media library takes at most %d changes at once", SC_MAX_UPLOADS);
        return NULL;
    }
    char *clean = start_workers(library, err) ? sc_library_clean_name(name, err) : NULL;
    if (!clean) return NULL;
    sc_upload *upload = SC_NEW(sc_upload);
    *upload = (sc_upload){.library = library, .id = ++library->last_id, .file.name = clean, .descriptor = -1};
    if (!sc_library_find(library, clean) && library->files.count >= SC_MAX_LIBRARY_FILES) {
        upload->outcome = SC_LIBRARY_NOT_SAVED;
        sc_error_set(&upload->failure, "the media library holds at most %d files", SC_MAX_LIBRARY_FILES);
    }
    DL_APPEND(library->uploads, upload);
    library->upload_count++;
    return upload;
}

static void submit_chunk(sc_upload *upload) {
    if (!upload->filling) return;
    upload_chunk *chunk = SC_NEW(upload_chunk);
    *chunk = (upload_chunk){.upload = upload, .bytes = upload->filling};
    upload->filling = NULL;
    upload->chunks_with_writer++;
    upload->library->backlog_bytes += chunk->bytes->size;
    sc_worker_submit(upload->library->writer, &chunk->job);
}

void sc_upload_write(sc_upload *upload, sc_bytes bytes) {
    assert(upload->step == RECEIVING);
    if (!bytes.size) return;
    if (!upload->filling) upload->filling = sc_buffer_create(bytes.size);
    sc_buffer_append(upload->filling, bytes.data, bytes.size);
    if (upload->filling->size >= CHUNK_BYTES) submit_chunk(upload);
}

bool sc_upload_is_backlogged(const sc_upload *upload) { return upload->library->backlog_bytes >= MAX_BACKLOG_BYTES; }

static void end_upload(sc_upload *upload, library_action action, sc_library_callback *done, void *context) {
    assert(upload->step == RECEIVING);
    upload->step = FLUSHING;
    upload->action = action;
    upload->done = done;
    upload->context = context;
    submit_chunk(upload);
}

void sc_upload_finish(sc_upload *upload, sc_library_callback *done, void *context) {
    end_upload(upload, INSTALL, done, context);
}

void sc_upload_abort(sc_upload *upload) {
    if (upload->step == RECEIVING) end_upload(upload, DISCARD, NULL, NULL);
    upload->done = NULL;
}

void sc_library_remove(sc_library *library, const char *name, sc_library_callback *done, void *context) {
    sc_error err;
    sc_upload *removal = sc_upload_begin(library, name, &err);
    if (removal)
        end_upload(removal, REMOVE, done, context);
    else
        done(context, &(sc_library_result){SC_LIBRARY_NOT_SAVED, name, err.message, false});
}

static void free_upload(sc_library *library, sc_upload *upload) {
    DL_DELETE(library->uploads, upload);
    library->upload_count--;
    discard_temporary(upload);
    sc_buffer_release(upload->filling);
    sc_library_file_finish(&upload->file);
    free(upload->path);
    free(upload);
}

static void collect_chunks(sc_library *library, bool wait) {
    sc_job *jobs = sc_worker_collect(library->writer, wait), *job, *next;
    DL_FOREACH_SAFE(jobs, job, next) {
        upload_chunk *chunk = (upload_chunk *)job;
        chunk->upload->chunks_with_writer--;
        library->backlog_bytes -= chunk->bytes->size;
        sc_buffer_release(chunk->bytes);
        free(chunk);
    }
}

void sc_library_poll(sc_library *library) {
    if (!library->uploads) return;
    collect_chunks(library, false);
    for (sc_upload *upload = library->uploads; upload; upload = upload->next) {
        submit_chunk(upload);
        if (upload->step != FLUSHING || upload->chunks_with_writer) continue;
        upload->step = INSTALLING;
        sc_worker_submit(library->installer, &upload->job);
    }
    for (sc_job *job = sc_worker_collect(library->installer, false); job; job = job->next) {
        sc_upload *upload = (sc_upload *)job;
        upload->step = REPORTED;
        sc_input input = {SC_INPUT_LIBRARY, .saved = {.id = upload->id}};
        if (upload->outcome != SC_LIBRARY_DONE) input.saved.failure = upload->failure.message;
        sc_input_queue_push(library->desc.inputs, SC_QUOTA_UNLIMITED, &input);
    }
}

void sc_library_apply(sc_library *library, const sc_input *input) {
    sc_upload *upload;
    DL_SEARCH_SCALAR(library->uploads, upload, id, input->saved.id);
    assert(upload && upload->step == REPORTED);
    sc_library_result result = {upload->outcome, upload->file.name, input->saved.failure, false};
    if (!result.failure && upload->action != DISCARD) {
        result.replaced = unlist(library, result.name);
        sc_library_file listed = upload->file;
        if (upload->action == INSTALL) {
            listed.name = sc_copy_text(listed.name);
            listed.warning = sc_copy_text(listed.warning);
            list(library, listed);
        }
        library->desc.on_change(library->desc.context, result.name);
    }
    if (upload->done) upload->done(upload->context, &result);
    free_upload(library, upload);
}

/* ---- Opening and closing. */

/* The name is random, so that no other user of the machine can make the folder first. */
static char *name_temporary_root(void) {
    uint64_t random[2];
    if (getentropy(random, sizeof random) != 0) abort();
    return sc_format("%s/scenecast-media-%016" PRIx64 "%016" PRIx64, sc_file_temporary_folder(), random[0], random[1]);
}

sc_library *sc_library_create(const sc_library_desc *desc, sc_error *err) {
    sc_library *library = SC_NEW(sc_library);
    library->desc = *desc;
    library->root = desc->state_folder ? sc_format("%s/media", desc->state_folder) : name_temporary_root();
    library->files_folder = sc_format("%s/files", library->root);
    if (sc_library_folder_open(library->root, list, library, err)) return library;
    sc_library_destroy(library);
    return NULL;
}

void sc_library_destroy(sc_library *library) {
    if (!library) return;
    if (library->writer) collect_chunks(library, true);
    if (library->installer) sc_worker_collect(library->installer, true);
    sc_worker_destroy(library->writer);
    sc_worker_destroy(library->installer);
    while (library->uploads) free_upload(library, library->uploads);
    if (!library->desc.state_folder) sc_library_folder_erase(library->root);
    for (size_t i = 0; i < library->files.count; i++) sc_library_file_finish(&library->files.items[i]);
    free(library->files.items);
    free(library->root);
    free(library->files_folder);
    free(library);
}
