/* Finds the nodes under a point, as they were at some tick.
 *
 * It passes over every target's box and sorts the few that hit. A tree kept in paint order would have to be rebuilt
 * whenever a touch brings a node to the front. */
#include "server/engine/touch/parts.h"

#define EDGE_TOLERANCE 1e-3 /* poses are floats, and a point on the edge is inside */

typedef struct {
    sc_touches *touches;
    sc_store *store;
    sc_point point;
    uint64_t tick;
} query;

static bool in_box(const sc_pose *pose, sc_point point) {
    return sc_rect_contains((sc_rect){-EDGE_TOLERANCE, -EDGE_TOLERANCE, pose->width + 2 * EDGE_TOLERANCE,
                                      pose->height + 2 * EDGE_TOLERANCE},
                            point);
}

static bool in_shape(const sc_pose *pose, sc_kind kind, sc_point point) {
    if (!(pose->width > 0 && pose->height > 0) || !in_box(pose, point)) return false;
    double x = 2 * point.x / pose->width - 1, y = 2 * point.y / pose->height - 1;
    return kind != SC_KIND_CIRCLE || x * x + y * y <= 1 + EDGE_TOLERANCE;
}

/* Brings the point into the node's own space, once in each query. False if it cannot get there. */
static bool reach(const query *q, sc_watched *watched) {
    sc_touches *touches = q->touches;
    if (!watched) return true; /* above the stage */
    for (sc_watched *up = watched; up && up->query != touches->query; up = up->parent) SC_PUSH(touches->chain, up);
    while (touches->chain.count) {
        sc_watched *next = touches->chain.items[--touches->chain.count], *parent = next->parent;
        const sc_pose *pose = sc_history_pose(next, q->tick);
        next->query = touches->query;
        next->reached = pose && (!parent || parent->reached) && (pose->flags & SC_VISIBLE) &&
                        sc_store_flag(q->store, next->slot, SC_VISIBLE) &&
                        sc_affine_unapply(sc_pose_affine(pose), parent ? parent->point : q->point, &next->point) &&
                        (!(pose->flags & SC_CLIP) || in_box(pose, next->point));
    }
    return watched->reached;
}

static int topmost_first(const void *a, const void *b, void *context) {
    const query *q = context;
    const sc_node *nodes = q->touches->engine->nodes.items;
    uint32_t first = nodes[((const sc_node_id *)a)->index].slot, second = nodes[((const sc_node_id *)b)->index].slot;
    if (first == SC_ROOT || second == SC_ROOT) return first == SC_ROOT ? 1 : -1; /* the background is under all */
    return sc_store_paints_over(q->store, first, second) ? -1 : 1;
}

void sc_hit_test(sc_touches *touches, sc_dispatcher *dispatcher, sc_point point, uint64_t tick) {
    query q = {touches, &dispatcher->stage->store, point, SC_MAX(tick, sc_history_start(touches->engine))};
    sc_history_note(touches, dispatcher);
    touches->query++;
    touches->hits.count = 0;
    const sc_watched *parent = NULL;
    bool open = true;
    float x = sc_narrow(point.x), y = sc_narrow(point.y);
    for (size_t i = 0; i < dispatcher->targets.count; i++) {
        const sc_target *target = &dispatcher->targets.items[i];
        if (target->parent != parent) {
            parent = target->parent;
            open = reach(&q, target->parent);
            x = sc_narrow(parent ? parent->point.x : point.x);
            y = sc_narrow(parent ? parent->point.y : point.y);
        }
        /* Without branches, which would be mispredicted half the time. */
        if (!(open & (x >= target->box.left) & (x <= target->box.right) & (y >= target->box.bottom) &
              (y <= target->box.top)))
            continue;
        sc_watched *watched = target->watched;
        if (reach(&q, watched) &&
            in_shape(sc_history_pose(watched, q.tick), q.store->slots[watched->slot].kind, watched->point))
            SC_PUSH(touches->hits, watched->id);
    }
    if (touches->hits.count > 1)
        qsort_r(touches->hits.items, touches->hits.count, sizeof(sc_node_id), topmost_first, &q);
}
