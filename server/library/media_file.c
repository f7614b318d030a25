#include "server/library/media_file.h"

#include <glib.h>
#include <jansson.h>
#include <stdio.h>
#include <string.h>

#include "shared/json.h"
#include "shared/memory.h"
#include "shared/text.h"

const char *const sc_library_kind_names[SC_FILE_KIND_COUNT] = {"picture", "video", "sound"};

void sc_library_file_finish(sc_library_file *file) {
    free(file->name);
    free(file->warning);
}

static bool check_name(const char *name, sc_error *err) {
    size_t size = strlen(name);
    if (!size || size > SC_MAX_MEDIA_NAME_BYTES)
        return sc_fail(err, "a file's name has 1 to %d bytes, not %zu", SC_MAX_MEDIA_NAME_BYTES, size);
    if (strpbrk(name, "/\\")) return sc_fail(err, "a file's name cannot hold a slash or a backslash");
    if (strchr(". ", name[0]) || strchr(". ", name[size - 1]))
        return sc_fail(err, "a file's name cannot begin or end with a dot or a space");
    /* The marks that reverse text can make "gpj.exe" read as "exe.jpg". */
    return sc_text_is_plain(name) || sc_fail(err, "a file's name cannot hold a control character");
}

char *sc_library_clean_name(const char *name, sc_error *err) {
    if (!g_utf8_validate(name, -1, NULL)) {
        sc_error_set(err, "a file's name must be UTF-8 text");
        return NULL;
    }
    char *composed = g_utf8_normalize(name, -1, G_NORMALIZE_NFC);
    char *clean = check_name(composed, err) ? sc_copy_text(composed) : NULL;
    g_free(composed);
    return clean;
}

void sc_library_file_write(sc_buffer *out, const sc_library_file *file) {
    char *path = sc_format(SC_LIBRARY_PREFIX "%s", file->name);
    sc_json_open(out, NULL, '{');
    sc_json_text(out, "name", file->name);
    sc_json_text(out, "path", path);
    sc_json_text(out, "kind", sc_library_kind_names[file->kind]);
    sc_json_number(out, "bytes", (double)file->bytes);
    sc_json_number(out, "modified", file->modified);
    if (file->kind != SC_FILE_SOUND) {
        sc_json_text(out, "thumbnail_type", file->thumbnail_type);
        sc_json_number(out, "width", file->width);
        sc_json_number(out, "height", file->height);
    }
    if (file->kind != SC_FILE_PICTURE) sc_json_number(out, "duration", file->duration);
    if (file->warning) sc_json_text(out, "warning", file->warning);
    sc_json_close(out, '}');
    free(path);
}

bool sc_library_file_read(sc_bytes json, sc_library_file *file) {
    json_t *record = json_loadb((const char *)json.data, json.size, 0, NULL);
    const char *kind = "", *thumbnail_type = "", *warning = NULL;
    json_int_t bytes = 0;
    int width = 0, height = 0;
    bool read = json_unpack(record, "{s:s s:I s:F s?i s?i s?F s?s s?s}", "kind", &kind, "bytes", &bytes, "modified",
                            &file->modified, "width", &width, "height", &height, "duration", &file->duration,
                            "thumbnail_type", &thumbnail_type, "warning", &warning) == 0;
    int index = sc_text_index(kind, sc_library_kind_names, SC_FILE_KIND_COUNT);
    snprintf(file->thumbnail_type, sizeof file->thumbnail_type, "%s", thumbnail_type);
    file->warning = sc_copy_text(warning);
    json_decref(record);
    if (!read || index < 0) return false;
    file->kind = (sc_library_kind)index;
    file->bytes = (uint64_t)bytes;
    file->width = (uint32_t)width;
    file->height = (uint32_t)height;
    return true;
}
