#include "client/view/shown.h"

#include <uthash.h>

struct sc_shown_node {
    char *label;
    bool drawn, lacking; /* In the latest paint, some part was drawn, and some part lacked its picture. */
    bool reported;
    UT_hash_handle hh;
};

static void forget_nodes(sc_shown_tracker *tracker, bool all) {
    sc_shown_node *node, *next;
    HASH_ITER(hh, tracker->nodes, node, next) {
        if (node->drawn && !all) continue;
        HASH_DEL(tracker->nodes, node); /* NOLINT(clang-analyzer-unix.Malloc): it misreads uthash */
        free(node->label);
        free(node);
    }
}

void sc_shown_tracker_reset(sc_shown_tracker *tracker) { forget_nodes(tracker, true); }

void sc_shown_tracker_finish(sc_shown_tracker *tracker) {
    forget_nodes(tracker, true);
    free(tracker->drawn.items);
}

static sc_shown_node *find_or_add(sc_shown_tracker *tracker, const char *label) {
    sc_shown_node *node;
    HASH_FIND_STR(tracker->nodes, label, node);
    if (node) return node;
    node = SC_NEW(sc_shown_node);
    node->label = sc_copy_text(label);
    HASH_ADD_STR(tracker->nodes, label, node);
    return node;
}

/* Counts a drawn node as a part of each watched node at or above it. */
static void count_part(sc_shown_tracker *tracker, const sc_node_table *table, uint32_t part) {
    for (uint32_t slot = part;; slot = table->slots[slot].parent) {
        const sc_resource *label = sc_node_table_resource(table, slot, SC_ROLE_SHOWN);
        if (label && strlen(label->string.text) <= SC_MAX_SHOWN_LABEL_BYTES) {
            sc_shown_node *node = find_or_add(tracker, label->string.text);
            node->drawn = true;
            if (!node->reported && !node->lacking)
                node->lacking = !tracker->has_pictures(tracker->context, table, part);
        }
        if (slot == SC_ROOT) return;
    }
}

void sc_shown_tracker_update(sc_shown_tracker *tracker, const sc_node_table *table, uint32_t stream) {
    if (stream != tracker->stream) forget_nodes(tracker, true);
    tracker->stream = stream;
    for (sc_shown_node *node = tracker->nodes; node; node = node->hh.next) node->drawn = node->lacking = false;
    for (size_t i = 0; table && i < tracker->drawn.count; i++) count_part(tracker, table, tracker->drawn.items[i]);
    tracker->drawn.count = 0;
    forget_nodes(tracker, false);
    tracker->has_unsent = tracker->nodes != NULL;
}

void sc_shown_tracker_send(sc_shown_tracker *tracker, sc_net_client *client) {
    for (sc_shown_node *node = tracker->nodes; node && tracker->has_unsent; node = node->hh.next) {
        if (node->reported || node->lacking) continue;
        node->reported =
            sc_net_client_send(client, &(sc_message){SC_MSG_SHOWN, .shown = {tracker->stream, node->label}});
        if (!node->reported) return;
    }
    tracker->has_unsent = false;
}
