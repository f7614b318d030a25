#include "server/app/watcher.h"

#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <sys/inotify.h>
#include <unistd.h>
#include <uthash.h>

#include "shared/log.h"
#include "shared/memory.h"

enum {
    QUIET_US = 100000,      /* A reload waits for this long a pause, because an editor's save is several events. */
    OPEN_FILE_US = 5000000, /* A file that is still open for writing counts as complete after this long a pause. */
    MAX_LINKS = 40,
    KEY_SIZE = 16 + NAME_MAX, /* "WATCH/name" */
    FOLDER_EVENTS = IN_CREATE | IN_MOVED_TO,
    FILE_EVENTS = FOLDER_EVENTS | IN_MODIFY | IN_CLOSE_WRITE | IN_DELETE | IN_MOVED_FROM,
};

/* A name in a watched folder. */
typedef struct {
    uint64_t generation;
    bool writing;
    bool needed_to_load; /* The scene read it while loading, and not only later. */
    UT_hash_handle hh;
    char key[];
} watched_name;

struct sc_watcher {
    int descriptor;
    char *working_folder; /* This is an absolute path, or NULL if it could not be found. */
    bool loading;
    watched_name *entries;
    uint64_t generation;
    size_t writing; /* This many entries are open for writing. */
    bool changed, warned;
    int64_t changed_us;
};

sc_watcher *sc_watcher_create(sc_error *err) {
    int descriptor = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
    if (descriptor < 0) {
        sc_error_set(err, "--watch cannot start: %s (see fs.inotify.max_user_instances)", strerror(errno));
        return NULL;
    }
    sc_watcher *watcher = SC_NEW(sc_watcher);
    watcher->descriptor = descriptor;
    watcher->working_folder = get_current_dir_name();
    watcher->loading = true;
    return watcher;
}

void sc_watcher_destroy(sc_watcher *watcher) {
    if (!watcher) return;
    sc_watcher_mark(watcher);
    sc_watcher_sweep(watcher);
    close(watcher->descriptor);
    free(watcher->working_folder);
    free(watcher);
}

int sc_watcher_descriptor(const sc_watcher *watcher) { return watcher->descriptor; }

/* Finds an entry, ignoring letter case, since a scene finds "Logo.PNG" by "logo.png". */
static watched_name *find_entry(const sc_watcher *watcher, int watch, const char *name, char key[KEY_SIZE]) {
    snprintf(key, KEY_SIZE, "%d/%s", watch, name);
    for (char *letter = key; *letter; letter++) *letter = (char)tolower((unsigned char)*letter);
    watched_name *found;
    HASH_FIND_STR(watcher->entries, key, found);
    return found;
}

static void watch_name(sc_watcher *watcher, const char *folder, const char *name, uint32_t events) {
    int watch = inotify_add_watch(watcher->descriptor, folder, events | IN_MASK_ADD | IN_ONLYDIR);
    if (watch < 0) {
        if (errno != ENOSPC || watcher->warned) return;
        sc_log_warning("--watch cannot watch %s: fs.inotify.max_user_watches is used up", folder);
        watcher->warned = true;
        return;
    }
    char key[KEY_SIZE];
    watched_name *found = find_entry(watcher, watch, name, key);
    if (!found) {
        size_t size = strlen(key);
        found = sc_alloc(1, sizeof *found + size + 1);
        memcpy(found->key, key, size);
        HASH_ADD_KEYPTR(hh, watcher->entries, found->key, size, found);
    }
    found->needed_to_load = watcher->loading || (found->needed_to_load && found->generation == watcher->generation);
    found->generation = watcher->generation;
}

/* Watches each name on the way to a file, up to the first symbolic link. Returns the path that the link leads on to, or
 * NULL if there is no link. */
static char *watch_up_to_link(sc_watcher *watcher, const char *path) {
    char *next_path = NULL;
    for (const char *name = path + strspn(path, "/"), *end; *name && !next_path; name = end + strspn(end, "/")) {
        end = name + strcspn(name, "/");
        char *folder = sc_copy(path, (size_t)(name - path)), *through = sc_copy(path, (size_t)(end - path));
        watch_name(watcher, *folder ? folder : ".", through + (name - path), *end ? FOLDER_EVENTS : FILE_EVENTS);
        char target[PATH_MAX];
        ssize_t size = readlink(through, target, sizeof target);
        if (size > 0) next_path = sc_format("%s%.*s%s", *target == '/' ? "" : folder, (int)size, target, end);
        free(folder);
        free(through);
    }
    return next_path;
}

void sc_watcher_add(sc_watcher *watcher, const char *path) {
    bool relative = *path != '/' && watcher->working_folder;
    char *current = relative ? sc_format("%s/%s", watcher->working_folder, path) : sc_copy_text(path);
    for (int links = 0; current && links < MAX_LINKS; links++) {
        char *next = watch_up_to_link(watcher, current);
        free(current);
        current = next;
    }
    free(current);
}

void sc_watcher_mark(sc_watcher *watcher) {
    watcher->generation++;
    watcher->loading = true;
}

void sc_watcher_sweep(sc_watcher *watcher) {
    watched_name *each = watcher->entries;
    HASH_CLEAR(hh, watcher->entries);
    for (watched_name *next; each; each = next) {
        next = each->hh.next;
        if (each->generation == watcher->generation) {
            HASH_ADD_KEYPTR(hh, watcher->entries, each->key, strlen(each->key), each);
        } else {
            watcher->writing -= each->writing;
            free(each);
        }
    }
}

static void take_event(sc_watcher *watcher, const struct inotify_event *event, int64_t now_us) {
    char key[KEY_SIZE];
    watched_name *found = event->len ? find_entry(watcher, event->wd, event->name, key) : NULL;
    if (!found && !(event->mask & IN_Q_OVERFLOW)) return;
    /* A slide show may delete a photo that it has shown, and reloading would gain nothing. */
    if (!found || found->needed_to_load || !(event->mask & (IN_DELETE | IN_MOVED_FROM))) {
        watcher->changed = true;
        watcher->changed_us = now_us;
    }
    if (!found) return;
    watcher->writing -= found->writing;
    found->writing = event->mask & IN_MODIFY;
    watcher->writing += found->writing;
}

void sc_watcher_read(sc_watcher *watcher, int64_t now_us) {
    _Alignas(struct inotify_event) char events[16 * 1024];
    ssize_t size = read(watcher->descriptor, events, sizeof events);
    for (ssize_t at = 0; at < size;) {
        const struct inotify_event *event = (const struct inotify_event *)(events + at);
        take_event(watcher, event, now_us);
        at += (ssize_t)(sizeof *event + event->len);
    }
}

bool sc_watcher_take_change(sc_watcher *watcher, int64_t now_us) {
    watcher->loading = false;
    if (!watcher->changed || now_us - watcher->changed_us < (watcher->writing ? OPEN_FILE_US : QUIET_US)) return false;
    for (watched_name *each = watcher->entries; each; each = each->hh.next) each->writing = false;
    watcher->writing = 0;
    watcher->changed = false;
    /* The working folder itself may have been replaced, and relative paths must then lead into the new one. */
    if (watcher->working_folder && chdir(watcher->working_folder) != 0)
        sc_log_warning("--watch cannot enter %s: %s", watcher->working_folder, strerror(errno));
    return true;
}
