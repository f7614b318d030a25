/* Touch handlers, and the touches that they are given. Both are counted, so that a script may hold one for as long as
 * it likes; releasing one never reaches the engine. */
#pragma once

#include "server/engine/touch.h"

typedef struct sc_handler sc_handler;

typedef struct {
    sc_point at, prev, start;
} sc_trail;

typedef struct {
    sc_handler *handler; /* holds a reference */
    int layer;
    bool revoked; /* it is owed a `cancelled` and nothing else */
} sc_claim;

typedef struct sc_touch {
    uint32_t references;
    int64_t id, finger;
    uint64_t client;
    sc_trail view, trails[SC_LAYER_COUNT];
    sc_node_id layers[SC_LAYER_COUNT];
    bool over;      /* it has ended or been cancelled; the finger may still be down */
    bool doomed;    /* sc_touch_cancel has been called, and may be waiting for the batch to end */
    bool strayed;   /* it has gone too far to be a tap */
    bool swallowed; /* in the batch under way */
    SC_ARRAY(sc_claim) claims;
    int64_t refs[SC_LAYER_COUNT]; /* the script's value of it for each layer, given to `drop` when it is over */
    void (*drop)(void *context, int64_t ref);
    void *context;
} sc_touch;

sc_touch *sc_touch_retain(sc_touch *touch);
void sc_touch_release(sc_touch *touch);
/* Every handler that knows of it gets `cancelled`, and the rest of the finger's stroke is ignored. */
void sc_touch_cancel(sc_engine *engine, sc_touch *touch);

/* What a handler is told: an sc_phase, or one of these. */
enum { SC_TAPPED = SC_PHASE_COUNT, SC_GRABBED, SC_RELEASED, SC_TOUCH_EVENT_COUNT };
enum { SC_TAP_SLOP_PX = 24, SC_MAX_HANDLERS = 10000 /* on one stage, or on one node */ };

typedef struct {
    const sc_handler *handler;
    int event, layer;
    sc_touch *const *touches; /* one, unless the handler is a standard one */
    size_t count;
} sc_touch_call;

typedef enum { SC_HANDLER_TARGETED, SC_HANDLER_STANDARD, SC_HANDLER_NODE, SC_HANDLER_DRAG } sc_handler_kind;

typedef struct {
    bool rotates, bounded;
    double min_scale, max_scale; /* both 0: no pinching */
    double glide_s;              /* the time in which a flick loses 63% of its speed; 0: no inertia */
    sc_rect bounds;              /* of the node's position, in its parent's space */
} sc_drag_desc;

typedef struct {
    sc_handler_kind kind;
    sc_node_id owner; /* the stage's root, or the node */
    double priority;
    bool swallows;
    sc_drag_desc drag;
    bool (*call)(const sc_touch_call *call);  /* true from a `began` claims the touch */
    void (*drop)(void *context, int64_t ref); /* once it is removed; may be NULL */
    void *context;
    int64_t ref;
} sc_handler_desc;

struct sc_handler {
    uint32_t references;
    sc_handler_desc desc;
    bool enabled, removed;
    struct sc_drag *drag;
};

static inline bool sc_handler_of_node(const sc_handler_desc *desc) {
    return desc->kind == SC_HANDLER_NODE || desc->kind == SC_HANDLER_DRAG;
}

/* Borrowed: retain it to keep it. NULL past the limit. */
sc_handler *sc_handler_add(sc_engine *engine, const sc_handler_desc *desc, sc_error *err);
sc_handler *sc_handler_retain(sc_handler *handler);
void sc_handler_release(sc_handler *handler);
/* These three accept a removed handler. */
void sc_handler_remove(sc_engine *engine, sc_handler *handler);
bool sc_handler_set_priority(sc_engine *engine, sc_handler *handler, double priority, sc_error *err);
/* Disabling cancels its claims. */
void sc_handler_enable(sc_engine *engine, sc_handler *handler, bool enabled);

/* Whether touch points and hit boxes are drawn on the stage. */
bool sc_stage_debug(const sc_stage *stage);
void sc_stage_set_debug(sc_engine *engine, sc_stage *stage, bool on);
