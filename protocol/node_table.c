/* This file has a node table's memory, properties and list of changes. The tree is in node_table_tree.c. */
#include "protocol/node_table.h"

#include <assert.h>
#include <string.h>
#include <uthash.h>

#include "protocol/name_index.h"

static void fill(double *column, size_t from, size_t to, double value) {
    for (size_t slot = from; slot < to; slot++) column[slot] = value;
}

static uint64_t *extend_set(uint64_t *set, size_t old_capacity, size_t capacity) {
    return sc_extend(set, sc_bits_words(old_capacity), sc_bits_words(capacity), sizeof *set);
}

/* A free slot always holds initial values, so making a node writes no column. */
static void reserve(sc_node_table *table, size_t needed) {
    size_t old = table->capacity;
    if (needed <= old) return;
    table->slots = sc_grow(table->slots, &table->capacity, needed, sizeof *table->slots);
    size_t capacity = table->capacity;
    memset(table->slots + old, 0, (capacity - old) * sizeof *table->slots);
    SC_EACH_CHANNEL(channel, table->columns) {
        uint64_t **changes = &table->channel_changes[channel];
        if (*changes) *changes = extend_set(*changes, old, capacity);
        table->values[channel] = sc_resize(table->values[channel], capacity, sizeof(double));
        fill(table->values[channel], old, capacity, sc_channels[channel].initial);
    }
    if (table->z) table->z = sc_extend(table->z, old, capacity, sizeof *table->z);
    if (table->names) table->name_hashes = sc_extend(table->name_hashes, old, capacity, sizeof *table->name_hashes);
    for (sc_role role = 0; role < SC_ROLE_COUNT; role++)
        if (table->resources[role])
            table->resources[role] = sc_extend(table->resources[role], old, capacity, sizeof(sc_resource *));
    if (table->step_hints) table->step_hints = sc_extend(table->step_hints, old, capacity, sizeof *table->step_hints);
    table->live = extend_set(table->live, old, capacity);
    table->unsorted = extend_set(table->unsorted, old, capacity);
    for (int change = 0; change < SC_CHANGE_COUNT; change++)
        if (table->changes[change]) table->changes[change] = extend_set(table->changes[change], old, capacity);
}

void sc_node_table_init(sc_node_table *table) {
    static const sc_channel zeroed[] = {SC_ANCHOR_X, SC_ANCHOR_Y, SC_RED, SC_GREEN, SC_BLUE};
    *table = (sc_node_table){0};
    sc_node_table_make_at(table, SC_ROOT, SC_KIND_STAGE);
    for (size_t i = 0; i < SC_COUNT(zeroed); i++) sc_node_table_set(table, SC_ROOT, zeroed[i], 0);
    sc_node_table_clear_changes(table);
}

void sc_node_table_finish(sc_node_table *table) {
    for (uint32_t slot = 0; slot < table->end; slot++) {
        if (slot < table->name_capacity) free(table->names[slot]);
        for (sc_role role = 0; role < SC_ROLE_COUNT; role++)
            sc_resource_release(sc_node_table_resource(table, slot, role));
    }
    SC_EACH_CHANNEL(channel, table->columns) {
        free(table->values[channel]);
        free(table->channel_changes[channel]);
    }
    for (int change = 0; change < SC_CHANGE_COUNT; change++) free(table->changes[change]);
    free(table->slots);
    free(table->z);
    free(table->names);
    free(table->name_hashes);
    sc_name_index_drop(table);
    for (sc_role role = 0; role < SC_ROLE_COUNT; role++) free(table->resources[role]);
    free(table->step_hints);
    free(table->live);
    free(table->unsorted);
    *table = (sc_node_table){0};
}

uint32_t sc_node_table_make(sc_node_table *table, sc_kind kind) {
    uint32_t slot = table->count == table->end ? table->end : table->first_free;
    while (sc_node_table_live(table, slot)) slot = ~table->live[slot / 64] ? slot + 1 : (slot | 63) + 1;
    table->first_free = slot + 1;
    sc_node_table_make_at(table, slot, kind);
    return slot;
}

void sc_node_table_make_at(sc_node_table *table, uint32_t slot, sc_kind kind) {
    assert(!sc_node_table_live(table, slot) && kind < SC_KIND_COUNT);
    reserve(table, (size_t)slot + 1);
    table->end = SC_MAX(table->end, slot + 1);
    table->count++;
    table->slots[slot] = (sc_slot){.parent = SC_NO_SLOT, .kind = (uint8_t)kind, .flags = SC_INITIAL_FLAGS};
    sc_bits_add(table->live, slot);
    sc_node_table_note(table, slot, SC_CHANGE_MADE);
}

void sc_node_table_remove(sc_node_table *table, uint32_t slot) {
    assert(slot != SC_ROOT && !table->slots[slot].first_child);
    sc_node_table_unplace(table, slot);
    sc_node_table_set_name(table, slot, NULL, 0);
    for (sc_role role = 0; role < SC_ROLE_COUNT; role++)
        if (table->resources[role]) sc_node_table_set_resource(table, slot, role, NULL);
    SC_EACH_CHANNEL(channel, table->columns) table->values[channel][slot] = sc_channels[channel].initial;
    if (table->z) table->z[slot] = 0;
    if (table->step_hints) table->step_hints[slot] = (sc_step_hints){{0}};

    if (!sc_node_table_changed(table, slot, SC_CHANGE_MADE)) sc_node_table_note(table, slot, SC_CHANGE_REMOVED);
    SC_EACH_IN_WORD(change, 0, table->change_kinds & ~(1u << SC_CHANGE_REMOVED))
        sc_bits_remove(table->changes[change], slot);
    SC_EACH_CHANNEL(channel, table->changed_channels) sc_bits_remove(table->channel_changes[channel], slot);
    sc_bits_remove(table->live, slot);
    sc_bits_remove(table->unsorted, slot);
    table->first_free = SC_MIN(table->first_free, slot);
    table->count--;
}

uint32_t sc_node_table_copy(sc_node_table *to, const sc_node_table *from, uint32_t slot) {
    const sc_slot *original = &from->slots[slot];
    const char *name = sc_node_table_name(from, slot);
    uint32_t copy = sc_node_table_make(to, original->kind);
    to->slots[copy].owner = original->owner;
    to->slots[copy].frame = original->frame;
    to->slots[copy].flags = original->flags;
    SC_EACH_CHANNEL(channel, from->columns)
        sc_node_table_set(to, copy, channel, sc_node_table_get(from, slot, channel));
    sc_node_table_set_z(to, copy, sc_node_table_z(from, slot));
    if (name) sc_node_table_set_name(to, copy, name, strlen(name));
    for (sc_role role = 0; role < SC_ROLE_COUNT; role++)
        if (from->resources[role]) sc_node_table_set_resource(to, copy, role, from->resources[role][slot]);
    return copy;
}

static void mark_changed(sc_node_table *table) {
    if (!table->changed && table->changed_tables) SC_PUSH(*table->changed_tables, table);
    table->changed = true;
}

void sc_node_table_open_change(sc_node_table *table, sc_change change) {
    assert(change < SC_CHANGE_COUNT);
    mark_changed(table);
    table->change_kinds |= 1u << change;
    if (!table->changes[change]) table->changes[change] = extend_set(NULL, 0, table->capacity);
}

void sc_node_table_open_channel(sc_node_table *table, sc_channel channel) {
    assert(channel < SC_CHANNEL_COUNT);
    mark_changed(table);
    table->changed_channels |= SC_CHANNEL_BIT(channel);
    if (table->channel_changes[channel]) return;
    table->channel_changes[channel] = extend_set(NULL, 0, table->capacity);
    sc_node_table_column(table, channel);
}

void sc_node_table_clear_changes(sc_node_table *table) {
    size_t bytes = sc_bits_words(table->end) * sizeof(uint64_t);
    SC_EACH_IN_WORD(change, 0, table->change_kinds) memset(table->changes[change], 0, bytes);
    SC_EACH_CHANNEL(channel, table->changed_channels) memset(table->channel_changes[channel], 0, bytes);
    table->change_kinds = 0;
    table->changed_channels = 0;
    table->changed = false;
}

double *sc_node_table_column(sc_node_table *table, sc_channel channel) {
    if (!table->values[channel]) {
        table->columns |= SC_CHANNEL_BIT(channel);
        table->values[channel] = sc_resize(NULL, table->capacity, sizeof(double));
        fill(table->values[channel], 0, table->capacity, sc_channels[channel].initial);
    }
    return table->values[channel];
}

void sc_node_table_set_flag(sc_node_table *table, uint32_t slot, sc_flag flag, bool on) {
    unsigned flags = table->slots[slot].flags;
    sc_node_table_set_flags(table, slot, on ? flags | flag : flags & ~flag);
}

void sc_node_table_set_flags(sc_node_table *table, uint32_t slot, unsigned flags) {
    if (table->slots[slot].flags == flags) return;
    table->slots[slot].flags = flags;
    sc_node_table_note(table, slot, SC_CHANGE_FLAGS);
}

void sc_node_table_set_frame(sc_node_table *table, uint32_t slot, uint16_t frame) {
    if (table->slots[slot].frame == frame) return;
    table->slots[slot].frame = frame;
    sc_node_table_note(table, slot, SC_CHANGE_FRAME);
}

void sc_node_table_hint_step(sc_node_table *table, uint32_t slot, sc_channel channel, int shift) {
    assert((int)channel < SC_HINTED_CHANNELS && shift >= SC_NO_STEP_HINT);
    if (!table->step_hints) table->step_hints = sc_alloc(table->capacity, sizeof *table->step_hints);
    table->step_hints[slot].shifts[channel] = (uint8_t)(shift + 1);
}

uint16_t sc_name_hash(const char *name, size_t size) {
    uint32_t hash;
    HASH_FNV(name, size, hash);
    return (uint16_t)(hash ^ hash >> 16);
}

void sc_node_table_set_name(sc_node_table *table, uint32_t slot, const char *name, size_t size) {
    const char *old = sc_node_table_name(table, slot);
    if (old ? size && strlen(old) == size && !memcmp(old, name, size) : !size) return;
    if (!table->names) table->name_hashes = sc_alloc(table->capacity, sizeof *table->name_hashes);
    if (!table->names || slot >= table->name_capacity) {
        table->names = sc_extend(table->names, table->name_capacity, table->capacity, sizeof *table->names);
        table->name_capacity = table->capacity;
        sc_name_index_drop(table);
    }
    table->name_hashes[slot] = sc_name_hash(name, size);
    char *copy = size ? sc_copy(name, size) : NULL;
    sc_name_index_remove(table, slot);
    free(table->names[slot]);
    table->names[slot] = copy;
    sc_name_index_add(table, slot);
    sc_node_table_note(table, slot, SC_CHANGE_NAME);
}

void sc_node_table_set_resource(sc_node_table *table, uint32_t slot, sc_role role, sc_resource *resource) {
    sc_resource *old = sc_node_table_resource(table, slot, role);
    if (old == resource) return;
    if (!table->resources[role]) table->resources[role] = sc_alloc(table->capacity, sizeof(sc_resource *));
    table->resources[role][slot] = sc_resource_retain(resource);
    sc_resource_release(old);
    sc_node_table_note(table, slot, SC_CHANGE_CONTENT + role);
}

sc_affine sc_node_table_world(const sc_node_table *table, uint32_t slot) {
    sc_affine world = sc_node_table_local(table, slot);
    while ((slot = table->slots[slot].parent) != SC_NO_SLOT)
        world = sc_affine_multiply(sc_node_table_local(table, slot), world);
    return world;
}
