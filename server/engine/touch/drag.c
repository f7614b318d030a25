/* With node:draggable, one client at a time moves a node with one finger, pinches and turns it with two, and flicks it.
 * Every change is added to where the node is now, so actions may move or scale it meanwhile. */
#include <math.h>
#include <string.h>

#include "server/engine/touch/parts.h"

enum { MAX_HOLDING = 16, TRAVEL_SAMPLES = 32 };
#define FLICK_WINDOW_S 0.1 /* A flick's speed is measured over this last part of the drag. */
#define REST_SPEED 2.0     /* A gliding node stops below this many units a second. */
#define BOUNCE 0.3         /* A gliding node keeps this fraction of its speed at its bounds. */
#define MIN_SPAN 1e-3      /* Two fingers must be this far apart to pinch. */

typedef struct {
    int64_t id;
    sc_point at; /* The point is in the stage's coordinates. */
} finger;

typedef struct sc_drag {
    uint64_t client;
    finger fingers[MAX_HOLDING]; /* Only the first two fingers move the node. */
    size_t finger_count;
    bool pinched;        /* A second finger has come since the grab, so the release is no tap. */
    sc_point overshoot;  /* The fingers have gone this far past the bounds. */
    double wanted_scale; /* The pinch would give this scale if it had no limits. */

    struct {
        uint64_t tick;
        sc_point moved;
    } travel[TRAVEL_SAMPLES]; /* This ring is indexed by tick. */
    sc_point velocity;
    bool listed; /* The handler is in touches->gliding. */
} sc_drag;

sc_drag *sc_drag_create(void) { return SC_NEW(sc_drag); }

static sc_point sum(sc_point a, sc_point b) { return (sc_point){a.x + b.x, a.y + b.y}; }
static sc_point difference(sc_point a, sc_point b) { return (sc_point){a.x - b.x, a.y - b.y}; }
static sc_point times(sc_point a, double factor) { return (sc_point){a.x * factor, a.y * factor}; }
static sc_point position_of(const sc_node *node) {
    return (sc_point){sc_node_get(node, SC_X), sc_node_get(node, SC_Y)};
}

/* Moves the node, and returns how far the bounds held it back. */
static sc_point move_to(const sc_node *node, const sc_drag_desc *desc, sc_point wanted) {
    sc_point at = wanted;
    if (!isfinite(at.x) || !isfinite(at.y)) return (sc_point){0, 0};
    if (desc->bounded) {
        at.x = sc_clamp(at.x, desc->bounds.x, desc->bounds.x + desc->bounds.width);
        at.y = sc_clamp(at.y, desc->bounds.y, desc->bounds.y + desc->bounds.height);
    }
    sc_node_set(node, SC_X, at.x);
    sc_node_set(node, SC_Y, at.y);
    return difference(wanted, at);
}

typedef struct {
    sc_point centre, span; /* These describe the first two fingers, in the parent's space. */
} grip;

static bool measure(const sc_drag *drag, sc_affine parent, grip *out) {
    sc_point first, second;
    if (!sc_affine_unapply(parent, drag->fingers[0].at, &first) ||
        !sc_affine_unapply(parent, drag->fingers[drag->finger_count > 1].at, &second))
        return false;
    *out = (grip){times(sum(first, second), 0.5), difference(second, first)};
    return true;
}

/* Turns and scales the node as the fingers did. Returns `arm`, the vector from the fingers to the node, turned and
 * scaled too. */
static sc_point pinch(sc_drag *drag, const sc_drag_desc *desc, const sc_node *node, sc_point from, sc_point to,
                      sc_point arm) {
    double before = hypot(from.x, from.y), after = hypot(to.x, to.y), scale = fabs(sc_node_get(node, SC_SCALE_X));
    if (!(before > MIN_SPAN && after > MIN_SPAN && isfinite(before * after))) return arm;
    if (desc->rotates) {
        double angle = atan2(from.x * to.y - from.y * to.x, from.x * to.x + from.y * to.y);
        sc_node_set(node, SC_ROTATION, sc_node_get(node, SC_ROTATION) - angle / SC_RADIANS_PER_DEGREE);
        arm = sc_affine_apply((sc_affine){cos(angle), sin(angle), -sin(angle), cos(angle), 0, 0}, arm);
    }
    if (desc->max_scale > 0 && scale > 0) {
        drag->wanted_scale *= after / before;
        double factor = sc_clamp(drag->wanted_scale, desc->min_scale, desc->max_scale) / scale;
        sc_node_set(node, SC_SCALE_X, sc_node_get(node, SC_SCALE_X) * factor);
        sc_node_set(node, SC_SCALE_Y, sc_node_get(node, SC_SCALE_Y) * factor);
        arm = times(arm, factor);
    }
    return arm;
}

static void follow(const sc_engine *engine, sc_handler *handler, finger *moved, sc_point to) {
    sc_drag *drag = handler->drag;
    const sc_node *node = sc_engine_node(engine, handler->desc.owner);
    const sc_node_table *table = sc_node_table_of(node);
    uint32_t parent_slot = table->slots[node->slot].parent;
    sc_affine parent = parent_slot == SC_NO_SLOT ? SC_IDENTITY : sc_node_table_world(table, parent_slot);
    grip before, after;
    bool measured = measure(drag, parent, &before);
    moved->at = to;
    if (!measured || !measure(drag, parent, &after)) return;

    sc_point arm = difference(sum(position_of(node), drag->overshoot), before.centre);
    arm = pinch(drag, &handler->desc.drag, node, before.span, after.span, arm);
    drag->overshoot = move_to(node, &handler->desc.drag, sum(after.centre, arm));

    size_t sample = engine->tick % TRAVEL_SAMPLES;
    sc_point so_far = drag->travel[sample].tick == engine->tick ? drag->travel[sample].moved : (sc_point){0, 0};
    drag->travel[sample].tick = engine->tick;
    drag->travel[sample].moved = sum(so_far, difference(after.centre, before.centre));
}

static void flick(sc_touches *touches, sc_handler *handler) {
    const sc_engine *engine = touches->engine;
    sc_drag *drag = handler->drag;
    double window = ceil(FLICK_WINDOW_S * engine->hz);
    sc_point moved = {0, 0};
    for (size_t i = 0; i < TRAVEL_SAMPLES; i++)
        if ((double)(engine->tick - drag->travel[i].tick) < window) moved = sum(moved, drag->travel[i].moved);
    drag->velocity = times(moved, engine->hz / window);
    if (!drag->listed) SC_PUSH(touches->gliding, sc_handler_retain(handler));
    drag->listed = true;
}

/* Whenever the set of fingers changes, the gesture starts again from where the node is. */
static void regrip(sc_drag *drag, const sc_node *node) {
    drag->overshoot = drag->velocity = (sc_point){0, 0};
    drag->wanted_scale = fabs(sc_node_get(node, SC_SCALE_X));
}

static void grab(sc_engine *engine, sc_handler *handler, sc_touch *touch, int layer) {
    sc_drag *drag = handler->drag;
    if (drag->finger_count == MAX_HOLDING || (drag->finger_count && drag->client != touch->client)) return;
    drag->client = touch->client;
    drag->fingers[drag->finger_count++] = (finger){touch->id, touch->trails[layer].at};
    regrip(drag, sc_engine_node(engine, handler->desc.owner));
    drag->pinched = drag->finger_count > 1;
    if (drag->pinched) return;
    memset(drag->travel, 0, sizeof drag->travel);
    sc_handler_call(handler, SC_GRABBED, touch, layer);
}

/* A second client's touch is claimed too, and ignored, so that it does not take the node underneath. */
bool sc_drag_touch(sc_touches *touches, sc_handler *handler, sc_phase phase, sc_touch *touch, int layer) {
    sc_drag *drag = handler->drag;
    if (phase == SC_BEGAN) grab(touches->engine, handler, touch, layer);
    size_t index = 0;
    while (index < drag->finger_count && drag->fingers[index].id != touch->id) index++;
    if (phase == SC_BEGAN || index == drag->finger_count || drag->client != touch->client) return true;

    if (phase != SC_CANCELLED) follow(touches->engine, handler, &drag->fingers[index], touch->trails[layer].at);
    if (phase == SC_MOVED) return true;
    memmove(drag->fingers + index, drag->fingers + index + 1, (--drag->finger_count - index) * sizeof(finger));
    regrip(drag, sc_engine_node(touches->engine, handler->desc.owner));
    if (drag->finger_count) return true;
    if (phase == SC_ENDED && handler->desc.drag.glide_s > 0 && touch->past_tap_slop) flick(touches, handler);
    sc_handler_call(handler, SC_RELEASED, touch, layer);
    if (phase == SC_ENDED && !drag->pinched) sc_handler_tap(handler, touch, layer);
    return true;
}

/* Moves a flicked node by one tick. Returns false once it has come to rest. */
static bool glide(const sc_engine *engine, const sc_handler *handler) {
    const sc_drag_desc *desc = &handler->desc.drag;
    sc_point *velocity = &handler->drag->velocity;
    if (!sc_handler_listens(handler) || !(hypot(velocity->x, velocity->y) > REST_SPEED)) return false;
    const sc_node *node = sc_engine_node(engine, handler->desc.owner);
    if (!sc_node_staged(engine, node)) return false;
    if (node->flags & SC_NODE_PAUSED) return true;
    double kept = exp(-engine->dt / desc->glide_s);
    sc_point held_back = move_to(node, desc, sum(position_of(node), times(*velocity, desc->glide_s * (1 - kept))));
    velocity->x *= held_back.x != 0 ? -BOUNCE * kept : kept;
    velocity->y *= held_back.y != 0 ? -BOUNCE * kept : kept;
    return true;
}

void sc_drag_glide(sc_touches *touches) {
    size_t kept = 0;
    for (size_t i = 0; i < touches->gliding.count; i++) {
        sc_handler *handler = touches->gliding.items[i];
        handler->drag->listed = glide(touches->engine, handler);
        if (handler->drag->listed)
            touches->gliding.items[kept++] = handler;
        else
            sc_handler_release(handler);
    }
    touches->gliding.count = kept;
}
