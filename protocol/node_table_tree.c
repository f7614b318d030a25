/* This file places nodes, sorts them into paint order, and walks a tree of any depth without a stack. */
#include "protocol/node_table.h"

#include <assert.h>

static void write_z(sc_node_table *table, uint32_t slot, double z) {
    if (!table->z && z != 0) table->z = sc_alloc(table->capacity, sizeof *table->z);
    if (table->z) table->z[slot] = z;
}

void sc_node_table_unplace(sc_node_table *table, uint32_t slot) {
    sc_slot *slots = table->slots, *node = &slots[slot];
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

void sc_node_table_place(sc_node_table *table, uint32_t slot, uint32_t parent, double z) {
    assert(slot != SC_ROOT && slot != parent && sc_node_table_live(table, slot) && sc_node_table_live(table, parent));
    sc_node_table_unplace(table, slot);
    write_z(table, slot, z);
    sc_slot *slots = table->slots, *node = &slots[slot];
    node->parent = parent;
    node->arrival = ++table->arrivals;
    uint32_t first = slots[parent].first_child;
    if (first) {
        node->prev = slots[first].prev;
        slots[node->prev].next = slots[first].prev = slot;
        if (sc_node_table_z(table, node->prev) > z) sc_bits_add(table->unsorted, parent);
    } else {
        slots[parent].first_child = node->prev = slot;
    }
    sc_node_table_note(table, slot, SC_CHANGE_PLACED);
}

void sc_node_table_set_z(sc_node_table *table, uint32_t slot, double z) {
    if (sc_node_table_z(table, slot) == z) return;
    if (table->slots[slot].parent == SC_NO_SLOT)
        write_z(table, slot, z);
    else
        sc_node_table_place(table, slot, table->slots[slot].parent, z);
}

static bool sibling_over(const sc_node_table *table, uint32_t a, uint32_t b) {
    double z_a = sc_node_table_z(table, a), z_b = sc_node_table_z(table, b);
    return z_a != z_b ? z_a > z_b : table->slots[a].arrival > table->slots[b].arrival;
}

static uint32_t merge(sc_node_table *table, uint32_t a, uint32_t b) {
    uint32_t head = 0, *tail = &head;
    while (a && b) {
        uint32_t *lower = sibling_over(table, a, b) ? &b : &a;
        *tail = *lower;
        tail = &table->slots[*lower].next;
        *lower = *tail;
    }
    *tail = a ? a : b;
    return head;
}

/* The sort merges runs that are already in order, so one node out of place costs a single pass. */
void sc_node_table_sort_children(sc_node_table *table, uint32_t parent) {
    sc_slot *slots = table->slots;
    uint32_t merged[32] = {0}; /* merged[i] is made of 2^i runs. */
    for (uint32_t rest = slots[parent].first_child; rest;) {
        uint32_t run = rest, last = rest;
        while ((rest = slots[last].next) && sibling_over(table, rest, last)) last = rest;
        slots[last].next = 0;
        size_t i = 0;
        for (; merged[i]; i++) {
            run = merge(table, merged[i], run);
            merged[i] = 0;
        }
        merged[i] = run;
    }
    uint32_t first = 0, last = 0;
    for (size_t i = 0; i < SC_COUNT(merged); i++) first = merge(table, merged[i], first);
    for (uint32_t child = first; child; last = child, child = slots[child].next) slots[child].prev = last;
    if (first) slots[first].prev = last;
    slots[parent].first_child = first;
    sc_bits_remove(table->unsorted, parent);
}

uint32_t sc_node_table_walk(sc_node_table *table, uint32_t top, uint32_t slot, bool descend) {
    if (descend && table->slots[slot].first_child) return sc_node_table_first_child(table, slot);
    for (; slot != top; slot = table->slots[slot].parent)
        if (table->slots[slot].next) return table->slots[slot].next;
    return SC_NO_SLOT;
}

static uint32_t visible_from(const sc_node_table *table, uint32_t sibling) {
    while (sibling && (table->slots[sibling].flags & (SC_VISIBLE | SC_MASK)) != SC_VISIBLE)
        sibling = table->slots[sibling].next;
    return sibling;
}

bool sc_node_table_paint_next(sc_node_table *table, sc_painter *painter) {
    uint32_t node = painter->slot, child = 0;
    bool painted = true; /* This says whether `node` itself has been painted. */
    switch (painter->step) {
    case SC_PAINT_START:
        *painter = (sc_painter){SC_ROOT, SC_PAINT_ENTER, 0};
        return sc_node_table_flag(table, SC_ROOT, SC_VISIBLE);
    case SC_PAINT_ENTER:
        child = visible_from(table, sc_node_table_first_child(table, node));
        painted = false;
        break;
    case SC_PAINT_SELF: child = painter->pending; break;
    case SC_PAINT_LEAVE:
        if (node == SC_ROOT) return false;
        child = visible_from(table, table->slots[node].next);
        painted = sc_node_table_z(table, node) >= 0;
        node = table->slots[node].parent;
        break;
    }
    if (child && (painted || sc_node_table_z(table, child) < 0))
        *painter = (sc_painter){child, SC_PAINT_ENTER, 0};
    else
        *painter = (sc_painter){node, painted ? SC_PAINT_LEAVE : SC_PAINT_SELF, child};
    return true;
}

uint32_t sc_node_table_mask(const sc_node_table *table, uint32_t slot) {
    if (!sc_node_table_flag(table, slot, SC_MASKED)) return SC_NO_SLOT;
    for (uint32_t child = table->slots[slot].first_child; child; child = table->slots[child].next)
        if (sc_node_table_flag(table, child, SC_MASK)) return child;
    return SC_NO_SLOT;
}

static uint32_t depth_of(const sc_node_table *table, uint32_t slot) {
    uint32_t depth = 0;
    while ((slot = table->slots[slot].parent) != SC_NO_SLOT) depth++;
    return depth;
}

bool sc_node_table_paints_over(const sc_node_table *table, uint32_t a, uint32_t b) {
    const sc_slot *slots = table->slots;
    uint32_t depth_a = depth_of(table, a), depth_b = depth_of(table, b);
    for (; depth_a > depth_b; depth_a--, a = slots[a].parent)
        if (slots[a].parent == b) return sc_node_table_z(table, a) >= 0;
    for (; depth_b > depth_a; depth_b--, b = slots[b].parent)
        if (slots[b].parent == a) return sc_node_table_z(table, b) < 0;
    while (slots[a].parent != slots[b].parent) {
        a = slots[a].parent;
        b = slots[b].parent;
    }
    return sibling_over(table, a, b);
}
