#include "server/kv/kv.h"

#include <assert.h>
#include <uthash.h>
#include <utlist.h>

#include "server/kv/database.h"
#include "shared/log.h"
#include "shared/memory.h"

enum { RETRY_US = 5000000 };

/* An entry outlasts its value while a write of it is under way or pending. */
typedef struct kv_entry {
    char *key;
    sc_kv_value value;
    uint64_t sequence; /* This is the number of the change that gave the value. */
    size_t in_flight;
    bool unsaved;
    struct kv_entry *prev, *next; /* These link the unsaved entries. */
    UT_hash_handle hh;
} kv_entry;

typedef struct {
    sc_database_row row;
    kv_entry *entry;
    sc_kv_value value;
    uint64_t sequence;
    uint64_t commit_id; /* This is the id given to sc_kv_commit, or 0 if the write saves a value that is set already. */
} kv_write;

struct sc_kv {
    kv_entry *entries, *unsaved;
    sc_database *database;
    sc_worker *worker;
    sc_input_queue *inputs;
    sc_job *reported; /* These writes have ended, and each has an SC_INPUT_SAVED in the queue, in this order. */
    uint64_t sequence;
    size_t with_worker;
    int64_t retry_us;
    bool failing;
    sc_kv_counts counts;
};

static kv_entry *find(const sc_kv *kv, const char *key) {
    kv_entry *found;
    HASH_FIND_STR(kv->entries, key, found);
    return found;
}

static kv_entry *find_or_add(sc_kv *kv, const char *key) {
    kv_entry *found = find(kv, key);
    if (found) return found;
    found = SC_NEW(kv_entry);
    found->key = sc_copy_text(key);
    HASH_ADD_STR(kv->entries, key, found);
    return found;
}

static void forget_if_idle(sc_kv *kv, kv_entry *e) {
    if (e->value.text || e->in_flight || e->unsaved) return;
    HASH_DEL(kv->entries, e);
    free(e->key);
    free(e);
}

static void mark_unsaved(sc_kv *kv, kv_entry *e, bool unsaved) {
    if (unsaved && !e->unsaved) DL_APPEND(kv->unsaved, e);
    if (!unsaved && e->unsaved) DL_DELETE(kv->unsaved, e);
    e->unsaved = unsaved;
}

static void assign(sc_kv *kv, kv_entry *e, sc_kv_value value, uint64_t sequence) {
    if (value.text) {
        sc_buffer_retain(value.text);
        kv->counts.keys++;
        kv->counts.bytes += value.text->size;
    }
    if (e->value.text) {
        kv->counts.keys--;
        kv->counts.bytes -= e->value.text->size;
        sc_buffer_release(e->value.text);
    }
    e->value = value;
    e->sequence = sequence;
}

sc_kv_value sc_kv_get(const sc_kv *kv, const char *key) {
    const kv_entry *e = find(kv, key);
    return e ? e->value : (sc_kv_value){0};
}

void sc_kv_each(const sc_kv *kv, void (*visit)(void *context, const char *key, sc_kv_value value), void *context) {
    for (const kv_entry *e = kv->entries; e; e = e->hh.next)
        if (e->value.text) visit(context, e->key, e->value);
}

bool sc_kv_fits(const sc_kv *kv, const char *key, const sc_buffer *text, sc_error *err) {
    if (!text) return true;
    const sc_buffer *old = sc_kv_get(kv, key).text;
    if (!old && kv->counts.keys >= SC_MAX_KEYS) return sc_fail(err, "the store holds at most %d keys", SC_MAX_KEYS);
    return kv->counts.bytes - (old ? old->size : 0) + text->size <= SC_MAX_KV_BYTES ||
           sc_fail(err, "the store holds at most %d bytes", SC_MAX_KV_BYTES);
}

sc_kv_counts sc_kv_count(const sc_kv *kv) { return kv->counts; }

/* ---- Writing. */

static void submit(sc_kv *kv, kv_write wanted) {
    kv_write *c = SC_NEW(kv_write);
    *c = wanted;
    wanted.entry->in_flight++;
    c->row = (sc_database_row){.key = wanted.entry->key, .written_us = c->value.written_us};
    if (c->value.text) c->row.value = sc_buffer_bytes(sc_buffer_retain(c->value.text));
    kv->with_worker++;
    sc_worker_submit(kv->worker, &c->row.job);
}

void sc_kv_set(sc_kv *kv, const char *key, sc_kv_value value) {
    kv_entry *e = find_or_add(kv, key);
    assign(kv, e, value, ++kv->sequence);
    mark_unsaved(kv, e, kv->worker != NULL);
    forget_if_idle(kv, e);
}

bool sc_kv_commit(sc_kv *kv, const char *key, sc_kv_value value, uint64_t id) {
    assert(id != 0);
    if (kv->worker)
        submit(kv, (kv_write){.entry = find_or_add(kv, key), value, ++kv->sequence, id});
    else
        sc_kv_set(kv, key, value);
    return kv->worker == NULL;
}

static void count_result(sc_kv *kv, const sc_database_row *row) {
    if (row->failure && !kv->failing) sc_log_error("cannot save '%s' in the store: %s", row->key, row->failure);
    if (!row->failure && kv->failing) sc_log_info("the store is being saved again");
    kv->failing = row->failure != NULL;
    kv->counts.failures += kv->failing;
    kv->counts.writes += !kv->failing;
}

/* Takes the result of the oldest write that has been reported into the table. */
static sc_kv_outcome finish_write(sc_kv *kv, bool failed, int64_t now_us) {
    kv_write *write = (kv_write *)kv->reported;
    DL_DELETE(kv->reported, &write->row.job);
    kv_entry *e = write->entry;
    sc_kv_outcome outcome = failed ? SC_KV_FAILED : write->sequence < e->sequence ? SC_KV_OVERTAKEN : SC_KV_STORED;
    count_result(kv, &write->row);
    if (write->commit_id && outcome == SC_KV_STORED) {
        assign(kv, e, write->value, write->sequence);
        mark_unsaved(kv, e, false);
    } else if (!write->commit_id && failed) {
        mark_unsaved(kv, e, true);
        kv->retry_us = now_us + RETRY_US;
    }
    e->in_flight--;
    forget_if_idle(kv, e);
    sc_buffer_release(write->value.text);
    free(write);
    return outcome;
}

sc_kv_outcome sc_kv_apply_saved(sc_kv *kv, const sc_input *input, int64_t now_us) {
    assert(kv->reported && ((kv_write *)kv->reported)->commit_id == input->saved.id);
    return finish_write(kv, input->saved.failure != NULL, now_us);
}

static void report_writes(sc_kv *kv, bool wait) {
    if (!kv->with_worker) return;
    sc_job *jobs = sc_worker_collect(kv->worker, wait);
    for (const sc_job *job = jobs; job; job = job->next) {
        const kv_write *write = (const kv_write *)job;
        kv->with_worker--;
        if (!kv->inputs) continue;
        sc_input input = {SC_INPUT_SAVED, .saved = {.id = write->commit_id, .failure = write->row.failure}};
        sc_input_queue_push(kv->inputs, SC_QUOTA_UNLIMITED, &input);
    }
    DL_CONCAT(kv->reported, jobs);
}

/* A key is saved only when no other write of it is under way. That keeps the file in the order of the changes, and
 * lets a key that is set on every tick cost one write at a time. */
static void save_unsaved(sc_kv *kv) {
    kv_entry *e, *next;
    DL_FOREACH_SAFE(kv->unsaved, e, next) {
        if (e->in_flight) continue;
        submit(kv, (kv_write){.entry = e, .value = e->value, .sequence = e->sequence});
        mark_unsaved(kv, e, false);
    }
}

void sc_kv_poll(sc_kv *kv, int64_t now_us) {
    report_writes(kv, false);
    if (now_us >= kv->retry_us) save_unsaved(kv);
}

void sc_kv_wait(sc_kv *kv) { report_writes(kv, true); }

/* ---- Opening and closing. */

static void load_row(void *context, const sc_database_row *row) {
    sc_buffer *text = sc_buffer_from(row->value.data, row->value.size);
    assign(context, find_or_add(context, row->key), (sc_kv_value){text, row->written_us}, 0);
    sc_buffer_release(text);
}

static void write_rows(void *database, sc_job *rows) { sc_database_write(database, rows); }

sc_kv *sc_kv_create(const char *folder, sc_input_queue *inputs, sc_error *err) {
    sc_kv *kv = SC_NEW(sc_kv);
    kv->inputs = inputs;
    if (!folder) return kv;
    kv->database = sc_database_open(folder, err);
    if (kv->database && sc_database_read(kv->database, load_row, kv, err)) {
        kv->worker = sc_worker_create(write_rows, kv->database);
        if (kv->worker) return kv;
        sc_error_set(err, "cannot start the store's thread");
    }
    sc_kv_destroy(kv);
    return NULL;
}

const char *sc_kv_damage(const sc_kv *kv) { return kv->database ? sc_database_damage(kv->database) : NULL; }

static void finish_all_writes(sc_kv *kv) {
    report_writes(kv, true);
    while (kv->reported) finish_write(kv, ((kv_write *)kv->reported)->row.failure != NULL, 0);
}

void sc_kv_destroy(sc_kv *kv) {
    if (!kv) return;
    kv->inputs = NULL; /* No tick is left to apply them. */
    finish_all_writes(kv);
    save_unsaved(kv);
    finish_all_writes(kv);
    if (kv->unsaved) sc_log_error("the last value of '%s' is not saved in the store", kv->unsaved->key);
    sc_worker_destroy(kv->worker);
    sc_database_close(kv->database);
    kv_entry *e = kv->entries;
    HASH_CLEAR(hh, kv->entries);
    for (kv_entry *next; e; e = next) {
        next = e->hh.next;
        sc_buffer_release(e->value.text);
        free(e->key);
        free(e);
    }
    free(kv);
}
