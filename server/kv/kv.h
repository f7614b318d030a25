/* The key-value store holds JSON values by key. All of it is in memory, and a worker keeps the file up to date. */
#pragma once

#include "server/input/queue.h"
#include "shared/buffer.h"
#include "shared/error.h"

enum { SC_MAX_KEYS = 100000, SC_MAX_KV_BYTES = 256 * 1024 * 1024 };

typedef struct sc_kv sc_kv;

typedef struct {
    sc_buffer *text;    /* The text is JSON, or NULL if there is no value. */
    int64_t written_us; /* This is Unix time. */
} sc_kv_value;

/* Opens the store in a state folder. With no folder nothing is saved. The end of each write is posted to `inputs`. */
sc_kv *sc_kv_create(const char *folder, sc_input_queue *inputs, sc_error *err);
/* Says what was done about damage to the store's file, or returns NULL. */
const char *sc_kv_damage(const sc_kv *kv);
/* Finishes the writes first, and posts no inputs for them. Accepts NULL. */
void sc_kv_destroy(sc_kv *kv);

/* The value is borrowed until the key changes. */
sc_kv_value sc_kv_get(const sc_kv *kv, const char *key);
void sc_kv_each(const sc_kv *kv, void (*visit)(void *context, const char *key, sc_kv_value value), void *context);
/* Checks that the store's limits leave room for the value. */
bool sc_kv_fits(const sc_kv *kv, const char *key, const sc_buffer *text, sc_error *err);

/* Changes the value now and saves it soon, trying until the disk takes it. It takes its own reference to the text. */
void sc_kv_set(sc_kv *kv, const char *key, sc_kv_value value);
/* Saves the value first, and changes it only when the SC_INPUT_SAVED with this `id`, which is not 0, is applied. A
 * store with no folder changes the value at once, posts nothing and returns true. */
bool sc_kv_commit(sc_kv *kv, const char *key, sc_kv_value value, uint64_t id);

typedef enum {
    SC_KV_STORED,
    SC_KV_OVERTAKEN, /* The value was saved, but a later sc_kv_set has replaced it. */
    SC_KV_FAILED,
} sc_kv_outcome;

/* Posts an input for each write that has ended, and starts those that are pending. It never waits for the disk. Call it
 * once a tick. */
void sc_kv_poll(sc_kv *kv, int64_t now_us);
/* Waits for the writes that are under way, and posts their inputs. */
void sc_kv_wait(sc_kv *kv);
/* The inputs must be applied in the order in which they were posted. One that sc_kv_set caused has the id 0. */
sc_kv_outcome sc_kv_apply_saved(sc_kv *kv, const sc_input *input, int64_t now_us);

typedef struct {
    size_t keys, bytes;
    uint64_t writes, failures;
} sc_kv_counts;

sc_kv_counts sc_kv_count(const sc_kv *kv);
