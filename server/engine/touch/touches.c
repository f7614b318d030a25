/* This file keeps a record of each finger that is down, and turns batches of contacts into batches of touches. */
#include <assert.h>
#include <math.h>
#include <string.h>

#include "server/engine/touch/parts.h"
#include "shared/limits.h"
#include "shared/log.h"

/* Ids start from the tick, so that those of a reloaded scene follow the old scene's. */
enum { ID_BITS_PER_TICK = 20 };
enum { MAX_CHAINED_BATCHES = 1000 };

const char *const sc_phase_names[SC_PHASE_COUNT] = {"began", "moved", "ended", "cancelled"};

sc_touch *sc_touch_retain(sc_touch *touch) {
    touch->references++;
    return touch;
}

void sc_touch_release(sc_touch *touch) {
    if (touch && !--touch->references) free(touch);
}

static void close_touch(sc_touches *touches, sc_touch *touch) {
    if (touch->over) return;
    touch->over = true;
    touches->down_count--;
    for (size_t i = 0; i < touch->claims.count; i++) sc_handler_release(touch->claims.items[i].handler);
    free(touch->claims.items);
    memset(&touch->claims, 0, sizeof touch->claims);
    for (int layer = 0; layer < SC_TOUCH_LAYER_COUNT; layer++)
        if (touch->refs[layer]) touch->drop(touch->context, touch->refs[layer]);
}

static sc_touch_source_key key_of(uint64_t client, const sc_node_id layers[SC_TOUCH_LAYER_COUNT]) {
    return (sc_touch_source_key){client, client ? SC_NO_NODE : layers[SC_TOUCH_STAGE]};
}

static sc_touch_source *find_source(const sc_touches *touches, sc_touch_source_key key) {
    sc_touch_source *source = NULL;
    HASH_FIND(hh, touches->sources, &key, sizeof key, source);
    return source;
}

static void free_source(sc_touches *touches, sc_touch_source *source) {
    HASH_DEL(touches->sources, source);
    free(source->touches.items);
    free(source);
}

static void lift(sc_touches *touches, sc_touch *touch) {
    sc_touch_source *source = find_source(touches, key_of(touch->client, touch->layers));
    assert(source);
    close_touch(touches, touch);
    SC_DROP(source->touches, touch);
    if (!source->touches.count) free_source(touches, source);
    sc_touch_release(touch);
}

static sc_touch *find_touch(const sc_touches *touches, const sc_touch_batch *batch, int64_t finger) {
    const sc_touch_source *source = find_source(touches, key_of(batch->client, batch->layers));
    for (size_t i = 0; source && i < source->touches.count; i++)
        if (source->touches.items[i]->finger == finger) return source->touches.items[i];
    return NULL;
}

static sc_touch *press(sc_touches *touches, const sc_touch_batch *batch, const sc_contact *contact) {
    sc_touch_source_key key = key_of(batch->client, batch->layers);
    sc_touch_source *source = find_source(touches, key);
    if (!source) {
        source = SC_NEW(sc_touch_source);
        source->key = key;
        HASH_ADD(hh, touches->sources, key, sizeof key, source);
    }
    if (source->touches.count == SC_MAX_FINGERS) return NULL;
    sc_touch *touch = SC_NEW(sc_touch);
    *touch = (sc_touch){.references = 1,
                        .id = batch->client ? ++touches->last_id : contact->finger,
                        .finger = contact->finger,
                        .client = batch->client,
                        .tap_slop = SC_TAP_SLOP_CSS_PX * fmax(batch->density, 1),
                        .view = {contact->view, contact->view, contact->view}};
    for (int layer = 0; layer < SC_TOUCH_LAYER_COUNT; layer++) {
        touch->trails[layer] = (sc_trail){contact->at[layer], contact->at[layer], contact->at[layer]};
        touch->layers[layer] = layer == SC_TOUCH_STAGE && contact->off_stage ? SC_NO_NODE : batch->layers[layer];
    }
    SC_PUSH(source->touches, touch);
    touches->down_count++;
    return touch;
}

/* Moves the touch to the contact. Without a contact, the touch stays where it is. */
static void advance(sc_touch *touch, const sc_contact *contact) {
    touch->view.prev = touch->view.at;
    for (int layer = 0; layer < SC_TOUCH_LAYER_COUNT; layer++) touch->trails[layer].prev = touch->trails[layer].at;
    if (!contact) return;
    touch->view.at = contact->view;
    for (int layer = 0; layer < SC_TOUCH_LAYER_COUNT; layer++) touch->trails[layer].at = contact->at[layer];
    touch->past_tap_slop |=
        hypot(contact->view.x - touch->view.start.x, contact->view.y - touch->view.start.y) > touch->tap_slop;
}

static void cancel(sc_touches *touches, sc_touch *touch) {
    if (touch->over) return;
    advance(touch, NULL);
    sc_dispatch(touches, SC_CANCELLED, &touch, 1, touches->engine->tick);
    close_touch(touches, touch);
}

static bool listed(sc_touch *const *list, size_t count, const sc_touch *touch) {
    for (size_t i = 0; i < count; i++)
        if (list[i] == touch) return true;
    return false;
}

static int by_id(const void *a, const void *b) {
    int64_t first = (*(sc_touch *const *)a)->id, second = (*(sc_touch *const *)b)->id;
    return (first > second) - (first < second);
}

static size_t run_batch(sc_touches *touches, const sc_touch_batch *batch) {
    sc_touch *list[SC_MAX_FINGERS];
    size_t count = 0, dropped = 0;
    bool lifts = batch->phase == SC_ENDED || batch->phase == SC_CANCELLED;
    for (size_t i = 0; i < batch->count; i++) {
        const sc_contact *contact = &batch->contacts[i];
        sc_touch *touch = find_touch(touches, batch, contact->finger);
        if (listed(list, count, touch)) { /* The finger appears twice in this batch. */
            touch = NULL;
        } else if (batch->phase == SC_BEGAN) {
            if (touch) { /* The end of the finger's last touch was lost. */
                cancel(touches, touch);
                lift(touches, touch);
            }
            touch = press(touches, batch, contact);
        } else if (touch && touch->over) {
            if (lifts) lift(touches, touch);
            continue;
        } else if (touch) {
            advance(touch, contact);
        }
        if (touch) list[count++] = touch;
        dropped += !touch;
    }
    qsort(list, count, sizeof *list, by_id);
    sc_dispatch(touches, batch->phase, list, count, batch->shown_tick);
    for (size_t i = 0; lifts && i < count; i++) lift(touches, list[i]);
    return dropped;
}

static void cancel_source(sc_touches *touches, sc_touch_source_key key) {
    const sc_touch_source *source = find_source(touches, key);
    if (!source) return;
    sc_touch *list[SC_MAX_FINGERS];
    size_t count = 0;
    for (size_t i = 0; i < source->touches.count; i++) {
        if (source->touches.items[i]->over) continue;
        list[count] = source->touches.items[i];
        advance(list[count++], NULL);
    }
    qsort(list, count, sizeof *list, by_id);
    sc_dispatch(touches, SC_CANCELLED, list, count, touches->engine->tick);
    while ((source = find_source(touches, key))) lift(touches, source->touches.items[0]);
}

static void run_deferred(sc_touches *touches, const sc_deferred *deferred) {
    switch (deferred->type) {
    case SC_DEFER_ADD: sc_handler_insert(touches->engine, deferred->handler); break;
    case SC_DEFER_PRIORITY: sc_handler_move(touches->engine, deferred->handler, deferred->priority); break;
    case SC_DEFER_REVOKED: sc_dispatch_revoked(touches, deferred->touch); break;
    case SC_DEFER_CANCEL: cancel(touches, deferred->touch); break;
    case SC_DEFER_SOURCE: cancel_source(touches, deferred->source); break;
    case SC_DEFER_BATCH: run_batch(touches, &deferred->batch); break;
    }
}

static void free_deferred(sc_deferred *deferred) {
    sc_handler_release(deferred->handler);
    sc_touch_release(deferred->touch);
    free((void *)deferred->batch.contacts);
}

void sc_touches_settle(sc_touches *touches) {
    if (touches->busy) return;
    touches->busy = true;
    for (size_t i = 0; i < touches->deferred.count; i++) {
        sc_deferred deferred = touches->deferred.items[i];
        run_deferred(touches, &deferred);
        free_deferred(&deferred);
    }
    touches->deferred.count = 0;
    memset(&touches->asked, 0, sizeof touches->asked);
    touches->busy = false;
}

static void defer_batch(sc_touches *touches, const sc_touch_batch *batch) {
    if (!batch->client && ++touches->asked.injections > MAX_CHAINED_BATCHES) {
        if (!touches->warned_of_injections)
            sc_log_warning("touch callbacks injected more than %d batches in a row: the rest are dropped",
                           MAX_CHAINED_BATCHES);
        touches->warned_of_injections = true;
        return;
    }
    sc_deferred deferred = {.type = SC_DEFER_BATCH, .batch = *batch};
    deferred.batch.contacts = sc_copy(batch->contacts, batch->count * sizeof *batch->contacts);
    SC_PUSH(touches->deferred, deferred);
}

size_t sc_touches_dispatch(sc_engine *engine, const sc_touch_batch *batch) {
    sc_touches *touches = engine->touches;
    if (touches->busy) {
        defer_batch(touches, batch);
        return 0;
    }
    sc_touches_settle(touches);
    touches->busy = true;
    size_t dropped = run_batch(touches, batch);
    touches->busy = false;
    sc_touches_settle(touches);
    return dropped;
}

bool sc_touches_dispatch_wheel(sc_engine *engine, const sc_wheel *wheel) {
    sc_touches *touches = engine->touches;
    if (touches->busy) return false;
    sc_touches_settle(touches);
    touches->busy = true;
    sc_dispatch_wheel(touches, wheel);
    touches->busy = false;
    sc_touches_settle(touches);
    return true;
}

bool sc_touches_want_wheel(const sc_engine *engine) { return engine->touches->wheel_handler_count > 0; }

void sc_touch_cancel(sc_engine *engine, sc_touch *touch) {
    if (touch->cancel_requested) return;
    touch->cancel_requested = true;
    SC_PUSH(engine->touches->deferred, (sc_deferred){.type = SC_DEFER_CANCEL, .touch = sc_touch_retain(touch)});
    sc_touches_settle(engine->touches);
}

void sc_touches_drop_source(sc_touches *touches, sc_touch_source_key source) {
    SC_PUSH(touches->deferred, (sc_deferred){.type = SC_DEFER_SOURCE, .source = source});
}

void sc_touches_cancel_client(sc_engine *engine, uint64_t client) {
    sc_touch_source_key key = {client, SC_NO_NODE};
    if (!find_source(engine->touches, key)) return;
    sc_touches_drop_source(engine->touches, key);
    sc_touches_settle(engine->touches);
}

void sc_touches_cancel_all(sc_engine *engine) {
    for (const sc_touch_source *source = engine->touches->sources; source; source = source->hh.next)
        sc_touches_drop_source(engine->touches, source->key);
    sc_touches_settle(engine->touches);
}

size_t sc_touches_count(const sc_engine *engine) { return engine->touches->down_count; }

sc_touches *sc_touches_create(sc_engine *engine) {
    sc_touches *touches = SC_NEW(sc_touches);
    touches->engine = engine;
    touches->last_id = (int64_t)(engine->tick << ID_BITS_PER_TICK);
    sc_engine_observe(engine, sc_watch_observer(touches));
    return touches;
}

void sc_touches_destroy(sc_touches *touches) {
    while (touches->sources) lift(touches, touches->sources->touches.items[0]);
    for (size_t i = 0; i < touches->deferred.count; i++) {
        if (touches->deferred.items[i].type == SC_DEFER_ADD) sc_handler_retire(touches->deferred.items[i].handler);
        free_deferred(&touches->deferred.items[i]);
    }
    sc_watch_finish(touches);
    for (size_t i = 0; i < touches->engine->stages.count; i++)
        sc_dispatcher_destroy(touches->engine->stages.items[i]->dispatcher);
    sc_handler_list_finish(&touches->gliding);
    free(touches->deferred.items);
    free(touches->walked.items);
    free(touches->hits.items);
    free(touches->probes.items);
    free(touches->debugged.items);
    free(touches);
}

void sc_touches_step(sc_touches *touches) { sc_drag_glide(touches); }

void sc_touches_finish_step(sc_touches *touches) {
    sc_touches_settle(touches);
    sc_debug_draw(touches);
}

void sc_touches_end_tick(sc_touches *touches) {
    const sc_node_table_list *changed = &touches->engine->changed;
    for (size_t i = 0; i < changed->count; i++) {
        sc_dispatcher *dispatcher = ((sc_stage *)changed->items[i])->dispatcher;
        if (dispatcher) sc_history_note(touches, dispatcher);
    }
}
