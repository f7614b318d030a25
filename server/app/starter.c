#include "server/app/starter.h"

#include <libgen.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "shared/file.h"
#include "shared/memory.h"

static bool check_absent(const char *path, const char *text, sc_error *err) {
    (void)text;
    struct stat status;
    return lstat(path, &status) != 0 || sc_fail(err, "'%s' is there already, so nothing was written", path);
}

static bool write_file(const char *path, const char *text, sc_error *err) {
    char *copy = sc_copy_text(path);
    bool ok = sc_file_make_folder(dirname(copy), 0777, err) &&
              sc_file_replace(path, (sc_bytes){(const uint8_t *)text, strlen(text)}, 0644, err);
    free(copy);
    return ok;
}

static bool each_file(const char *folder, bool (*step)(const char *path, const char *text, sc_error *err),
                      sc_error *err) {
    bool ok = true;
    for (const sc_embedded_file *file = sc_starter_files; ok && file->name; file++) {
        char *path = sc_format("%s/%s", folder, file->name);
        ok = step(path, file->text, err);
        free(path);
    }
    return ok;
}

bool sc_starter_write(const char *folder, sc_error *err) {
    if (!*folder) return sc_fail(err, "--init needs the name of a folder");
    if (!each_file(folder, check_absent, err) || !each_file(folder, write_file, err)) return false;
    printf("Wrote main.lua and its editor set-up into %s. In that folder, run\n\n"
           "    scenecast-server . --dev\n\n"
           "and open http://127.0.0.1:7420/ in a browser, or run scenecast-view 127.0.0.1:7420\n",
           folder);
    return true;
}
