/* What users call the store: JSON values by key. All of it is in memory, and a worker keeps the file up to date. */
#pragma once

#include "shared/buffer.h"
#include "shared/error.h"

enum { SC_MAX_KEYS = 100000, SC_MAX_KV_BYTES = 256 * 1024 * 1024 };

typedef struct sc_kv sc_kv;

typedef struct {
    sc_buffer *text;    /* JSON; NULL: there is no value */
    int64_t written_us; /* Unix time */
} sc_kv_value;

/* With no folder nothing is saved. */
sc_kv *sc_kv_create(const char *folder, sc_error *err);
/* Finishes its writes. Accepts NULL. */
void sc_kv_destroy(sc_kv *kv);

/* Borrowed until the key changes. */
sc_kv_value sc_kv_get(const sc_kv *kv, const char *key);
void sc_kv_each(const sc_kv *kv, void (*visit)(void *context, const char *key, sc_kv_value value), void *context);
/* Whether the limits leave room for it. */
bool sc_kv_fits(const sc_kv *kv, const char *key, const sc_buffer *text, sc_error *err);

/* Both take their own reference to the text. */

/* Changes the value now and saves it soon, trying until the disk takes it. */
void sc_kv_set(sc_kv *kv, const char *key, sc_kv_value value);

typedef enum {
    SC_KV_STORED,
    SC_KV_OVERTAKEN, /* saved, but a later sc_kv_set has the last word */
    SC_KV_FAILED,
} sc_kv_outcome;

/* Saves the value first and changes it only then. `done` is called from sc_kv_poll or sc_kv_destroy; with no folder,
 * at once. */
void sc_kv_commit(sc_kv *kv, const char *key, sc_kv_value value,
                  void (*done)(void *context, sc_kv_outcome outcome, const char *failure), void *context);

/* Once a tick. Never waits for the disk. */
void sc_kv_poll(sc_kv *kv, int64_t now_us);

typedef struct {
    size_t keys, bytes;
    uint64_t writes, failures;
} sc_kv_counts;

sc_kv_counts sc_kv_count(const sc_kv *kv);
