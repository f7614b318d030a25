/* The store's tree: placing nodes, paint order, and walks that need no stack however deep the tree is. */
#include "protocol/store.h"

#include <string.h>

static void write_z(sc_store *store, uint32_t slot, double z) {
    if (!store->z && z != 0) store->z = sc_alloc(store->capacity, sizeof *store->z);
    if (store->z) store->z[slot] = z;
}

void sc_store_unplace(sc_store *store, uint32_t slot) {
    sc_slot *slots = store->slots, *node = &slots[slot];
    if (node->parent == SC_NO_SLOT) return;
    sc_slot *parent = &slots[node->parent];
    slots[node->next ? node->next : parent->first_child].prev = node->prev;
    if (parent->first_child == slot)
        parent->first_child = node->next;
    else
        slots[node->prev].next = node->next;
    node->parent = SC_NO_SLOT;
    node->next = node->prev = 0;
}

void sc_store_place(sc_store *store, uint32_t slot, uint32_t parent, double z) {
    sc_store_unplace(store, slot);
    write_z(store, slot, z);
    sc_slot *slots = store->slots, *node = &slots[slot];
    node->parent = parent;
    node->arrival = ++store->arrivals;
    uint32_t first = slots[parent].first_child;
    if (first) {
        node->prev = slots[first].prev;
        slots[node->prev].next = slots[first].prev = slot;
        if (sc_store_z(store, node->prev) > z) sc_bits_add(store->unsorted, parent);
    } else {
        slots[parent].first_child = node->prev = slot;
    }
    sc_store_note(store, slot, SC_CHANGE_PLACED);
}

void sc_store_set_z(sc_store *store, uint32_t slot, double z) {
    if (sc_store_z(store, slot) == z) return;
    if (store->slots[slot].parent == SC_NO_SLOT)
        write_z(store, slot, z);
    else
        sc_store_place(store, slot, store->slots[slot].parent, z);
}

static bool sibling_over(const sc_store *store, uint32_t a, uint32_t b) {
    double z_a = sc_store_z(store, a), z_b = sc_store_z(store, b);
    return z_a != z_b ? z_a > z_b : store->slots[a].arrival > store->slots[b].arrival;
}

static uint32_t merge(sc_store *store, uint32_t a, uint32_t b) {
    uint32_t head = 0, *tail = &head;
    while (a && b) {
        uint32_t *lower = sibling_over(store, a, b) ? &b : &a;
        *tail = *lower;
        tail = &store->slots[*lower].next;
        *lower = *tail;
    }
    *tail = a ? a : b;
    return head;
}

/* Merges the runs that are in order already, so one node out of place costs a single pass. */
void sc_store_sort_children(sc_store *store, uint32_t parent) {
    sc_slot *slots = store->slots;
    uint32_t merged[32] = {0}; /* merged[i] is made of 2^i runs */
    for (uint32_t rest = slots[parent].first_child; rest;) {
        uint32_t run = rest, last = rest;
        while ((rest = slots[last].next) && sibling_over(store, rest, last)) last = rest;
        slots[last].next = 0;
        size_t i = 0;
        for (; merged[i]; i++) {
            run = merge(store, merged[i], run);
            merged[i] = 0;
        }
        merged[i] = run;
    }
    uint32_t first = 0, last = 0;
    for (size_t i = 0; i < SC_COUNT(merged); i++) first = merge(store, merged[i], first);
    for (uint32_t child = first; child; last = child, child = slots[child].next) slots[child].prev = last;
    if (first) slots[first].prev = last;
    slots[parent].first_child = first;
    sc_bits_remove(store->unsorted, parent);
}

uint32_t sc_store_walk(sc_store *store, uint32_t top, uint32_t slot, bool descend) {
    if (descend && store->slots[slot].first_child) return sc_store_first_child(store, slot);
    for (; slot != top; slot = store->slots[slot].parent)
        if (store->slots[slot].next) return store->slots[slot].next;
    return SC_NO_SLOT;
}

static uint32_t visible_from(const sc_store *store, uint32_t sibling) {
    while (sibling && !sc_store_flag(store, sibling, SC_VISIBLE)) sibling = store->slots[sibling].next;
    return sibling;
}

bool sc_store_paint_next(sc_store *store, sc_painter *painter) {
    uint32_t node = painter->slot, child = 0;
    bool painted = true; /* whether `node` itself has been */
    switch (painter->step) {
    case SC_PAINT_START:
        *painter = (sc_painter){SC_ROOT, SC_PAINT_ENTER, 0};
        return sc_store_flag(store, SC_ROOT, SC_VISIBLE);
    case SC_PAINT_ENTER:
        child = visible_from(store, sc_store_first_child(store, node));
        painted = false;
        break;
    case SC_PAINT_SELF: child = painter->pending; break;
    case SC_PAINT_LEAVE:
        if (node == SC_ROOT) return false;
        child = visible_from(store, store->slots[node].next);
        painted = sc_store_z(store, node) >= 0;
        node = store->slots[node].parent;
        break;
    }
    if (child && (painted || sc_store_z(store, child) < 0))
        *painter = (sc_painter){child, SC_PAINT_ENTER, 0};
    else
        *painter = (sc_painter){node, painted ? SC_PAINT_LEAVE : SC_PAINT_SELF, child};
    return true;
}

/* Reads the path from its end, up through the node's ancestors. */
static bool path_fits(const sc_store *store, uint32_t top, uint32_t slot, const char *path, size_t size) {
    for (; slot != top; slot = store->slots[slot].parent) {
        const char *name = sc_store_name(store, slot);
        size_t length = name ? strlen(name) : 0;
        if (!name || length > size || memcmp(name, path + size - length, length) != 0) return false;
        if (length == size) return true;
        size -= length + 1;
        if (path[size] != '/') return false;
    }
    return false;
}

uint32_t sc_store_find(sc_store *store, uint32_t top, uint32_t after, const char *path) {
    if (!store->names) return SC_NO_SLOT;
    size_t size = strlen(path);
    do after = sc_store_walk(store, top, after, true);
    while (after != SC_NO_SLOT && !path_fits(store, top, after, path, size));
    return after;
}

static uint32_t depth_of(const sc_store *store, uint32_t slot) {
    uint32_t depth = 0;
    while ((slot = store->slots[slot].parent) != SC_NO_SLOT) depth++;
    return depth;
}

bool sc_store_paints_over(const sc_store *store, uint32_t a, uint32_t b) {
    const sc_slot *slots = store->slots;
    uint32_t depth_a = depth_of(store, a), depth_b = depth_of(store, b);
    for (; depth_a > depth_b; depth_a--, a = slots[a].parent)
        if (slots[a].parent == b) return sc_store_z(store, a) >= 0;
    for (; depth_b > depth_a; depth_b--, b = slots[b].parent)
        if (slots[b].parent == a) return sc_store_z(store, b) < 0;
    while (slots[a].parent != slots[b].parent) {
        a = slots[a].parent;
        b = slots[b].parent;
    }
    return sibling_over(store, a, b);
}
