#include "server/web/files.h"

#include "server/web/table.h"

#include <string.h>

const sc_web_file *sc_web_find(const char *path) {
    for (size_t i = 0; i < sc_web_file_count; i++)
        if (strcmp(sc_web_files[i].path, path) == 0) return &sc_web_files[i];
    return NULL;
}
