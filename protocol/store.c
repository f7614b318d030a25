/* The store's memory, its properties and its list of changes. The tree is in store_tree.c. */
#include "protocol/store.h"

#include <assert.h>
#include <string.h>
#include <uthash.h>

static void fill(double *column, size_t from, size_t to, double value) {
    for (size_t slot = from; slot < to; slot++) column[slot] = value;
}

static uint64_t *extend_set(uint64_t *set, size_t old_capacity, size_t capacity) {
    return sc_extend(set, sc_bits_words(old_capacity), sc_bits_words(capacity), sizeof *set);
}

/* A free slot always holds initial values, so making a node writes no column. */
static void reserve(sc_store *store, size_t needed) {
    size_t old = store->capacity;
    if (needed <= old) return;
    store->slots = sc_grow(store->slots, &store->capacity, needed, sizeof *store->slots);
    size_t capacity = store->capacity;
    memset(store->slots + old, 0, (capacity - old) * sizeof *store->slots);
    for (int channel = 0; channel < SC_CHANNEL_COUNT; channel++) {
        if (!store->values[channel]) continue;
        store->values[channel] = sc_resize(store->values[channel], capacity, sizeof(double));
        fill(store->values[channel], old, capacity, sc_channels[channel].initial);
    }
    if (store->z) store->z = sc_extend(store->z, old, capacity, sizeof *store->z);
    if (store->names) store->name_hashes = sc_extend(store->name_hashes, old, capacity, sizeof *store->name_hashes);
    if (store->contents) store->contents = sc_extend(store->contents, old, capacity, sizeof *store->contents);
    store->live = extend_set(store->live, old, capacity);
    store->unsorted = extend_set(store->unsorted, old, capacity);
    for (int change = 0; change < SC_CHANGE_COUNT; change++)
        if (store->changes[change]) store->changes[change] = extend_set(store->changes[change], old, capacity);
}

void sc_store_init(sc_store *store) {
    static const sc_channel zeroed[] = {SC_ANCHOR_X, SC_ANCHOR_Y, SC_RED, SC_GREEN, SC_BLUE};
    *store = (sc_store){0};
    sc_store_make_at(store, SC_ROOT, SC_KIND_STAGE);
    for (size_t i = 0; i < SC_COUNT(zeroed); i++) sc_store_set(store, SC_ROOT, zeroed[i], 0);
    sc_store_clear_changes(store);
}

void sc_store_finish(sc_store *store) {
    for (uint32_t slot = 0; slot < store->end; slot++) {
        if (slot < store->name_capacity) free(store->names[slot]);
        if (store->contents) sc_resource_release(store->contents[slot]);
    }
    for (int channel = 0; channel < SC_CHANNEL_COUNT; channel++) free(store->values[channel]);
    for (int change = 0; change < SC_CHANGE_COUNT; change++) free(store->changes[change]);
    free(store->slots);
    free(store->z);
    free(store->names);
    free(store->name_hashes);
    free(store->contents);
    free(store->live);
    free(store->unsorted);
    *store = (sc_store){0};
}

uint32_t sc_store_make(sc_store *store, sc_kind kind) {
    uint32_t slot = store->count == store->end ? store->end : store->first_free;
    while (sc_store_live(store, slot)) slot = ~store->live[slot / 64] ? slot + 1 : (slot | 63) + 1;
    store->first_free = slot + 1;
    sc_store_make_at(store, slot, kind);
    return slot;
}

void sc_store_make_at(sc_store *store, uint32_t slot, sc_kind kind) {
    assert(!sc_store_live(store, slot));
    reserve(store, (size_t)slot + 1);
    store->end = SC_MAX(store->end, slot + 1);
    store->count++;
    store->slots[slot] = (sc_slot){.parent = SC_NO_SLOT, .kind = (uint8_t)kind, .flags = SC_INITIAL_FLAGS};
    sc_bits_add(store->live, slot);
    sc_store_note(store, slot, SC_CHANGE_MADE);
}

void sc_store_remove(sc_store *store, uint32_t slot) {
    assert(slot != SC_ROOT && !store->slots[slot].first_child);
    sc_store_unplace(store, slot);
    sc_store_set_name(store, slot, NULL, 0);
    sc_store_set_content(store, slot, NULL);
    for (int channel = 0; channel < SC_CHANNEL_COUNT; channel++)
        if (store->values[channel]) store->values[channel][slot] = sc_channels[channel].initial;
    if (store->z) store->z[slot] = 0;

    if (!sc_store_changed(store, slot, SC_CHANGE_MADE)) sc_store_note(store, slot, SC_CHANGE_REMOVED);
    for (uint32_t rest = store->changed & ~(1u << SC_CHANGE_REMOVED); rest; rest &= rest - 1)
        sc_bits_remove(store->changes[__builtin_ctz(rest)], slot);
    sc_bits_remove(store->live, slot);
    sc_bits_remove(store->unsorted, slot);
    store->first_free = SC_MIN(store->first_free, slot);
    store->count--;
}

uint32_t sc_store_copy(sc_store *to, const sc_store *from, uint32_t slot) {
    const sc_slot *original = &from->slots[slot];
    const char *name = sc_store_name(from, slot);
    uint32_t copy = sc_store_make(to, original->kind);
    to->slots[copy].owner = original->owner;
    to->slots[copy].frame = original->frame;
    to->slots[copy].flags = original->flags;
    for (int channel = 0; channel < SC_CHANNEL_COUNT; channel++)
        sc_store_set(to, copy, channel, sc_store_get(from, slot, channel));
    sc_store_set_z(to, copy, sc_store_z(from, slot));
    if (name) sc_store_set_name(to, copy, name, strlen(name));
    sc_store_set_content(to, copy, sc_store_content(from, slot));
    return copy;
}

void sc_store_open_change(sc_store *store, unsigned change) {
    if (!store->changed && store->changed_stores) SC_PUSH(*store->changed_stores, store);
    store->changed |= 1u << change;
    if (!store->changes[change]) store->changes[change] = extend_set(NULL, 0, store->capacity);
    if (change < SC_CHANNEL_COUNT) sc_store_column(store, change);
}

void sc_store_clear_changes(sc_store *store) {
    for (; store->changed; store->changed &= store->changed - 1)
        memset(store->changes[__builtin_ctz(store->changed)], 0, sc_bits_words(store->end) * sizeof(uint64_t));
}

double *sc_store_column(sc_store *store, sc_channel channel) {
    if (!store->values[channel]) {
        store->values[channel] = sc_resize(NULL, store->capacity, sizeof(double));
        fill(store->values[channel], 0, store->capacity, sc_channels[channel].initial);
    }
    return store->values[channel];
}

void sc_store_set_flag(sc_store *store, uint32_t slot, sc_flag flag, bool on) {
    uint8_t flags = store->slots[slot].flags;
    sc_store_set_flags(store, slot, (uint8_t)(on ? flags | flag : flags & ~flag));
}

void sc_store_set_flags(sc_store *store, uint32_t slot, uint8_t flags) {
    if (store->slots[slot].flags == flags) return;
    store->slots[slot].flags = flags;
    sc_store_note(store, slot, SC_CHANGE_FLAGS);
}

void sc_store_set_frame(sc_store *store, uint32_t slot, uint16_t frame) {
    if (store->slots[slot].frame == frame) return;
    store->slots[slot].frame = frame;
    sc_store_note(store, slot, SC_CHANGE_FRAME);
}

uint16_t sc_name_hash(const char *name, size_t size) {
    uint32_t hash;
    HASH_FNV(name, size, hash);
    return (uint16_t)(hash ^ hash >> 16);
}

void sc_store_set_name(sc_store *store, uint32_t slot, const char *name, size_t size) {
    const char *old = sc_store_name(store, slot);
    if (old ? size && strlen(old) == size && !memcmp(old, name, size) : !size) return;
    if (!store->names) store->name_hashes = sc_alloc(store->capacity, sizeof *store->name_hashes);
    if (!store->names || slot >= store->name_capacity) {
        store->names = sc_extend(store->names, store->name_capacity, store->capacity, sizeof *store->names);
        store->name_capacity = store->capacity;
    }
    store->name_hashes[slot] = sc_name_hash(name, size);
    char *copy = size ? sc_copy(name, size) : NULL;
    free(store->names[slot]);
    store->names[slot] = copy;
    sc_store_note(store, slot, SC_CHANGE_NAME);
}

void sc_store_set_content(sc_store *store, uint32_t slot, sc_resource *content) {
    sc_resource *old = sc_store_content(store, slot);
    if (old == content) return;
    if (!store->contents) store->contents = sc_alloc(store->capacity, sizeof *store->contents);
    store->contents[slot] = sc_resource_retain(content);
    sc_resource_release(old);
    sc_store_note(store, slot, SC_CHANGE_CONTENT);
}

sc_affine sc_store_world(const sc_store *store, uint32_t slot) {
    sc_affine world = sc_store_local(store, slot);
    while ((slot = store->slots[slot].parent) != SC_NO_SLOT)
        world = sc_affine_multiply(sc_store_local(store, slot), world);
    return world;
}
