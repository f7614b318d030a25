/* A hit test finds the nodes under a point, as they were at some tick.
 *
 * The test descends through the boxes that hold the point, and sorts the few nodes that it hits. A tree kept in paint
 * order would have to be rebuilt whenever a touch brings a node to the front. */
#include "server/engine/touch/parts.h"
#include "server/engine/touch/shape.h"

#define EDGE_TOLERANCE 1e-3 /* Poses are floats, and a point on the edge is inside. */

typedef struct {
    sc_touches *touches;
    sc_node_table *table;
    uint64_t tick;
} query;

static bool in_box(const sc_hit_pose *pose, sc_point point) {
    return sc_rect_contains((sc_rect){-EDGE_TOLERANCE, -EDGE_TOLERANCE, pose->width + 2 * EDGE_TOLERANCE,
                                      pose->height + 2 * EDGE_TOLERANCE},
                            point);
}

/* Only poses have a history. A path, an arc or a mask is tested in the shape that it has now. */
static bool in_shape(const sc_node_table *table, uint32_t slot, const sc_hit_pose *pose, sc_point point) {
    sc_kind kind = table->slots[slot].kind;
    if (kind == SC_KIND_PATH) return sc_path_holds(table, slot, point);
    if (!(pose->width > 0 && pose->height > 0) || !in_box(pose, point)) return false;
    double x = 2 * point.x / pose->width - 1, y = 2 * point.y / pose->height - 1;
    return kind != SC_KIND_CIRCLE ||
           (x * x + y * y <= 1 + EDGE_TOLERANCE && sc_sector_holds(table, slot, (sc_point){x, y}));
}

static void visit_probe(const query *q, sc_probe probe) {
    const sc_watched *watched = probe.watched;
    const sc_hit_pose *pose = sc_history_pose(watched, q->tick);
    sc_point point;
    if (!pose || !(pose->flags & SC_VISIBLE) || !sc_node_table_flag(q->table, watched->slot, SC_VISIBLE)) return;
    if (!sc_affine_unapply(sc_pose_affine(pose), probe.point, &point)) return;
    if ((pose->flags & SC_CLIP) && !in_box(pose, point)) return;
    if (sc_node_table_flag(q->table, watched->slot, SC_MASK)) return;
    if (sc_node_table_flag(q->table, watched->slot, SC_MASKED) && !sc_mask_holds(q->table, watched->slot, point))
        return;
    if (watched->handlers.count && in_shape(q->table, watched->slot, pose, point))
        SC_PUSH(q->touches->hits, watched->id);

    float x = sc_narrow(point.x), y = sc_narrow(point.y);
    for (size_t i = 0; i < watched->children.count; i++) {
        const sc_branch *child = &watched->children.items[i];
        /* The comparisons avoid branches, which would be mispredicted half the time. */
        if ((x >= child->box.left) & (x <= child->box.right) & (y >= child->box.bottom) & (y <= child->box.top))
            SC_PUSH(q->touches->probes, (sc_probe){child->watched, point});
    }
}

static int topmost_first(const void *a, const void *b, void *context) {
    const query *q = context;
    const sc_node *nodes = q->touches->engine->nodes.items;
    uint32_t first = nodes[((const sc_node_id *)a)->index].slot, second = nodes[((const sc_node_id *)b)->index].slot;
    /* The stage is under all its nodes. */
    if (first == SC_ROOT || second == SC_ROOT) return first == SC_ROOT ? 1 : -1;
    return sc_node_table_paints_over(q->table, first, second) ? -1 : 1;
}

void sc_hit_test(sc_touches *touches, sc_dispatcher *dispatcher, sc_point point, uint64_t tick) {
    query q = {touches, &dispatcher->stage->table, SC_MAX(tick, sc_history_start(touches->engine))};
    sc_history_note(touches, dispatcher);
    touches->hits.count = 0;
    const sc_watched *root = sc_watched_of(touches, sc_engine_node(touches->engine, dispatcher->stage->root));
    if (root) visit_probe(&q, (sc_probe){root, point});
    while (touches->probes.count) visit_probe(&q, touches->probes.items[--touches->probes.count]);
    if (touches->hits.count > 1)
        qsort_r(touches->hits.items, touches->hits.count, sizeof(sc_node_id), topmost_first, &q);
}
