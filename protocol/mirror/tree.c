/* This file checks and applies the sections about nodes. */
#include "protocol/mirror/state.h"

#include <inttypes.h>

#include "shared/limits.h"

enum { REMOVED = 1, MADE = 2, PLACED = 4, MEASURED = 8 };

typedef struct sc_checked_node {
    uint32_t parent; /* The parent is valid if the node is marked PLACED. */
    uint16_t depth;  /* The depth is valid if the node is marked MEASURED. */
    uint8_t marks;
} checked_node;

void sc_frame_check_finish(sc_frame_check *check) {
    free(check->nodes);
    free(check->touched.items);
    free(check->live);
}

void sc_frame_check_refuse(sc_frame_check *check, sc_list *list, const char *problem, uint64_t slot) {
    if (list->cursor->failed) return;
    sc_error_set(check->err, "%s %" PRIu64, problem, slot);
    check->explained = true;
    sc_list_fail(list);
}

static void reserve(sc_frame_check *check, uint32_t slot) {
    const sc_node_table *table = &check->mirror->table;
    size_t old = check->capacity;
    if (slot < old) return;
    check->capacity = SC_MAX(SC_MAX((size_t)slot + 64, table->end), old * 2);
    check->nodes = old ? sc_extend(check->nodes, old, check->capacity, sizeof *check->nodes)
                       : sc_alloc(check->capacity, sizeof *check->nodes);
    check->live = sc_extend(check->live, sc_bits_words(old), sc_bits_words(check->capacity), sizeof *check->live);
    if (!old) memcpy(check->live, table->live, sc_bits_words(table->end) * sizeof *check->live);
}

static checked_node *mark(sc_frame_check *check, uint32_t slot, unsigned what) {
    reserve(check, slot);
    if (!check->nodes[slot].marks) SC_PUSH(check->touched, slot);
    check->nodes[slot].marks |= what;
    if (what == MADE) sc_bits_add(check->live, slot);
    if (what == REMOVED) sc_bits_remove(check->live, slot);
    return &check->nodes[slot];
}

static void check_placing(sc_frame_check *check, sc_list *list, uint32_t slot, int64_t *arrival) {
    uint32_t parent = (uint32_t)sc_list_between(list, 0, UINT32_MAX);
    sc_list_number(list);
    *arrival += sc_list_integer(list);
    if (!sc_frame_check_live(check, parent)) sc_frame_check_refuse(check, list, "there is no parent in slot", parent);
    if (*arrival < 0 || *arrival > SC_MAX_WIRE_INTEGER) sc_list_fail(list);
    mark(check, slot, PLACED)->parent = parent;
}

static void check_entry(sc_frame_check *check, sc_section code, sc_list *list, uint32_t slot, int64_t *arrival) {
    switch (code) {
    case SC_SECTION_REMOVED: mark(check, slot, REMOVED); break;
    case SC_SECTION_MADE:
        sc_list_between(list, 0, UINT8_MAX);
        mark(check, slot, MADE);
        break;
    case SC_SECTION_PLACED: check_placing(check, list, slot, arrival); break;
    case SC_SECTION_KINDS: sc_list_between(list, 0, UINT8_MAX); break;
    case SC_SECTION_FLAGS: sc_list_between(list, 0, UINT32_MAX); break;
    case SC_SECTION_FRAMES: sc_list_between(list, 0, UINT16_MAX); break;
    case SC_SECTION_NAMES: sc_list_text(list, SC_MAX_NAME_BYTES); break;
    default: sc_list_between(list, 0, SC_MAX_RESOURCES - 1); break;
    }
}

void sc_mirror_tree_check(sc_frame_check *check, sc_section code, sc_list *list) {
    uint32_t next = 0;
    int64_t arrival = 0;
    while (code == SC_SECTION_FORGOTTEN && sc_list_more(list)) sc_list_between(list, 1, SC_MAX_RESOURCES - 1);
    while (sc_list_more(list)) {
        uint32_t slot = sc_take_slot(list, &next);
        if (slot == SC_ROOT && (code <= SC_SECTION_PLACED || code == SC_SECTION_KINDS))
            sc_frame_check_refuse(check, list, "the root must stay as it is, in slot", slot);
        else if (slot >= check->mirror->slot_limit)
            sc_frame_check_refuse(check, list, "there cannot be so many nodes as to need slot", slot);
        else if (sc_frame_check_live(check, slot) != (code != SC_SECTION_MADE))
            sc_frame_check_refuse(
                check, list, code == SC_SECTION_MADE ? "there is already a node in slot" : "there is no node in slot",
                slot);
        else
            check_entry(check, code, list, slot, &arrival);
    }
}

/* ---- The shape of the tree. Only the nodes that the frame moved are checked, with their ancestors and descendants. */

static uint32_t parent_of(const sc_frame_check *check, uint32_t slot) {
    const checked_node *node = &check->nodes[slot];
    return node->marks & PLACED ? node->parent : check->mirror->table.slots[slot].parent;
}

/* Finds a node's depth, and records that of each ancestor so that no chain is climbed twice. A cycle is too deep. */
static bool measure(sc_frame_check *check, uint32_t start) {
    uint32_t slot = start, depth = 0;
    for (; !(check->nodes[slot].marks & MEASURED) && depth <= SC_MAX_DEPTH; depth++) slot = parent_of(check, slot);
    depth += check->nodes[slot].depth;
    if (depth > SC_MAX_DEPTH)
        return sc_fail(check->err, "slot %" PRIu32 " is in a cycle, or deeper than %d", start, SC_MAX_DEPTH);
    for (slot = start; !(check->nodes[slot].marks & MEASURED); slot = parent_of(check, slot)) {
        check->nodes[slot].marks |= MEASURED;
        check->nodes[slot].depth = (uint16_t)depth--;
    }
    return true;
}

/* Measures the descendants that move with `top`. Those that the frame itself touches are measured separately. */
static bool measure_descendants(sc_frame_check *check, uint32_t top) {
    const sc_slot *slots = check->mirror->table.slots;
    for (uint32_t slot = top;;) {
        bool along =
            slot == top || !(check->nodes[slot].marks & REMOVED || parent_of(check, slot) != slots[slot].parent);
        if (along && !measure(check, slot)) return false;
        if (along && slots[slot].first_child) {
            slot = slots[slot].first_child;
            continue;
        }
        while (slot != top && !slots[slot].next) slot = slots[slot].parent;
        if (slot == top) return true;
        slot = slots[slot].next;
    }
}

static bool check_links(const sc_frame_check *check, uint32_t slot) {
    const sc_slot *slots = check->mirror->table.slots;
    unsigned marks = check->nodes[slot].marks;
    if (marks & MADE && !(marks & PLACED)) return sc_fail(check->err, "slot %" PRIu32 " is made but not placed", slot);
    for (uint32_t child = marks & REMOVED ? slots[slot].first_child : 0; child; child = slots[child].next)
        if (!check->nodes[child].marks)
            return sc_fail(check->err, "slot %" PRIu32 " is removed, but its child %" PRIu32 " stays", slot, child);
    return true;
}

bool sc_mirror_tree_check_whole(sc_frame_check *check) {
    if (!check->nodes) return true;
    for (size_t i = 0; i < check->touched.count; i++)
        if (!check_links(check, check->touched.items[i])) return false;
    check->nodes[SC_ROOT].marks = MEASURED;
    for (size_t i = 0; i < check->touched.count; i++) {
        uint32_t slot = check->touched.items[i];
        const checked_node *node = &check->nodes[slot];
        if (!(node->marks & PLACED)) continue;
        if (!measure(check, slot)) return false;
        bool moved = !(node->marks & MADE) && node->parent != check->mirror->table.slots[slot].parent;
        if (moved && !measure_descendants(check, slot)) return false;
    }
    return true;
}

/* ---- Applying. */

void sc_mirror_tree_unplace_touched(const sc_frame_check *check) {
    sc_node_table *table = &check->mirror->table;
    for (size_t i = 0; i < check->touched.count; i++)
        if (sc_node_table_live(table, check->touched.items[i])) sc_node_table_unplace(table, check->touched.items[i]);
}

static void make(sc_node_table *table, uint32_t slot, uint32_t kind) {
    sc_node_table_make_at(table, slot, kind < SC_KIND_COUNT ? kind : SC_KIND_NODE);
    table->slots[slot].owner = kind << SC_OWNER_KIND;
}

/* The table numbers arrivals in the order of its calls, but a frame lists them by slot with the server's numbers. */
static void place(sc_node_table *table, sc_list *list, uint32_t slot, int64_t *arrival) {
    uint32_t parent = (uint32_t)sc_list_integer(list);
    sc_node_table_place(table, slot, parent, sc_list_number(list));
    sc_slot *node = &table->slots[slot];
    node->arrival = (uint64_t)(*arrival += sc_list_integer(list));
    if (table->slots[node->prev].arrival > node->arrival) sc_bits_add(table->unsorted, parent);
}

/* A node keeps its stand-in if this version does not know its true kind. */
static void set_true_kind(sc_slot *node, uint32_t kind) {
    if (kind < SC_KIND_COUNT && sc_kinds[kind].stand_in == node->kind) node->kind = (uint8_t)kind;
}

static void set_resource(sc_mirror *mirror, uint32_t slot, sc_role role, uint32_t id) {
    sc_slot *node = &mirror->table.slots[slot];
    if (role == SC_ROLE_CONTENT)
        node->owner = (node->owner & ~(uint32_t)SC_OWNER_CONTENT_MASK) | id;
    else
        sc_role_set_id(&mirror->role_ids, slot, role, id);
    sc_node_table_set_resource(&mirror->table, slot, role,
                               sc_mirror_resources_find(mirror, id, sc_role_type(role, node->kind)));
}

static void set_name(sc_node_table *table, uint32_t slot, sc_bytes name) {
    sc_node_table_set_name(table, slot, (const char *)name.data, name.size);
}

void sc_mirror_tree_apply(sc_mirror *mirror, sc_section code, sc_list *list) {
    sc_node_table *table = &mirror->table;
    uint32_t next = 0;
    int64_t arrival = 0;
    while (code == SC_SECTION_FORGOTTEN && list->left)
        sc_mirror_resources_forget(mirror, (uint64_t)sc_list_integer(list));
    while (list->left) {
        uint32_t slot = sc_take_slot(list, &next);
        switch (code) {
        case SC_SECTION_REMOVED:
            sc_mirror_channels_remove(mirror, slot);
            for (sc_role role = 0; role < SC_ROLE_COUNT; role++) sc_role_set_id(&mirror->role_ids, slot, role, 0);
            sc_node_table_remove(table, slot);
            break;
        case SC_SECTION_MADE: make(table, slot, (uint32_t)sc_list_integer(list)); break;
        case SC_SECTION_PLACED: place(table, list, slot, &arrival); break;
        case SC_SECTION_FLAGS: sc_node_table_set_flags(table, slot, sc_list_integer(list) & SC_ALL_FLAGS); break;
        case SC_SECTION_FRAMES: sc_node_table_set_frame(table, slot, (uint16_t)sc_list_integer(list)); break;
        case SC_SECTION_NAMES: set_name(table, slot, sc_list_text(list, SC_MAX_NAME_BYTES)); break;
        case SC_SECTION_KINDS: set_true_kind(&table->slots[slot], (uint32_t)sc_list_integer(list)); break;
        default: set_resource(mirror, slot, sc_section_role(code), (uint32_t)sc_list_integer(list)); break;
        }
    }
}
