#include "server/clients/ban_file.h"

#include <jansson.h>
#include <math.h>
#include <unistd.h>

#include "server/clients/bans.h"
#include "server/net/worker.h"
#include "shared/clock.h"
#include "shared/file.h"
#include "shared/json.h"
#include "shared/log.h"
#include "shared/text.h"

enum {
    MAX_FILE_BYTES = 64 * 1024 * 1024,
    SAVE_PERIOD_US = 1000000, /* The whole list is written each time, so changes that come faster share a write. */
};

struct sc_ban_file {
    sc_job job; /* The file is its worker's only job. */
    char *path;
    sc_clients *clients;
    sc_worker *worker; /* This is NULL until the first save. */
    uint64_t saved_revision, saving_revision;
    int64_t next_save_us;
    bool failing;
    sc_error damage; /* This is empty unless the file was found damaged. */

    /* The worker owns these while `text` is not NULL. */
    sc_buffer *text;
    bool written;
    sc_error failure;
};

static double unix_s(void) { return (double)sc_clock_unix_us() / 1e6; }

/* ---- Reading. */

/* Returns false if any ban is malformed. The others are restored all the same. */
static bool restore_bans(sc_clients *clients, json_t *root) {
    double saved_s;
    json_t *list;
    if (json_unpack(root, "{s:F s:o}", "saved", &saved_s, "bans", &list) != 0 || !json_is_array(list)) return false;
    /* A machine with no clock battery may start at an early date, which must not make the bans longer. */
    double now_s = fmax(unix_s(), saved_s);
    bool whole = true;
    for (size_t i = 0; i < json_array_size(list); i++) {
        const char *uid, *reason;
        double until_s;
        if (json_unpack(json_array_get(list, i), "{s:s s:s s:F}", "uid", &uid, "reason", &reason, "until", &until_s) !=
                0 ||
            !sc_asset_id_from_hex(uid, &(sc_asset_id){0}) || strlen(reason) > SC_MAX_KICK_REASON_BYTES)
            whole = false;
        else if (until_s > now_s)
            sc_clients_ban(clients, uid, reason, fmin(until_s - now_s, SC_MAX_BAN_S));
    }
    return whole;
}

static bool set_aside(sc_ban_file *file, sc_error *err) {
    char *aside = sc_file_set_aside(file->path, err);
    if (!aside) return false;
    sc_error_set(&file->damage,
                 "the list of bans was damaged, so it was set aside as %s; the bans that could be read were kept",
                 aside);
    sc_log_error("%s", file->damage.message);
    free(aside);
    return true;
}

static bool read_file(sc_ban_file *file, sc_error *err) {
    sc_buffer *bytes = sc_file_read(file->path, MAX_FILE_BYTES, err);
    if (!bytes) return false;
    sc_buffer *text = sc_text_tidy(sc_buffer_bytes(bytes));
    json_t *root = json_loadb((const char *)text->data, text->size, 0, NULL);
    sc_buffer_release(text);
    sc_buffer_release(bytes);
    double format = json_number_value(json_object_get(root, "format"));
    bool whole = format == SC_BAN_FILE_FORMAT && restore_bans(file->clients, root);
    json_decref(root);
    if (format > SC_BAN_FILE_FORMAT)
        return sc_fail(err, "%s has format %g, from a newer scenecast; this one reads up to format %d", file->path,
                       format, SC_BAN_FILE_FORMAT);
    if (whole) file->saved_revision = sc_clients_ban_revision(file->clients);
    return whole || set_aside(file, err);
}

sc_ban_file *sc_ban_file_open(const char *state_folder, sc_clients *clients, sc_error *err) {
    sc_ban_file *file = SC_NEW(sc_ban_file);
    *file = (sc_ban_file){.path = sc_format("%s/bans.json", state_folder), .clients = clients};
    if (access(file->path, F_OK) != 0 || read_file(file, err)) return file;
    free(file->path);
    free(file);
    return NULL;
}

const char *sc_ban_file_damage(const sc_ban_file *file) {
    return file && *file->damage.message ? file->damage.message : NULL;
}

/* ---- Saving. */

static sc_buffer *print_bans(const sc_clients *clients) {
    double now_s = unix_s();
    sc_buffer *out = sc_buffer_create(256);
    sc_json_open(out, NULL, '{');
    sc_json_number(out, "format", SC_BAN_FILE_FORMAT);
    sc_json_number(out, "saved", floor(now_s));
    sc_json_open(out, "bans", '[');
    for (const sc_ban *ban = NULL; (ban = sc_clients_next_ban(clients, ban));) {
        sc_json_open(out, NULL, '{');
        sc_json_text(out, "uid", ban->uid);
        sc_json_text(out, "reason", ban->reason);
        sc_json_number(out, "until", floor(now_s + sc_ban_seconds_left(clients, ban)));
        sc_json_close(out, '}');
    }
    sc_json_put(out, "]}\n");
    return out;
}

static bool is_saved(const sc_ban_file *file) { return file->saved_revision == sc_clients_ban_revision(file->clients); }

static void begin_save(sc_ban_file *file) {
    file->saving_revision = sc_clients_ban_revision(file->clients);
    file->text = print_bans(file->clients);
}

static void write_text(void *context, sc_job *job) {
    (void)job;
    sc_ban_file *file = context;
    file->written = sc_file_replace_durably(file->path, sc_buffer_bytes(file->text), 0600, &file->failure);
}

static void end_save(sc_ban_file *file) {
    if (file->written) file->saved_revision = file->saving_revision;
    if (!file->written && !file->failing) sc_log_error("the bans are not saved: %s", file->failure.message);
    file->failing = !file->written;
    sc_buffer_release(file->text);
    file->text = NULL;
}

void sc_ban_file_poll(sc_ban_file *file, int64_t now_us) {
    if (file->text && sc_worker_collect(file->worker, false)) end_save(file);
    if (file->text || is_saved(file) || now_us < file->next_save_us) return;
    file->next_save_us = now_us + SAVE_PERIOD_US;
    if (!file->worker && !(file->worker = sc_worker_create(write_text, file))) return;
    begin_save(file);
    sc_worker_submit(file->worker, &file->job);
}

void sc_ban_file_close(sc_ban_file *file) {
    if (!file) return;
    if (file->text && sc_worker_collect(file->worker, true)) end_save(file);
    sc_worker_destroy(file->worker);
    if (!is_saved(file)) {
        begin_save(file);
        write_text(file, NULL);
        end_save(file);
    }
    free(file->path);
    free(file);
}
