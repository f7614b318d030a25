/* The sections about nodes. */
#include "protocol/mirror/state.h"

#include <inttypes.h>

#include "shared/limits.h"

enum { REMOVED = 1, MADE = 2, PLACED = 4, MEASURED = 8 };

typedef struct sc_draft_node {
    uint32_t parent; /* if PLACED */
    uint16_t depth;  /* if MEASURED */
    uint8_t marks;
} draft_node;

void sc_draft_finish(sc_draft *draft) {
    free(draft->nodes);
    free(draft->touched.items);
    free(draft->live);
}

void sc_draft_refuse(sc_draft *draft, sc_list *list, const char *problem, uint64_t slot) {
    if (list->cursor->failed) return;
    sc_error_set(draft->err, "%s %" PRIu64, problem, slot);
    draft->explained = true;
    sc_list_fail(list);
}

static void reserve(sc_draft *draft, uint32_t slot) {
    const sc_node_table *table = &draft->mirror->table;
    size_t old = draft->capacity;
    if (slot < old) return;
    draft->capacity = SC_MAX(SC_MAX((size_t)slot + 64, table->end), old * 2);
    draft->nodes = old ? sc_extend(draft->nodes, old, draft->capacity, sizeof *draft->nodes)
                       : sc_alloc(draft->capacity, sizeof *draft->nodes);
    draft->live = sc_extend(draft->live, sc_bits_words(old), sc_bits_words(draft->capacity), sizeof *draft->live);
    if (!old) memcpy(draft->live, table->live, sc_bits_words(table->end) * sizeof *draft->live);
}

static draft_node *mark(sc_draft *draft, uint32_t slot, unsigned what) {
    reserve(draft, slot);
    if (!draft->nodes[slot].marks) SC_PUSH(draft->touched, slot);
    draft->nodes[slot].marks |= what;
    if (what == MADE) sc_bits_add(draft->live, slot);
    if (what == REMOVED) sc_bits_remove(draft->live, slot);
    return &draft->nodes[slot];
}

static void check_placing(sc_draft *draft, sc_list *list, uint32_t slot, int64_t *arrival) {
    uint32_t parent = (uint32_t)sc_list_between(list, 0, UINT32_MAX);
    sc_list_number(list);
    *arrival += sc_list_integer(list);
    if (!sc_draft_live(draft, parent)) sc_draft_refuse(draft, list, "there is no parent in slot", parent);
    if (*arrival < 0 || *arrival > SC_MAX_WIRE_INTEGER) sc_list_fail(list);
    mark(draft, slot, PLACED)->parent = parent;
}

static void check_entry(sc_draft *draft, sc_section code, sc_list *list, uint32_t slot, int64_t *arrival) {
    switch (code) {
    case SC_SECTION_REMOVED: mark(draft, slot, REMOVED); break;
    case SC_SECTION_MADE:
        sc_list_between(list, 0, UINT8_MAX);
        mark(draft, slot, MADE);
        break;
    case SC_SECTION_PLACED: check_placing(draft, list, slot, arrival); break;
    case SC_SECTION_FLAGS: sc_list_between(list, 0, UINT32_MAX); break;
    case SC_SECTION_FRAMES: sc_list_between(list, 0, UINT16_MAX); break;
    case SC_SECTION_NAMES: sc_list_text(list, SC_MAX_NAME_BYTES); break;
    default: sc_list_between(list, 0, SC_MAX_RESOURCES - 1); break;
    }
}

void sc_tree_check(sc_draft *draft, sc_section code, sc_list *list) {
    uint32_t next = 0;
    int64_t arrival = 0;
    while (code == SC_SECTION_FORGOTTEN && sc_list_more(list)) sc_list_between(list, 1, SC_MAX_RESOURCES - 1);
    while (sc_list_more(list)) {
        uint32_t slot = sc_take_slot(list, &next);
        if (slot == SC_ROOT && code <= SC_SECTION_PLACED)
            sc_draft_refuse(draft, list, "the root must stay as it is, in slot", slot);
        else if (slot >= draft->mirror->slot_limit)
            sc_draft_refuse(draft, list, "there cannot be so many nodes as to need slot", slot);
        else if (sc_draft_live(draft, slot) != (code != SC_SECTION_MADE))
            sc_draft_refuse(draft, list,
                            code == SC_SECTION_MADE ? "there is already a node in slot" : "there is no node in slot",
                            slot);
        else
            check_entry(draft, code, list, slot, &arrival);
    }
}

/* ---- The shape of the tree. Only what the frame moved is looked at, with what is above and below that. */

static uint32_t parent_of(const sc_draft *draft, uint32_t slot) {
    const draft_node *node = &draft->nodes[slot];
    return node->marks & PLACED ? node->parent : draft->mirror->table.slots[slot].parent;
}

/* Remembers the depth of each node on the way, so that a frame's chains are climbed once. A cycle is too deep. */
static bool measure(sc_draft *draft, uint32_t start) {
    uint32_t slot = start, depth = 0;
    for (; !(draft->nodes[slot].marks & MEASURED) && depth <= SC_MAX_DEPTH; depth++) slot = parent_of(draft, slot);
    depth += draft->nodes[slot].depth;
    if (depth > SC_MAX_DEPTH)
        return sc_fail(draft->err, "slot %" PRIu32 " is in a cycle, or deeper than %d", start, SC_MAX_DEPTH);
    for (slot = start; !(draft->nodes[slot].marks & MEASURED); slot = parent_of(draft, slot)) {
        draft->nodes[slot].marks |= MEASURED;
        draft->nodes[slot].depth = (uint16_t)depth--;
    }
    return true;
}

/* The nodes that it brings along to a new parent. Those that the frame touches have their own turn. */
static bool measure_descendants(sc_draft *draft, uint32_t top) {
    const sc_slot *slots = draft->mirror->table.slots;
    for (uint32_t slot = top;;) {
        bool along =
            slot == top || !(draft->nodes[slot].marks & REMOVED || parent_of(draft, slot) != slots[slot].parent);
        if (along && !measure(draft, slot)) return false;
        if (along && slots[slot].first_child) {
            slot = slots[slot].first_child;
            continue;
        }
        while (slot != top && !slots[slot].next) slot = slots[slot].parent;
        if (slot == top) return true;
        slot = slots[slot].next;
    }
}

static bool check_family(const sc_draft *draft, uint32_t slot) {
    const sc_slot *slots = draft->mirror->table.slots;
    unsigned marks = draft->nodes[slot].marks;
    if (marks & MADE && !(marks & PLACED)) return sc_fail(draft->err, "slot %" PRIu32 " is made but not placed", slot);
    for (uint32_t child = marks & REMOVED ? slots[slot].first_child : 0; child; child = slots[child].next)
        if (!draft->nodes[child].marks)
            return sc_fail(draft->err, "slot %" PRIu32 " is removed, but its child %" PRIu32 " stays", slot, child);
    return true;
}

bool sc_tree_check_whole(sc_draft *draft) {
    if (!draft->nodes) return true;
    for (size_t i = 0; i < draft->touched.count; i++)
        if (!check_family(draft, draft->touched.items[i])) return false;
    draft->nodes[SC_ROOT].marks = MEASURED;
    for (size_t i = 0; i < draft->touched.count; i++) {
        uint32_t slot = draft->touched.items[i];
        const draft_node *node = &draft->nodes[slot];
        if (!(node->marks & PLACED)) continue;
        if (!measure(draft, slot)) return false;
        bool moved = !(node->marks & MADE) && node->parent != draft->mirror->table.slots[slot].parent;
        if (moved && !measure_descendants(draft, slot)) return false;
    }
    return true;
}

/* ---- Applying. */

void sc_tree_loosen(const sc_draft *draft) {
    sc_node_table *table = &draft->mirror->table;
    for (size_t i = 0; i < draft->touched.count; i++)
        if (sc_node_table_live(table, draft->touched.items[i])) sc_node_table_unplace(table, draft->touched.items[i]);
}

static void make(sc_node_table *table, uint32_t slot, uint32_t kind) {
    sc_node_table_make_at(table, slot, kind < SC_KIND_COUNT ? kind : SC_KIND_NODE);
    table->slots[slot].owner = kind << SC_OWNER_KIND;
}

/* The store numbers arrivals itself, in the order of its calls. Here they come by slot, with the server's numbers. */
static void place(sc_node_table *table, sc_list *list, uint32_t slot, int64_t *arrival) {
    uint32_t parent = (uint32_t)sc_list_integer(list);
    sc_node_table_place(table, slot, parent, sc_list_number(list));
    sc_slot *node = &table->slots[slot];
    node->arrival = (uint64_t)(*arrival += sc_list_integer(list));
    if (table->slots[node->prev].arrival > node->arrival) sc_bits_add(table->unsorted, parent);
}

static void set_content(sc_mirror *mirror, uint32_t slot, uint32_t id) {
    sc_slot *node = &mirror->table.slots[slot];
    sc_resource *content = NULL;
    if (node->kind == SC_KIND_SPRITE) content = sc_resources_find(mirror, id, SC_RESOURCE_FRAME_LIST);
    if (node->kind == SC_KIND_LABEL) content = sc_resources_find(mirror, id, SC_RESOURCE_TEXT);
    if (node->kind == SC_KIND_QR) content = sc_resources_find(mirror, id, SC_RESOURCE_QR);
    node->owner = (node->owner & ~(uint32_t)SC_OWNER_CONTENT_MASK) | id;
    sc_node_table_set_content(&mirror->table, slot, content);
}

static void set_name(sc_node_table *table, uint32_t slot, sc_bytes name) {
    sc_node_table_set_name(table, slot, (const char *)name.data, name.size);
}

void sc_tree_apply(sc_mirror *mirror, sc_section code, sc_list *list) {
    sc_node_table *table = &mirror->table;
    uint32_t next = 0;
    int64_t arrival = 0;
    while (code == SC_SECTION_FORGOTTEN && list->left) sc_resources_forget(mirror, (uint64_t)sc_list_integer(list));
    while (list->left) {
        uint32_t slot = sc_take_slot(list, &next);
        switch (code) {
        case SC_SECTION_REMOVED:
            sc_lanes_remove(mirror, slot);
            sc_node_table_remove(table, slot);
            break;
        case SC_SECTION_MADE: make(table, slot, (uint32_t)sc_list_integer(list)); break;
        case SC_SECTION_PLACED: place(table, list, slot, &arrival); break;
        case SC_SECTION_FLAGS: sc_node_table_set_flags(table, slot, (uint8_t)sc_list_integer(list)); break;
        case SC_SECTION_FRAMES: sc_node_table_set_frame(table, slot, (uint16_t)sc_list_integer(list)); break;
        case SC_SECTION_NAMES: set_name(table, slot, sc_list_text(list, SC_MAX_NAME_BYTES)); break;
        default: set_content(mirror, slot, (uint32_t)sc_list_integer(list)); break;
        }
    }
}
