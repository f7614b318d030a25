/* Touch handlers, and the touches that they are given. Both are reference-counted, so that a script may hold one for as
 * long as it likes. Releasing one never reaches the engine. */
#pragma once

#include "server/engine/touch.h"

typedef struct sc_handler sc_handler;

typedef struct {
    sc_point at, prev, start;
} sc_trail;

typedef struct {
    sc_handler *handler; /* The claim holds a reference. */
    int layer;
    bool revoked; /* The handler will get `cancelled` and nothing else. */
} sc_claim;

typedef struct sc_touch {
    uint32_t references;
    int64_t id, finger;
    uint64_t client;
    double tap_slop; /* A tap may slide this many of the client's pixels. */
    sc_trail view, trails[SC_TOUCH_LAYER_COUNT];
    sc_node_id layers[SC_TOUCH_LAYER_COUNT];
    bool over;             /* The touch has ended or been cancelled. The finger may still be down. */
    bool cancel_requested; /* sc_touch_cancel has been called, and may be waiting for the batch to end. */
    bool past_tap_slop;    /* The touch has moved too far to be a tap. */
    bool swallowed;        /* A handler has swallowed the touch in the batch under way. */
    SC_ARRAY(sc_claim) claims;
    /* The script keeps its value of the touch for each layer here. `drop` gets each when the touch is over. */
    int64_t refs[SC_TOUCH_LAYER_COUNT];
    void (*drop)(void *context, int64_t ref);
    void *context;
} sc_touch;

sc_touch *sc_touch_retain(sc_touch *touch);
void sc_touch_release(sc_touch *touch);
/* Sends `cancelled` to every handler that knows of the touch, and ignores the rest of the finger's stroke. */
void sc_touch_cancel(sc_engine *engine, sc_touch *touch);

/* A handler's event is an sc_phase, or one of these. */
enum { SC_TAPPED = SC_PHASE_COUNT, SC_GRABBED, SC_RELEASED, SC_INTERCEPT, SC_WHEEL, SC_TOUCH_EVENT_COUNT };
enum { SC_TAP_SLOP_CSS_PX = 24 };
enum { SC_MAX_HANDLERS = 10000 /* The limit is for each stage or node. */ };

typedef struct {
    const sc_handler *handler;
    int event, layer;
    sc_touch *const *touches; /* Only a standard handler gets more than one touch. */
    size_t count;
    const sc_wheel *wheel; /* SC_WHEEL has this in place of touches. */
} sc_touch_call;

typedef enum { SC_HANDLER_TARGETED, SC_HANDLER_STANDARD, SC_HANDLER_NODE, SC_HANDLER_DRAG } sc_handler_kind;

typedef struct {
    bool rotates, bounded;
    double min_scale, max_scale; /* If both are 0, the node cannot be pinched. */
    double glide_s;              /* A flick loses 63% of its speed in this time. 0 means no inertia. */
    sc_rect bounds;              /* These bound the node's position, in its parent's space. */
} sc_drag_desc;

typedef struct {
    sc_handler_kind kind;
    sc_node_id owner; /* The owner is the stage's root, or the node. */
    double priority;
    bool swallows;
    bool intercepts, takes_wheel; /* A node's handler gets SC_INTERCEPT and SC_WHEEL only if it asks for them. */
    bool is_button;               /* The node is announced to screen readers as a button. */
    bool ignores_touches;         /* The handler is only for the wheel. */
    sc_drag_desc drag;
    bool (*call)(const sc_touch_call *call);  /* Returning true from `began` claims the touch. */
    void (*drop)(void *context, int64_t ref); /* This optional hook is called once the handler is removed. */
    void *context;
    int64_t ref;
} sc_handler_desc;

struct sc_handler {
    uint32_t references;
    sc_handler_desc desc;
    bool enabled, removed;
    struct sc_drag *drag;
    struct sc_touches *touches; /* This is valid until the handler is removed. */
};

static inline bool sc_handler_of_node(const sc_handler_desc *desc) {
    return desc->kind == SC_HANDLER_NODE || desc->kind == SC_HANDLER_DRAG;
}

/* Adds a handler and returns a borrowed pointer, or NULL past the limit. */
sc_handler *sc_handler_add(sc_engine *engine, const sc_handler_desc *desc, sc_error *err);
sc_handler *sc_handler_retain(sc_handler *handler);
void sc_handler_release(sc_handler *handler);
/* These three functions accept a removed handler. */
void sc_handler_remove(sc_engine *engine, sc_handler *handler);
bool sc_handler_set_priority(sc_engine *engine, sc_handler *handler, double priority, sc_error *err);
/* Disabling a handler cancels its claims. */
void sc_handler_enable(sc_engine *engine, sc_handler *handler, bool enabled);

/* These two get and set whether touch points and hit boxes are drawn on the stage. */
bool sc_stage_debug(const sc_stage *stage);
void sc_stage_set_debug(sc_engine *engine, sc_stage *stage, bool on);
