#include "server/content/folder.h"

#include <dirent.h>
#include <errno.h>
#include <glib.h>
#include <string.h>
#include <sys/stat.h>

#include "shared/file.h"
#include "shared/memory.h"
#include "shared/text.h"

char *sc_folder_fold_name(const char *name) {
    char *folded = g_utf8_casefold(name, -1);
    char *normal = g_utf8_normalize(folded, -1, G_NORMALIZE_NFD);
    g_free(folded);
    return normal;
}

bool sc_path_has_ending(const char *path, const char *const *endings) {
    const char *dot = strrchr(path, '.');
    for (; dot && *endings; endings++)
        if (!g_ascii_strcasecmp(dot + 1, *endings)) return true;
    return false;
}

static bool check_relative(const char *path, sc_error *err) {
    if (strlen(path) > SC_MAX_PATH_BYTES)
        return sc_fail(err, "a path is longer than the limit of %d bytes", SC_MAX_PATH_BYTES);
    if (!sc_text_valid(path, strlen(path))) return sc_fail(err, "a path is not UTF-8");
    if (strstr(path, "://")) return sc_fail(err, "'%s' is a URL; copy the file into the scene's folder", path);
    bool has_drive = g_ascii_isalpha(path[0]) && path[1] == ':' && (path[2] == '\\' || path[2] == '/');
    if (has_drive || path[0] == '/' || path[0] == '\\')
        return sc_fail(err, "'%s' is an absolute path; give one relative to the scene's folder", path);
    return true;
}

/* `..` is resolved here and never by the system, which would follow it out through a linked folder. */
char *sc_folder_clean_path(const char *path, sc_error *err) {
    if (!check_relative(path, err)) return NULL;
    char *clean = sc_alloc(strlen(path) + 1, 1);
    size_t used = 0;
    bool inside = true;
    for (const char *part = path; inside && *part; part += strspn(part, "/\\")) {
        size_t size = strcspn(part, "/\\");
        if (size == 2 && !memcmp(part, "..", 2)) {
            inside = used > 0;
            while (used && clean[--used] != '/') continue;
        } else if (size != 1 || *part != '.') {
            if (used) clean[used++] = '/';
            memcpy(clean + used, part, size);
            used += size;
        }
        part += size;
    }
    clean[used] = '\0';
    if (used) return clean;
    free(clean);
    if (inside)
        sc_error_set(err, "the path '%s' names no file", path);
    else
        sc_error_set(err, "'%s' is outside the scene's folder; copy it in, or link to it from there", path);
    return NULL;
}

static GPtrArray *list_names(const char *folder, sc_error *err) {
    DIR *listing = opendir(folder);
    if (!listing) {
        sc_error_set(err, "'%s': %s", folder, strerror(errno));
        return NULL;
    }
    GPtrArray *names = g_ptr_array_new_with_free_func(free);
    for (const struct dirent *item; (item = readdir(listing));)
        if (item->d_name[0] != '.' && sc_text_valid(item->d_name, strlen(item->d_name)))
            g_ptr_array_add(names, sc_copy_text(item->d_name));
    closedir(listing);
    return names;
}

static const char *choose_alike(const char *folder, const char *name, const GPtrArray *names, sc_error *err) {
    const char *const *choices = (const char *const *)names->pdata;
    const char *first = NULL, *second = NULL;
    char *wanted = sc_folder_fold_name(name);
    for (size_t i = 0; i < names->len; i++) {
        char *folded = sc_folder_fold_name(choices[i]);
        if (!strcmp(folded, wanted)) *(first ? &second : &first) = choices[i];
        g_free(folded);
    }
    g_free(wanted);
    if (first && !second) return first;
    const char *nearest = first ? NULL : sc_text_nearest(name, choices, names->len);
    if (first)
        sc_error_set(err, "it could be '%s' or '%s'; spell it as one of them", first, second);
    else if (nearest)
        sc_error_set(err, "there is no '%s' in '%s'; did you mean '%s'?", name, folder, nearest);
    else
        sc_error_set(err, "there is no '%s' in '%s'", name, folder);
    return NULL;
}

static char *find_part(const char *folder, const char *name, sc_error *err) {
    char *path = sc_format("%s/%s", folder, name);
    struct stat status;
    if (lstat(path, &status) == 0) return path;
    free(path);
    GPtrArray *names = list_names(folder, err);
    if (!names) return NULL;
    const char *alike = choose_alike(folder, name, names, err);
    path = alike ? sc_format("%s/%s", folder, alike) : NULL;
    g_ptr_array_unref(names);
    return path;
}

/* Resolves the path one component at a time. This overwrites the separators in `clean`. */
static char *find_file(const char *folder, char *clean, sc_error *err) {
    char *path = sc_copy_text(folder);
    for (const char *part; path && (part = strsep(&clean, "/"));) {
        char *longer = find_part(path, part, err);
        free(path);
        path = longer;
    }
    return path;
}

/* Opening a pipe would stop the show until somebody wrote to it. */
static bool check_plain_file(const char *path, sc_error *err) {
    struct stat status;
    if (stat(path, &status) != 0) return sc_fail(err, "%s", strerror(errno));
    return S_ISREG(status.st_mode) ||
           sc_fail(err, "it is %s", S_ISDIR(status.st_mode) ? "a folder" : "not a plain file");
}

static char *find_upload(const sc_folder *folder, const char *name, sc_error *err) {
    char *found = folder->uploads && *name != '.' && !strchr(name, '/') ? find_part(folder->uploads, name, NULL) : NULL;
    if (!found) sc_error_set(err, "the media library has no such file");
    return found;
}

static char *find_in_scene(const sc_folder *folder, char *clean, sc_error *err) {
    if (!folder->scene) {
        sc_error_set(err, "the server was started without a scene, so it has no folder");
        return NULL;
    }
    char *asked = sc_format("%s/%s", folder->scene, clean), *found = find_file(folder->scene, clean, err);
    if (folder->on_file) folder->on_file(folder->context, found ? found : asked);
    free(asked);
    return found;
}

char *sc_folder_find(const sc_folder *folder, const char *path, sc_error *err) {
    char *clean = sc_folder_clean_path(path, err);
    if (!clean) return NULL;
    char *found = sc_folder_is_upload(clean) ? find_upload(folder, clean + strlen(SC_UPLOAD_PREFIX), err)
                                             : find_in_scene(folder, clean, err);
    free(clean);
    if (found && check_plain_file(found, err)) return found;
    sc_error_prefix(err, "cannot read '%s'", path);
    free(found);
    return NULL;
}

sc_buffer *sc_folder_read(const sc_folder *folder, const char *path, size_t max_size, sc_error *err) {
    char *found = sc_folder_find(folder, path, err);
    sc_buffer *bytes = found ? sc_file_read(found, max_size, err) : NULL;
    free(found);
    return bytes;
}
