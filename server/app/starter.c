#include "server/app/starter.h"

#include <assert.h>
#include <libgen.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "shared/embedded_file.h"
#include "shared/file.h"
#include "shared/memory.h"

/* mk/embed.mk makes these tables. A name in the first begins with its starter's, as in "game/main.lua". */
extern const sc_embedded_file sc_starter_files[], sc_editor_files[];

typedef struct {
    const char *name, *summary;
    const char *options; /* The starter is meant to be run with these options. */
    const char *screen;  /* The big display asks for this screen. It is NULL if the starter has none. */
    bool has_controls;   /* The starter's options then include "--state state". */
} starter;

static const starter starters[] = {
    {"hello", "a ball to tap", "--dev", NULL, false},
    {"game", "a party game for phones and a big screen", "--dev --listen 0.0.0.0", "tv", false},
    {"kiosk", "pages for a touch screen", "--dev", NULL, false},
    {"sign", "a sign that staff can edit", "--dev --state state", NULL, true},
};

typedef bool file_step(const char *path, const sc_embedded_file *file, sc_error *err);

static bool check_absent(const char *path, const sc_embedded_file *file, sc_error *err) {
    (void)file;
    struct stat status;
    return lstat(path, &status) != 0 || sc_fail(err, "'%s' is there already, so nothing was written", path);
}

static bool write_file(const char *path, const sc_embedded_file *file, sc_error *err) {
    bool is_script = !strncmp(file->data, "#!", 2);
    char *copy = sc_copy_text(path);
    bool ok = sc_file_make_folder(dirname(copy), 0777, err) &&
              sc_file_replace(path, (sc_bytes){(const uint8_t *)file->data, file->size}, is_script ? 0755 : 0644, err);
    free(copy);
    return ok;
}

/* Calls `step` for each file whose name begins with `prefix`, with the path that the rest of its name has in
 * `folder`. */
static bool each_file(const sc_embedded_file *files, const char *prefix, const char *folder, file_step *step,
                      sc_error *err) {
    size_t prefix_length = strlen(prefix);
    bool ok = true;
    for (const sc_embedded_file *file = files; ok && file->name; file++) {
        if (strncmp(file->name, prefix, prefix_length) != 0) continue;
        char *path = sc_format("%s/%s", folder, file->name + prefix_length);
        ok = step(path, file, err);
        free(path);
    }
    return ok;
}

static bool each_file_of_starter(const starter *chosen, const char *folder, file_step *step, sc_error *err) {
    char *prefix = sc_format("%s/", chosen->name);
    bool ok =
        each_file(sc_starter_files, prefix, folder, step, err) && each_file(sc_editor_files, "", folder, step, err);
    free(prefix);
    return ok;
}

static const starter *find_starter(const char *name) {
    for (size_t i = 0; i < SC_COUNT(starters); i++)
        if (!strcmp(starters[i].name, name)) return &starters[i];
    return NULL;
}

static void print_how_to_watch(const starter *chosen) {
    if (chosen->screen)
        printf("and open http://127.0.0.1:7420/?screen=%s on the big display, or run scenecast-view 127.0.0.1:7420 "
               "--screen %s\nPlayers scan its code, or open http://127.0.0.1:7420/\n",
               chosen->screen, chosen->screen);
    else
        printf("and open http://127.0.0.1:7420/ in a browser, or run scenecast-view 127.0.0.1:7420\n");
}

static void print_other_starters(void) {
    printf("\nFor a larger start, give --init another folder and one of these:\n\n");
    for (size_t i = 1; i < SC_COUNT(starters); i++)
        printf("    --starter %-7s %s\n", starters[i].name, starters[i].summary);
}

bool sc_starter_write(const char *name, const char *folder, sc_error *err) {
    const starter *chosen = name ? find_starter(name) : &starters[0];
    assert(chosen);
    if (!*folder) return sc_fail(err, "--init needs the name of a folder");
    if (!each_file_of_starter(chosen, folder, check_absent, err)) return false;
    if (!each_file_of_starter(chosen, folder, write_file, err)) return false;
    printf("Wrote main.lua (%s) and its editor set-up into %s. In that folder, run\n\n"
           "    scenecast-server . %s\n\n",
           chosen->summary, folder, chosen->options);
    print_how_to_watch(chosen);
    if (chosen->has_controls)
        printf("To edit it, open http://127.0.0.1:7420/console and give the token from the file state/token\n");
    if (!name) print_other_starters();
    return true;
}
