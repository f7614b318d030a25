/* A stamp is the part of a file's status that changes when the file does, so an equal stamp spares reading it again. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/stat.h>

/* A zeroed stamp stands for a file that has no status, such as a missing one. */
typedef struct {
    uint64_t device, inode;
    int64_t size;
    struct timespec modified, changed;
} sc_file_stamp;

static inline sc_file_stamp sc_file_stamp_from(const struct stat *status) {
    return (sc_file_stamp){status->st_dev, status->st_ino, status->st_size, status->st_mtim, status->st_ctim};
}

static inline sc_file_stamp sc_file_stamp_of_path(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 ? sc_file_stamp_from(&status) : (sc_file_stamp){0};
}

static inline sc_file_stamp sc_file_stamp_of_descriptor(int descriptor) {
    struct stat status;
    return fstat(descriptor, &status) == 0 ? sc_file_stamp_from(&status) : (sc_file_stamp){0};
}

static inline bool sc_file_stamp_equal(sc_file_stamp a, sc_file_stamp b) {
    return a.device == b.device && a.inode == b.inode && a.size == b.size && a.modified.tv_sec == b.modified.tv_sec &&
           a.modified.tv_nsec == b.modified.tv_nsec && a.changed.tv_sec == b.changed.tv_sec &&
           a.changed.tv_nsec == b.changed.tv_nsec;
}
