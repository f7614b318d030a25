/* This file finds nodes by name. A search walks the tree while that is cheaper than going through the nodes that have
 * one of the path's names, so it is quick for a unique name on a large stage, and for a common one in a small
 * subtree. */
#include <string.h>

#include "protocol/name_index.h"

enum { SHORT_WALK_STEPS = 32 };

typedef struct {
    sc_node_table *table;
    uint32_t top;
    const char *path;
    size_t size;
} name_search;

/* Reads the path from its end, up through the node's ancestors. */
static bool path_fits(const sc_node_table *table, uint32_t top, uint32_t slot, const char *path, size_t size) {
    for (; slot != top; slot = table->slots[slot].parent) {
        const char *name = sc_node_table_name(table, slot);
        size_t length = name ? strlen(name) : 0;
        if (!name || length > size || memcmp(name, path + size - length, length) != 0) return false;
        if (length == size) return true;
        size -= length + 1;
        if (path[size] != '/') return false;
    }
    return false;
}

/* Walks on from *slot for some steps. Returns true if that ends the search, with *slot the result. */
static bool walk(const name_search *search, uint32_t *slot, size_t steps) {
    for (; steps; steps--) {
        *slot = sc_node_table_walk(search->table, search->top, *slot, true);
        if (*slot == SC_NO_SLOT || path_fits(search->table, search->top, *slot, search->path, search->size))
            return true;
    }
    return false;
}

/* Returns how far the node lies under `top`, or 0 if it is not under it. */
static uint32_t depth_under(const sc_node_table *table, uint32_t top, uint32_t slot) {
    uint32_t depth = 0;
    for (; slot != top && slot != SC_NO_SLOT; slot = table->slots[slot].parent) depth++;
    return slot == top ? depth : 0;
}

/* Returns whether `a` comes before `b` in tree order. Both are under `top`. */
static bool precedes(const sc_node_table *table, uint32_t top, uint32_t a, uint32_t b) {
    const sc_slot *slots = table->slots;
    uint32_t depth_a = depth_under(table, top, a), depth_b = depth_under(table, top, b);
    for (uint32_t depth = depth_a; depth > depth_b; depth--) a = slots[a].parent;
    for (uint32_t depth = depth_b; depth > depth_a; depth--) b = slots[b].parent;
    if (a == b) return depth_a < depth_b;
    return sc_node_table_paints_over(table, b, a);
}

/* Returns the first match that lies `levels` below `anchor`, or SC_NO_SLOT. */
static uint32_t find_below(const name_search *search, uint32_t anchor, uint32_t levels) {
    sc_node_table *table = search->table;
    for (uint32_t slot = anchor, depth; slot != SC_NO_SLOT;
         slot = sc_node_table_walk(table, anchor, slot, depth < levels)) {
        depth = depth_under(table, anchor, slot);
        if (depth == levels && path_fits(table, search->top, slot, search->path, search->size)) return slot;
    }
    return SC_NO_SLOT;
}

/* Chooses the part of the path to start from, and says how many parts follow it. An earlier part must be much rarer to
 * be chosen, because its nodes' children have to be walked. */
static sc_name_bucket choose_anchors(const name_search *search, uint32_t *levels) {
    sc_name_bucket best = {0};
    for (const char *part = search->path;; part++) {
        size_t size = strcspn(part, "/");
        sc_name_bucket bucket = sc_name_index_bucket(search->table, part, size);
        bool better = part == search->path || bucket.count <= 8 * (best.count + 1);
        if (better) best = bucket;
        *levels = better ? 0 : *levels + 1;
        if (!*(part += size)) return best;
    }
}

uint32_t sc_node_table_find(sc_node_table *table, uint32_t top, uint32_t after, const char *path) {
    if (!table->names) return SC_NO_SLOT;
    name_search search = {table, top, path, strlen(path)};
    uint32_t slot = after, levels = 0, first = SC_NO_SLOT;
    if (walk(&search, &slot, after != top ? SIZE_MAX : table->name_index ? 0 : SHORT_WALK_STEPS)) return slot;
    sc_name_bucket anchors = choose_anchors(&search, &levels);
    if (walk(&search, &slot, anchors.count)) return slot;
    for (uint32_t anchor = anchors.first; anchors.count--; anchor = sc_name_index_next(table, anchor)) {
        uint32_t match = depth_under(table, top, anchor) ? find_below(&search, anchor, levels) : SC_NO_SLOT;
        if (match != SC_NO_SLOT && (first == SC_NO_SLOT || precedes(table, top, match, first))) first = match;
    }
    return first;
}
