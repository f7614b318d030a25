#include "server/kv/kv.h"

#include <uthash.h>
#include <utlist.h>

#include "server/kv/database.h"
#include "shared/log.h"
#include "shared/memory.h"

enum { RETRY_US = 5000000 };

/* It outlasts its value while a write of it is under way or owed. */
typedef struct entry {
    char *key;
    sc_kv_value value;
    uint64_t sequence; /* of the change that gave the value */
    size_t in_flight;
    bool unsaved;
    struct entry *prev, *next; /* among the unsaved */
    UT_hash_handle hh;
} entry;

typedef struct {
    sc_database_row row;
    entry *entry;
    sc_kv_value value;
    uint64_t sequence;
    void (*done)(void *context, sc_kv_outcome outcome, const char *failure); /* NULL: it saves what is set already */
    void *context;
} change;

struct sc_kv {
    entry *entries, *unsaved;
    sc_database *database;
    sc_worker *worker;
    uint64_t sequence;
    size_t in_flight;
    int64_t retry_us;
    bool failing;
    sc_kv_counts counts;
};

static entry *find(const sc_kv *kv, const char *key) {
    entry *found;
    HASH_FIND_STR(kv->entries, key, found);
    return found;
}

static entry *find_or_add(sc_kv *kv, const char *key) {
    entry *found = find(kv, key);
    if (found) return found;
    found = SC_NEW(entry);
    found->key = sc_copy_text(key);
    HASH_ADD_STR(kv->entries, key, found);
    return found;
}

static void forget_if_idle(sc_kv *kv, entry *e) {
    if (e->value.text || e->in_flight || e->unsaved) return;
    HASH_DEL(kv->entries, e);
    free(e->key);
    free(e);
}

static void mark_unsaved(sc_kv *kv, entry *e, bool unsaved) {
    if (unsaved && !e->unsaved) DL_APPEND(kv->unsaved, e);
    if (!unsaved && e->unsaved) DL_DELETE(kv->unsaved, e);
    e->unsaved = unsaved;
}

static void assign(sc_kv *kv, entry *e, sc_kv_value value, uint64_t sequence) {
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
    const entry *e = find(kv, key);
    return e ? e->value : (sc_kv_value){0};
}

void sc_kv_each(const sc_kv *kv, void (*visit)(void *context, const char *key, sc_kv_value value), void *context) {
    for (const entry *e = kv->entries; e; e = e->hh.next)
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

static void submit(sc_kv *kv, change wanted) {
    change *c = SC_NEW(change);
    *c = wanted;
    wanted.entry->in_flight++;
    c->row = (sc_database_row){.key = wanted.entry->key, .written_us = c->value.written_us};
    if (c->value.text) c->row.value = sc_buffer_bytes(sc_buffer_retain(c->value.text));
    kv->in_flight++;
    sc_worker_submit(kv->worker, &c->row.job);
}

void sc_kv_set(sc_kv *kv, const char *key, sc_kv_value value) {
    entry *e = find_or_add(kv, key);
    assign(kv, e, value, ++kv->sequence);
    mark_unsaved(kv, e, kv->worker != NULL);
    forget_if_idle(kv, e);
}

void sc_kv_commit(sc_kv *kv, const char *key, sc_kv_value value,
                  void (*done)(void *context, sc_kv_outcome outcome, const char *failure), void *context) {
    if (kv->worker) {
        submit(kv, (change){.entry = find_or_add(kv, key), value, ++kv->sequence, done, context});
    } else {
        sc_kv_set(kv, key, value);
        done(context, SC_KV_STORED, NULL);
    }
}

static void note_result(sc_kv *kv, const sc_database_row *row) {
    if (row->failure && !kv->failing) sc_log_error("cannot save '%s' in the store: %s", row->key, row->failure);
    if (!row->failure && kv->failing) sc_log_info("the store is being saved again");
    kv->failing = row->failure != NULL;
    kv->counts.failures += kv->failing;
    kv->counts.writes += !kv->failing;
}

static void finish(sc_kv *kv, change *c, int64_t now_us) {
    entry *e = c->entry;
    const char *failure = c->row.failure;
    sc_kv_outcome outcome = failure ? SC_KV_FAILED : c->sequence < e->sequence ? SC_KV_OVERTAKEN : SC_KV_STORED;
    note_result(kv, &c->row);
    if (c->done && outcome == SC_KV_STORED) {
        assign(kv, e, c->value, c->sequence);
        mark_unsaved(kv, e, false);
    } else if (!c->done && failure) {
        mark_unsaved(kv, e, true);
        kv->retry_us = now_us + RETRY_US;
    }
    e->in_flight--;
    kv->in_flight--;
    forget_if_idle(kv, e);
    if (c->done) c->done(c->context, outcome, failure);
    sc_buffer_release(c->value.text);
    free(c);
}

static void collect(sc_kv *kv, bool wait, int64_t now_us) {
    if (!kv->in_flight) return;
    sc_job *jobs = sc_worker_collect(kv->worker, wait), *job, *next;
    DL_FOREACH_SAFE(jobs, job, next) finish(kv, (change *)job, now_us);
}

/* A key is saved only when no other write of it is under way. That keeps the file in the order of the changes, and
 * lets a key that is set on every tick cost one write at a time. */
static void save_unsaved(sc_kv *kv) {
    entry *e, *next;
    DL_FOREACH_SAFE(kv->unsaved, e, next) {
        if (e->in_flight) continue;
        submit(kv, (change){.entry = e, .value = e->value, .sequence = e->sequence});
        mark_unsaved(kv, e, false);
    }
}

void sc_kv_poll(sc_kv *kv, int64_t now_us) {
    collect(kv, false, now_us);
    if (now_us >= kv->retry_us) save_unsaved(kv);
}

/* ---- Opening and closing. */

static void load_row(void *context, const sc_database_row *row) {
    sc_buffer *text = sc_buffer_from(row->value.data, row->value.size);
    assign(context, find_or_add(context, row->key), (sc_kv_value){text, row->written_us}, 0);
    sc_buffer_release(text);
}

static void write_rows(void *database, sc_job *rows) { sc_database_write(database, rows); }

sc_kv *sc_kv_create(const char *folder, sc_error *err) {
    sc_kv *kv = SC_NEW(sc_kv);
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

void sc_kv_destroy(sc_kv *kv) {
    if (!kv) return;
    collect(kv, true, 0);
    save_unsaved(kv);
    collect(kv, true, 0);
    if (kv->unsaved) sc_log_error("the last value of '%s' is not saved in the store", kv->unsaved->key);
    sc_worker_destroy(kv->worker);
    sc_database_close(kv->database);
    entry *e = kv->entries;
    HASH_CLEAR(hh, kv->entries);
    for (entry *next; e; e = next) {
        next = e->hh.next;
        sc_buffer_release(e->value.text);
        free(e->key);
        free(e);
    }
    free(kv);
}
