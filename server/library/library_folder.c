#include "server/library/library_folder.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <libgen.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "server/library/inspect.h"
#include "shared/clock.h"
#include "shared/file.h"
#include "shared/log.h"
#include "shared/memory.h"

/* Uploads leave this much of the disk free, so that they cannot keep the store from being saved. */
enum { RESERVED_BYTES = 32 * 1024 * 1024, MAX_RECORD_BYTES = 4096, OPEN_FOLDERS = 4 };

char *sc_library_original_path(const char *root, const char *name) { return sc_format("%s/files/%s", root, name); }
char *sc_library_thumbnail_path(const char *root, const char *name) {
    return sc_format("%s/info/%s.thumbnail", root, name);
}
static char *record_path(const char *root, const char *name) { return sc_format("%s/info/%s.json", root, name); }

/* ---- Small steps. Each takes over the path that it is given. */

static bool remove_file(char *path, sc_error *err) {
    bool gone = unlink(path) == 0 || errno == ENOENT || sc_fail(err, "cannot remove '%s': %s", path, strerror(errno));
    free(path);
    return gone;
}

static bool write_file(char *path, sc_bytes bytes, sc_error *err) {
    bool written = sc_file_replace(path, bytes, 0600, err);
    free(path);
    return written;
}

static bool make_folder(char *path, sc_error *err) {
    bool made = sc_file_make_folder(path, 0700, err);
    free(path);
    return made;
}

static void sync_folder(char *path) {
    sc_file_sync_folder(path);
    free(path);
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk) {
    (void)status, (void)type, (void)walk;
    remove(path);
    return 0;
}

void sc_library_folder_erase(const char *root) { nftw(root, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS); }

/* ---- Records. */

/* The record is written last, so that it vouches for the thumbnail. A failure costs only a check at the next start. */
static void write_record(const char *root, const sc_library_file *file, const sc_buffer *thumbnail) {
    sc_buffer *record = sc_buffer_create(256);
    sc_library_file_write(record, file);
    sc_error err;
    if (!make_folder(sc_format("%s/info", root), &err) ||
        (thumbnail && !write_file(sc_library_thumbnail_path(root, file->name), sc_buffer_bytes(thumbnail), &err)) ||
        !write_file(record_path(root, file->name), sc_buffer_bytes(record), &err))
        sc_log_warning("%s", err.message);
    sc_buffer_release(record);
}

static bool remove_record(const char *root, const char *name, sc_error *err) {
    if (!remove_file(record_path(root, name), err)) return false;
    sync_folder(sc_format("%s/info", root));
    return true;
}

static bool read_record(const char *root, sc_library_file *file) {
    char *path = record_path(root, file->name);
    sc_buffer *record = sc_file_read(path, MAX_RECORD_BYTES, NULL);
    bool read = record && sc_library_file_read(sc_buffer_bytes(record), file);
    sc_buffer_release(record);
    free(path);
    return read;
}

/* ---- Opening. */

static bool check_format(const char *root, sc_error *err) {
    char *path = sc_format("%s/format", root);
    bool good = true;
    if (access(path, F_OK) == 0) {
        sc_buffer *text = sc_file_read(path, MAX_RECORD_BYTES, err);
        long format = text ? strtol((const char *)text->data, NULL, 10) : 0;
        good = format >= 1 && format <= SC_LIBRARY_FORMAT;
        if (text && format < 1) sc_error_set(err, "%s does not hold the media library's format, a number", path);
        if (format > SC_LIBRARY_FORMAT)
            sc_error_set(err,
                         "the media library %s has format %ld, from a newer scenecast; this one reads up to format %d",
                         root, format, SC_LIBRARY_FORMAT);
        sc_buffer_release(text);
    }
    free(path);
    return good;
}

/* Fills in a file from its record. It checks the file again if the record is missing or describes another size. */
static bool describe(const char *root, sc_library_file *file, sc_error *err) {
    char *path = sc_library_original_path(root, file->name);
    struct stat status;
    bool good = (lstat(path, &status) == 0 && S_ISREG(status.st_mode)) || sc_fail(err, "it is not a regular file");
    if (good && !(read_record(root, file) && file->bytes == (uint64_t)status.st_size)) {
        free(file->warning);
        *file = (sc_library_file){file->name, .bytes = (uint64_t)status.st_size, .modified = (double)status.st_mtime};
        sc_buffer *thumbnail = NULL;
        good = sc_library_inspect(path, file, &thumbnail, err);
        if (good) write_record(root, file, thumbnail);
        sc_buffer_release(thumbnail);
    }
    free(path);
    return good;
}

/* A file that was copied from a Mac may have its accents decomposed, and is then given the name that scenes use. */
static bool rename_to_clean(DIR *folder, const char *name, const char *clean, sc_error *err) {
    if (strcmp(name, clean) == 0) return true;
    if (faccessat(dirfd(folder), clean, F_OK, AT_SYMLINK_NOFOLLOW) == 0)
        return sc_fail(err, "another file has the same name, with its accents written in another way");
    return renameat(dirfd(folder), name, dirfd(folder), clean) == 0 ||
           sc_fail(err, "it cannot be renamed to compose its accents: %s", strerror(errno));
}

static bool list_files(const char *root, void (*visit)(void *context, sc_library_file file), void *context,
                       sc_error *err) {
    char *path = sc_format("%s/files", root);
    DIR *folder = opendir(path);
    bool good = folder || errno == ENOENT || sc_fail(err, "cannot read '%s': %s", path, strerror(errno));
    /* The names are read first, because readdir may return a renamed file twice. */
    SC_ARRAY(char *) names = {0};
    for (const struct dirent *entry; folder && (entry = readdir(folder));)
        if (entry->d_name[0] != '.') SC_PUSH(names, sc_copy_text(entry->d_name));
    for (size_t i = 0; i < names.count; i++) {
        sc_error fault;
        sc_library_file file = {.name = sc_library_clean_name(names.items[i], &fault)};
        if (file.name && rename_to_clean(folder, names.items[i], file.name, &fault) && describe(root, &file, &fault)) {
            visit(context, file);
        } else {
            sc_log_warning("the media library leaves out %s/%s: %s", path, names.items[i], fault.message);
            sc_library_file_finish(&file);
        }
        free(names.items[i]);
    }
    free(names.items);
    if (folder) closedir(folder);
    free(path);
    return good;
}

bool sc_library_folder_open(const char *root, void (*visit)(void *context, sc_library_file file), void *context,
                            sc_error *err) {
    if (!check_format(root, err)) return false;
    char *incoming = sc_format("%s/incoming", root);
    sc_library_folder_erase(incoming);
    free(incoming);
    return list_files(root, visit, context, err);
}

/* ---- Changing. */

bool sc_library_folder_has_room(const char *root, uint64_t bytes, sc_error *err) {
    struct statvfs disk;
    char *parent = sc_copy_text(root);
    bool measured = statvfs(root, &disk) == 0 || statvfs(dirname(parent), &disk) == 0;
    free(parent);
    return !measured || (uint64_t)disk.f_bavail * disk.f_frsize >= bytes + RESERVED_BYTES ||
           sc_fail(err, "the server's disk has no room for it");
}

static bool write_format(const char *root, sc_error *err) {
    char *path = sc_format("%s/format", root), *line = sc_format("%d\n", SC_LIBRARY_FORMAT);
    bool good =
        access(path, F_OK) == 0 || sc_file_replace(path, (sc_bytes){(const uint8_t *)line, strlen(line)}, 0600, err);
    free(line);
    free(path);
    return good;
}

int sc_library_folder_begin(const char *root, char **path, sc_error *err) {
    if (!make_folder(sc_format("%s/incoming", root), err) || !write_format(root, err) ||
        !make_folder(sc_format("%s/files", root), err))
        return -1;
    *path = sc_format("%s/incoming/XXXXXX", root);
    int file = mkostemp(*path, O_CLOEXEC);
    if (file < 0) sc_error_set(err, "cannot write in '%s/incoming': %s", root, strerror(errno));
    return file;
}

static bool move_into_place(const char *root, const char *path, const char *name, sc_error *err) {
    char *target = sc_library_original_path(root, name);
    bool moved = rename(path, target) == 0 || sc_fail(err, "cannot write '%s': %s", target, strerror(errno));
    free(target);
    sync_folder(sc_format("%s/files", root));
    return moved;
}

sc_library_outcome sc_library_folder_install(const char *root, const char *path, sc_library_file *file, sc_error *err) {
    sc_buffer *thumbnail = NULL;
    if (!sc_library_inspect(path, file, &thumbnail, err)) return SC_LIBRARY_REFUSED;
    file->modified = (double)(sc_clock_unix_us() / 1000) / 1e3; /* NOLINT(bugprone-integer-division) */
    bool installed = remove_record(root, file->name, err) && move_into_place(root, path, file->name, err);
    if (installed) write_record(root, file, thumbnail);
    sc_buffer_release(thumbnail);
    return installed ? SC_LIBRARY_DONE : SC_LIBRARY_NOT_SAVED;
}

bool sc_library_folder_remove(const char *root, const char *name, sc_error *err) {
    if (!remove_record(root, name, err) || !remove_file(sc_library_original_path(root, name), err)) return false;
    remove_file(sc_library_thumbnail_path(root, name), NULL);
    sync_folder(sc_format("%s/files", root));
    return true;
}
