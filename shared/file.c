#include "shared/file.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "shared/memory.h"

static bool read_all(int file, sc_buffer *buffer, size_t max_size, sc_error *err) {
    struct stat status;
    size_t expected = fstat(file, &status) == 0 && S_ISREG(status.st_mode) ? (size_t)status.st_size : 0;
    while (expected <= max_size && buffer->size <= max_size) {
        uint8_t *end = sc_buffer_reserve(buffer, buffer->size ? 1 : expected + 1);
        ssize_t got = read(file, end, buffer->capacity - buffer->size);
        if (got < 0 && errno != EINTR) return sc_fail(err, "%s", strerror(errno));
        if (got > 0) buffer->size += (size_t)got;
        if (got == 0) {
            *end = '\0';
            return true;
        }
    }
    return sc_fail(err, "it is larger than the limit of %zu bytes", max_size);
}

sc_buffer *sc_file_read(const char *path, size_t max_size, sc_error *err) {
    sc_buffer *buffer = sc_buffer_create(0);
    int file = open(path, O_RDONLY | O_CLOEXEC);
    bool ok = file < 0 ? sc_fail(err, "%s", strerror(errno)) : read_all(file, buffer, max_size, err);
    if (file >= 0) close(file);
    if (ok) return buffer;
    sc_error_prefix(err, "cannot read '%s'", path);
    sc_buffer_release(buffer);
    return NULL;
}

bool sc_file_write_all(int file, sc_bytes bytes) {
    for (size_t done = 0; done < bytes.size;) {
        ssize_t written = write(file, bytes.data + done, bytes.size - done);
        if (written < 0 && errno != EINTR) return false;
        if (written > 0) done += (size_t)written;
    }
    return true;
}

bool sc_file_replace(const char *path, sc_bytes bytes, unsigned mode, sc_error *err) {
    char *temporary = sc_format("%s.XXXXXX", path);
    int file = mkostemp(temporary, O_CLOEXEC);
    bool ok = file >= 0 && fchmod(file, mode) == 0 && sc_file_write_all(file, bytes) && fsync(file) == 0 &&
              rename(temporary, path) == 0;
    if (!ok) sc_error_set(err, "cannot write '%s': %s", path, strerror(errno));
    if (file >= 0) close(file);
    if (file >= 0 && !ok) unlink(temporary);
    free(temporary);
    return ok;
}

void sc_file_sync_folder(const char *path) {
    int folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0) return;
    fsync(folder);
    close(folder);
}

bool sc_file_replace_durably(const char *path, sc_bytes bytes, unsigned mode, sc_error *err) {
    if (!sc_file_replace(path, bytes, mode, err)) return false;
    char *copy = sc_copy_text(path);
    sc_file_sync_folder(dirname(copy));
    free(copy);
    return true;
}

const char *sc_file_temporary_folder(void) {
    const char *folder = getenv("TMPDIR");
    return folder && *folder ? folder : "/var/tmp";
}

/* O_TMPFILE would need no name at all, but several file systems lack it. */
int sc_file_create_unnamed(const char *folder) {
    char *path = sc_format("%s/scenecast.XXXXXX", folder);
    int file = mkostemp64(path, O_CLOEXEC), cause = errno;
    if (file >= 0) unlink(path);
    free(path);
    errno = cause;
    return file;
}

bool sc_file_make_folder(const char *path, unsigned mode, sc_error *err) {
    char *part = sc_format("%s/", path);
    bool ok = true;
    for (char *slash = strchr(part + 1, '/'); ok && slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        struct stat status;
        if (mkdir(part, mode) != 0) {
            int cause = errno == EEXIST ? ENOTDIR : errno;
            ok = stat(part, &status) == 0 && S_ISDIR(status.st_mode);
            if (!ok) sc_error_set(err, "cannot make the folder '%s': %s", part, strerror(cause));
        }
        *slash = '/';
    }
    free(part);
    return ok;
}

char *sc_file_set_aside(const char *path, sc_error *err) {
    char stamp[32];
    strftime(stamp, sizeof stamp, "%Y%m%d-%H%M%S", gmtime_r(&(time_t){time(NULL)}, &(struct tm){0}));
    char *aside = sc_format("%s.damaged-%s", path, stamp);
    for (int copy = 2; access(aside, F_OK) == 0; copy++) {
        free(aside);
        aside = sc_format("%s.damaged-%s-%d", path, stamp, copy);
    }
    if (rename(path, aside) == 0) return aside;
    sc_error_set(err, "cannot set the damaged file '%s' aside: %s", path, strerror(errno));
    free(aside);
    return NULL;
}
