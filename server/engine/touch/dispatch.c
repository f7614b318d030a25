/* Dispatch takes one batch through each layer's handlers: the targeted ones touch by touch, and then the standard
 * ones. */
#include <assert.h>
#include <string.h>

#include "server/engine/touch/parts.h"
#include "shared/limits.h"

typedef struct {
    sc_touches *touches;
    sc_phase phase;
    int layer;
    uint64_t shown_tick;
} pass;

/* Returns NULL if the stage is gone or has no handlers. */
static sc_dispatcher *dispatcher_at(const pass *p, sc_node_id root) {
    const sc_node *node = sc_engine_node(p->touches->engine, root);
    return node ? node->stage->dispatcher : NULL;
}

/* Callbacks may remove handlers, nodes and whole stages, so a list is walked in a copy. Copies stack up in `walked`. */
static size_t begin_walk(sc_touches *touches, const sc_handler_list *list) {
    size_t first = touches->walked.count;
    for (size_t i = 0; i < list->count; i++) SC_PUSH(touches->walked, sc_handler_retain(list->items[i]));
    return first;
}

static void end_walk(sc_touches *touches, size_t first) {
    while (touches->walked.count > first) sc_handler_release(touches->walked.items[--touches->walked.count]);
}

static bool deliver(const pass *p, sc_handler *handler, sc_phase phase, sc_touch *touch) {
    if (handler->removed) return false;
    if (handler->drag) return sc_drag_touch(p->touches, handler, phase, touch, p->layer);
    return sc_handler_call(handler, (int)phase, touch, p->layer);
}

static bool offer(const pass *p, sc_handler *handler, sc_touch *touch) {
    if (!sc_handler_listens(handler) || handler->desc.ignores_touches) return false;
    /* The claim exists during the call, so that a callback that disables the handler revokes it too. */
    SC_PUSH(touch->claims, (sc_claim){sc_handler_retain(handler), p->layer, false});
    bool claimed = deliver(p, handler, SC_BEGAN, touch);
    if (!claimed) sc_handler_release(touch->claims.items[--touch->claims.count].handler);
    touch->swallowed |= claimed && handler->desc.swallows;
    return claimed;
}

/* All the handlers of one node are offered the touch, so that a draggable node can also be tapped. */
static void offer_to_nodes(const pass *p, sc_touch *touch) {
    sc_touches *touches = p->touches;
    sc_dispatcher *dispatcher = dispatcher_at(p, touch->layers[p->layer]);
    if (!dispatcher) return;
    sc_hit_test(touches, dispatcher, touch->trails[p->layer].at, p->shown_tick);
    for (size_t i = 0; i < touches->hits.count && !touch->swallowed; i++) {
        const sc_node *node = sc_engine_node(touches->engine, touches->hits.items[i]);
        const sc_watched *watched = sc_watched_of(touches, node);
        if (!watched || !sc_node_id_equal(node->stage->root, touch->layers[p->layer])) continue;
        size_t first = begin_walk(touches, &watched->handlers);
        for (size_t at = touches->walked.count; at > first; at--) offer(p, touches->walked.items[at - 1], touch);
        end_walk(touches, first);
    }
}

/* Passes a later phase on to one claim. */
static void deliver_to_claim(const pass *p, sc_touch *touch, size_t index) {
    sc_claim claim = touch->claims.items[index];
    if (claim.layer != p->layer || (claim.revoked && p->phase == SC_MOVED)) return;
    sc_phase phase = claim.revoked ? SC_CANCELLED : p->phase;
    deliver(p, claim.handler, phase, touch);
    if (phase == SC_ENDED && claim.handler->desc.kind == SC_HANDLER_NODE)
        sc_handler_tap(claim.handler, touch, p->layer);
}

/* Gives the touch to one handler. NULL stands for all the nodes' handlers, which share one priority. */
static void visit(const pass *p, sc_handler *handler, sc_touch *touch) {
    if (p->phase != SC_BEGAN) {
        for (size_t i = 0; i < touch->claims.count; i++)
            if (handler ? touch->claims.items[i].handler == handler
                        : sc_handler_of_node(&touch->claims.items[i].handler->desc))
                deliver_to_claim(p, touch, i);
    } else if (handler && !touch->swallowed) {
        offer(p, handler, touch);
    } else if (!touch->swallowed) {
        offer_to_nodes(p, touch);
    }
}

static bool is_held_by_node(const sc_claim *claim, int layer) {
    return claim->layer == layer && !claim->revoked && !claim->handler->removed &&
           sc_handler_of_node(&claim->handler->desc);
}

/* Returns the node that holds the touch on this layer, or NULL. */
static const sc_watched *holder_of(const pass *p, const sc_touch *touch) {
    for (size_t i = 0; i < touch->claims.count; i++)
        if (is_held_by_node(&touch->claims.items[i], p->layer))
            return sc_watched_of(p->touches,
                                 sc_engine_node(p->touches->engine, touch->claims.items[i].handler->desc.owner));
    return NULL;
}

static void take_over(const pass *p, sc_handler *handler, sc_touch *touch) {
    const sc_node *node = sc_engine_node(p->touches->engine, handler->desc.owner);
    if (!sc_handler_listens(handler) || !sc_node_id_equal(node->stage->root, touch->layers[p->layer])) return;
    for (size_t i = 0; i < touch->claims.count; i++)
        touch->claims.items[i].revoked |= is_held_by_node(&touch->claims.items[i], p->layer);
    SC_PUSH(touch->claims, (sc_claim){sc_handler_retain(handler), p->layer, false});
    touch->past_tap_slop = true; /* A touch that has changed its owner is no tap. */
    sc_dispatch_revoked(p->touches, touch);
}

/* Offers a move to the ancestors of the node that holds the touch, nearest first, until one takes the touch over. */
static void offer_to_ancestors(const pass *p, sc_touch *touch) {
    sc_touches *touches = p->touches;
    const sc_watched *holder = holder_of(p, touch);
    size_t first = touches->walked.count;
    for (const sc_watched *ancestor = holder ? holder->parent : NULL; ancestor; ancestor = ancestor->parent)
        for (size_t i = ancestor->handlers.count; i-- > 0;)
            if (ancestor->handlers.items[i]->desc.intercepts)
                SC_PUSH(touches->walked, sc_handler_retain(ancestor->handlers.items[i]));
    for (size_t at = first, end = touches->walked.count; at < end; at++) {
        sc_handler *handler = touches->walked.items[at];
        if (!sc_handler_listens(handler) || !sc_handler_call(handler, SC_INTERCEPT, touch, p->layer)) continue;
        take_over(p, handler, touch);
        break;
    }
    end_walk(touches, first);
}

static void visit_targeted(const pass *p, sc_touch *touch) {
    sc_touches *touches = p->touches;
    const sc_dispatcher *dispatcher = dispatcher_at(p, touch->layers[p->layer]);
    size_t first = dispatcher ? begin_walk(touches, &dispatcher->targeted) : touches->walked.count;
    size_t at = first, end = touches->walked.count;
    for (; at < end && touches->walked.items[at]->desc.priority <= 0; at++) visit(p, touches->walked.items[at], touch);
    visit(p, NULL, touch);
    for (; at < end; at++) visit(p, touches->walked.items[at], touch);
    end_walk(touches, first);
}

/* The touches of one batch may have begun on different stages: each stage's handlers get their own. */
static void call_standard(const pass *p, sc_touch *const *batch, size_t count) {
    bool done[SC_MAX_FINGERS] = {0};
    for (size_t lead = 0; lead < count; lead++) {
        const sc_dispatcher *dispatcher = dispatcher_at(p, batch[lead]->layers[p->layer]);
        if (done[lead] || batch[lead]->swallowed || !dispatcher) continue;
        sc_touch *group[SC_MAX_FINGERS];
        sc_touch_call call = {.event = (int)p->phase, .layer = p->layer, .touches = group};
        for (size_t i = lead; i < count; i++) {
            if (batch[i]->swallowed || !sc_node_id_equal(batch[i]->layers[p->layer], dispatcher->stage->root)) continue;
            group[call.count++] = batch[i];
            done[i] = true;
        }
        size_t first = begin_walk(p->touches, &dispatcher->standard);
        for (size_t at = first, end = p->touches->walked.count; at < end; at++) {
            call.handler = p->touches->walked.items[at];
            if (sc_handler_listens(call.handler)) call.handler->desc.call(&call);
        }
        end_walk(p->touches, first);
    }
}

/* Drops the claims of handlers that were removed before this batch. Returns the layer at which the touch is
 * swallowed. */
static int review_claims(sc_touch *touch) {
    int swallowed_at = SC_TOUCH_LAYER_COUNT;
    size_t kept = 0;
    for (size_t i = 0; i < touch->claims.count; i++) {
        sc_claim claim = touch->claims.items[i];
        if (claim.handler->removed) {
            sc_handler_release(claim.handler);
            continue;
        }
        touch->claims.items[kept++] = claim;
        if (claim.handler->desc.swallows) swallowed_at = SC_MIN(swallowed_at, claim.layer);
    }
    touch->claims.count = kept;
    return swallowed_at;
}

void sc_dispatch(sc_touches *touches, sc_phase phase, sc_touch *const *batch, size_t count, uint64_t shown_tick) {
    assert(touches->busy && count <= SC_MAX_FINGERS);
    int swallowed_at[SC_MAX_FINGERS];
    for (size_t i = 0; i < count; i++) {
        swallowed_at[i] = review_claims(batch[i]);
        batch[i]->swallowed = false;
    }
    for (pass p = {touches, phase, 0, shown_tick}; p.layer < SC_TOUCH_LAYER_COUNT; p.layer++) {
        for (size_t i = 0; i < count; i++) {
            batch[i]->swallowed |= swallowed_at[i] == p.layer;
            if (phase == SC_MOVED) offer_to_ancestors(&p, batch[i]);
            visit_targeted(&p, batch[i]);
        }
        call_standard(&p, batch, count);
    }
}

void sc_dispatch_revoked(sc_touches *touches, sc_touch *touch) {
    for (size_t i = 0; i < touch->claims.count;) {
        sc_claim *claims = touch->claims.items, claim = claims[i];
        if (!claim.revoked) {
            i++;
            continue;
        }
        memmove(claims + i, claims + i + 1, (--touch->claims.count - i) * sizeof *claims);
        deliver(&(pass){touches, SC_CANCELLED, claim.layer, 0}, claim.handler, SC_CANCELLED, touch);
        sc_handler_release(claim.handler);
    }
}

/* Returns whether one of the node's handlers took the wheel. */
static bool offer_wheel(sc_touches *touches, const sc_watched *watched, const sc_wheel *wheel, int layer) {
    bool taken = false;
    size_t first = begin_walk(touches, &watched->handlers);
    for (size_t at = touches->walked.count; at > first && !taken; at--) {
        const sc_handler *handler = touches->walked.items[at - 1];
        taken = handler->desc.takes_wheel && sc_handler_listens(handler) &&
                handler->desc.call(&(sc_touch_call){handler, SC_WHEEL, layer, .wheel = wheel});
    }
    end_walk(touches, first);
    return taken;
}

void sc_dispatch_wheel(sc_touches *touches, const sc_wheel *wheel) {
    for (pass p = {.touches = touches}; p.layer < SC_TOUCH_LAYER_COUNT; p.layer++) {
        sc_dispatcher *dispatcher = dispatcher_at(&p, wheel->layers[p.layer]);
        if (!dispatcher) continue;
        sc_hit_test(touches, dispatcher, wheel->at[p.layer], wheel->shown_tick);
        for (size_t i = 0; i < touches->hits.count; i++) {
            const sc_watched *watched = sc_watched_of(touches, sc_engine_node(touches->engine, touches->hits.items[i]));
            if (watched && offer_wheel(touches, watched, wheel, p.layer)) return;
        }
    }
}
