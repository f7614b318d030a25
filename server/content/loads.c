#include "server/content/loads.h"

#include <glib.h>
#include <utlist.h>

#include "server/content/font_file.h"
#include "shared/log.h"

enum { MAX_PENDING_LOADS = 65536 };

/* A load may outlive its show, so the worker uses only what the load owns and the two stores. */
typedef struct sc_load {
    sc_load_job job;
    sc_loads *loads; /* This is NULL once the show has gone. */
    sc_image_store *store;
    sc_clip_store *clips;
    uint64_t id, read_order;
    bool replaces;
    char *path;
    sc_load_as as;
    sc_folder folder;

    /* The worker sets these. */
    SC_ARRAY(char *) tried_paths;
    bool ok;
    sc_loaded *loaded; /* A file that is only checked, such as a font, leaves this NULL. */
    sc_error err;

    struct sc_load *prev, *next;
} sc_load;

static void note_path(void *load, const char *path) { SC_PUSH(((sc_load *)load)->tried_paths, sc_copy_text(path)); }

static void read_file(sc_load_job *job) {
    sc_load *load = (sc_load *)job;
    if (!load->path) return;
    if (sc_font_file_has_ending(load->path)) {
        load->ok = sc_font_file_check(&load->folder, load->path, &load->err);
    } else {
        load->loaded =
            sc_loaded_read(load->store, load->clips, &load->folder, load->path, load->as, &job->cancelled, &load->err);
        load->ok = load->loaded;
    }
}

static void add_to_table(sc_loads *loads, sc_load *load) {
    sc_loaded *old = sc_file_table_find(loads->files, load->path);
    if (old) sc_loaded_retain(old);
    load->loaded->read_order = load->read_order;
    sc_loaded *loaded = sc_file_table_add(loads->files, load->loaded);
    load->loaded = NULL;
    if (old && old != loaded && old->preloaded) {
        sc_preload_list_remove(loads->preloads, old);
        sc_preload_list_add(loads->preloads, loaded, NULL);
    }
    if (old && old != loaded && load->replaces) old->replaced = true;
    loads->has_replaced |= load->replaces;
    sc_loaded_release(old);
    loaded->awaits_use = true;
    sc_file_table_trim(loads->files);
}

static void conclude(sc_loads *loads, sc_load *load) {
    DL_DELETE(loads->pending, load);
    loads->pending_count--;
    const sc_folder *folder = loads->files->folder;
    for (size_t i = 0; folder->on_file && i < load->tried_paths.count; i++)
        folder->on_file(folder->context, load->tried_paths.items[i]);
    if (load->loaded) add_to_table(loads, load);
    if (load->replaces && !load->ok) sc_log_warning("%s", load->err.message);
    if (load->replaces || !loads->service->inputs) return;
    sc_input input = {SC_INPUT_LOADED, .loaded = {load->id, load->ok ? NULL : load->err.message}};
    sc_input_queue_push(loads->service->inputs, SC_QUOTA_UNLIMITED, &input);
}

static void finish_load(sc_load_job *job) {
    sc_load *load = (sc_load *)job;
    if (load->loads) conclude(load->loads, load);
    for (size_t i = 0; i < load->tried_paths.count; i++) free(load->tried_paths.items[i]);
    free(load->tried_paths.items);
    sc_loaded_release(load->loaded);
    free((char *)load->folder.scene);
    free((char *)load->folder.uploads);
    free(load->path);
    free(load);
}

static uint64_t start_load(sc_loads *loads, const char *path, bool replaces, sc_error *err) {
    if (loads->pending_count == MAX_PENDING_LOADS) {
        sc_error_set(err, "at most %d files may be loading at once", MAX_PENDING_LOADS);
        return 0;
    }
    const sc_folder *folder = loads->files->folder;
    sc_load *load = SC_NEW(sc_load);
    *load = (sc_load){.job = {read_file, .finish = finish_load},
                      .loads = loads,
                      .store = loads->service->images,
                      .clips = loads->service->clips,
                      .id = ++loads->service->last_load_id,
                      .read_order = ++loads->files->read_count,
                      .replaces = replaces,
                      .as = SC_LOAD_EITHER,
                      .folder = {sc_copy_text(folder->scene), sc_copy_text(folder->uploads), load, note_path}};
    /* A bad path is reported like any other failure, when the load ends. */
    load->path = sc_folder_clean_path(path, &load->err);
    const sc_loaded *old = load->path ? sc_file_table_find(loads->files, load->path) : NULL;
    if (old) load->as = sc_loaded_type(old);
    DL_APPEND(loads->pending, load);
    loads->pending_count++;
    sc_loader_submit(loads->service->loader, &load->job);
    return load->id;
}

uint64_t sc_loads_start(sc_loads *loads, const char *path, sc_error *err) {
    return start_load(loads, path, false, err);
}

static bool folds_to(const char *path, const char *folded) {
    g_autofree char *own = sc_folder_fold_name(path);
    return !strcmp(own, folded);
}

void sc_loads_replace(sc_loads *loads, const char *path) {
    g_autofree char *folded = sc_folder_fold_name(path);
    g_autoptr(GHashTable) spellings = g_hash_table_new(g_str_hash, g_str_equal);
    for (sc_loaded *loaded = loads->files->files; loaded; loaded = loaded->hh.next) {
        if (!folds_to(loaded->path, folded)) continue;
        loaded->replaced =
            true; /* The mark is set now, because a load that is under way may take the file's place first. */
        g_hash_table_add(spellings, loaded->path);
    }
    for (const sc_load *load = loads->pending; load; load = load->next)
        if (load->path && folds_to(load->path, folded)) g_hash_table_add(spellings, load->path);
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, spellings);
    for (gpointer spelling; g_hash_table_iter_next(&iterator, &spelling, NULL);)
        start_load(loads, spelling, true, NULL);
}

void sc_loads_finish(sc_loads *loads) {
    sc_load *load;
    DL_FOREACH(loads->pending, load) {
        load->loads = NULL;
        load->job.cancelled = true;
    }
    loads->pending = NULL;
}
