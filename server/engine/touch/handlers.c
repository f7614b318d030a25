/* Adding, ordering and removing handlers. */
#include <string.h>

#include "server/engine/touch/parts.h"

sc_handler *sc_handler_retain(sc_handler *handler) {
    handler->references++;
    return handler;
}

void sc_handler_release(sc_handler *handler) {
    if (!handler || --handler->references) return;
    free(handler->drag);
    free(handler);
}

void sc_handler_retire(sc_handler *handler) {
    if (handler->removed) return;
    handler->removed = true;
    handler->touches->wheel_handler_count -= handler->desc.takes_wheel;
    if (handler->desc.drop) handler->desc.drop(handler->desc.context, handler->desc.ref);
}

void sc_handler_list_finish(sc_handler_list *list) {
    for (size_t i = 0; i < list->count; i++) {
        sc_handler_retire(list->items[i]);
        sc_handler_release(list->items[i]);
    }
    free(list->items);
    *list = (sc_handler_list){0};
}

sc_dispatcher *sc_dispatcher_of(sc_stage *stage) {
    if (!stage->dispatcher) {
        stage->dispatcher = SC_NEW(sc_dispatcher);
        stage->dispatcher->stage = stage;
    }
    return stage->dispatcher;
}

void sc_dispatcher_destroy(sc_dispatcher *dispatcher) {
    if (!dispatcher) return;
    dispatcher->stage->dispatcher = NULL;
    sc_handler_list_finish(&dispatcher->targeted);
    sc_handler_list_finish(&dispatcher->standard);
    free(dispatcher->watched);
    free(dispatcher->stale);
    free(dispatcher);
}

bool sc_handler_call(sc_handler *handler, int event, sc_touch *touch, int layer) {
    return !handler->removed && handler->desc.call(&(sc_touch_call){handler, event, layer, &touch, 1, NULL});
}

void sc_handler_tap(sc_handler *handler, sc_touch *touch, int layer) {
    if (!touch->past_tap_slop && handler->enabled) sc_handler_call(handler, SC_TAPPED, touch, layer);
}

/* Returns the list that such a handler belongs in, or NULL if its stage is gone or its node has no handlers. */
static sc_handler_list *list_for(sc_engine *engine, const sc_handler_desc *desc) {
    const sc_node *owner = sc_engine_node(engine, desc->owner);
    if (!owner) return NULL;
    if (desc->kind == SC_HANDLER_TARGETED) return &sc_dispatcher_of(owner->stage)->targeted;
    if (desc->kind == SC_HANDLER_STANDARD) return &sc_dispatcher_of(owner->stage)->standard;
    return owner->touch ? &sc_watched_of(engine->touches, owner)->handlers : NULL;
}

/* This is an insertion sort, because that is stable and only one handler is out of order. */
static void sort(sc_handler_list *list) {
    for (size_t i = 1; i < list->count; i++) {
        sc_handler *handler = list->items[i];
        size_t at = i;
        for (; at && list->items[at - 1]->desc.priority > handler->desc.priority; at--)
            list->items[at] = list->items[at - 1];
        list->items[at] = handler;
    }
}

void sc_handler_insert(sc_engine *engine, sc_handler *handler) {
    sc_handler_list *list = list_for(engine, &handler->desc);
    if (!list) sc_handler_retire(handler);
    if (!list || handler->removed) return;
    SC_PUSH(*list, NULL);
    memmove(list->items + 1, list->items, (list->count - 1) * sizeof *list->items);
    list->items[0] = sc_handler_retain(handler); /* The newest handler goes first among equals. */
    sort(list);
}

void sc_handler_move(sc_engine *engine, sc_handler *handler, double priority) {
    if (handler->removed) return;
    handler->desc.priority = priority;
    sort(list_for(engine, &handler->desc));
}

sc_handler *sc_handler_add(sc_engine *engine, const sc_handler_desc *desc, sc_error *err) {
    sc_touches *touches = engine->touches;
    const sc_handler_list *list = list_for(engine, desc);
    bool waits = touches->busy && !sc_handler_of_node(desc);
    if ((list ? list->count : 0) + (waits ? touches->asked.adds : 0) >= SC_MAX_HANDLERS) {
        sc_error_set(err, "a stage or node has at most %d touch handlers", SC_MAX_HANDLERS);
        return NULL;
    }
    sc_handler *handler = SC_NEW(sc_handler);
    *handler = (sc_handler){.desc = *desc, .enabled = true, .touches = touches};
    touches->wheel_handler_count += desc->takes_wheel;
    if (desc->kind == SC_HANDLER_DRAG) handler->drag = sc_drag_create();
    touches->asked.adds += waits;
    if (waits)
        SC_PUSH(touches->deferred, (sc_deferred){.type = SC_DEFER_ADD, .handler = sc_handler_retain(handler)});
    else if (sc_handler_of_node(desc))
        sc_watch_add_handler(touches, sc_handler_retain(handler));
    else
        sc_handler_insert(engine, handler);
    return handler;
}

void sc_handler_remove(sc_engine *engine, sc_handler *handler) {
    if (handler->removed) return;
    sc_handler_retire(handler);
    if (sc_handler_of_node(&handler->desc)) {
        sc_watch_remove_handler(engine->touches, handler);
        return;
    }
    sc_handler_list *list = list_for(engine, &handler->desc);
    if (!list) return;
    size_t count = list->count;
    SC_DROP(*list, handler);
    /* A handler whose adding is deferred is not in the list yet. */
    if (list->count < count) sc_handler_release(handler);
}

bool sc_handler_set_priority(sc_engine *engine, sc_handler *handler, double priority, sc_error *err) {
    if (sc_handler_of_node(&handler->desc))
        return sc_fail(err, "a node's handler goes by paint order, so change the node's z instead");
    if (++engine->touches->asked.priorities > SC_MAX_HANDLERS)
        return sc_fail(err, "the callbacks of one batch may set at most %d priorities", SC_MAX_HANDLERS);
    SC_PUSH(engine->touches->deferred,
            (sc_deferred){.type = SC_DEFER_PRIORITY, .handler = sc_handler_retain(handler), .priority = priority});
    sc_touches_settle(engine->touches);
    return true;
}

void sc_handler_revoke(sc_touches *touches, sc_handler *handler) {
    if (handler->references == 1) return; /* A claim would hold another reference. */
    for (const sc_touch_source *source = touches->sources; source; source = source->hh.next) {
        for (size_t i = 0; i < source->touches.count; i++) {
            sc_touch *touch = source->touches.items[i];
            for (size_t at = 0; at < touch->claims.count; at++) {
                sc_claim *claim = &touch->claims.items[at];
                if (claim->handler != handler || claim->revoked) continue;
                claim->revoked = true;
                SC_PUSH(touches->deferred, (sc_deferred){.type = SC_DEFER_REVOKED, .touch = sc_touch_retain(touch)});
            }
        }
    }
}

void sc_handler_enable(sc_engine *engine, sc_handler *handler, bool enabled) {
    handler->enabled = enabled;
    if (enabled) return;
    sc_handler_revoke(engine->touches, handler);
    sc_touches_settle(engine->touches);
}
