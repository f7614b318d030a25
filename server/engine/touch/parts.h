/* The private types and functions of server/engine/touch. */
#pragma once

#include <float.h>
#include <uthash.h>

#include "server/engine/handler.h"
#include "server/engine/node.h"

typedef SC_ARRAY(sc_handler *) sc_handler_list; /* The list holds references. */
typedef SC_ARRAY(sc_touch *) sc_touch_list;

/* ---- A watched node is one that has handlers, or an ancestor of one. watch.c tracks those nodes, history.c records
 * their recent poses, and hit.c searches them. */

typedef struct {
    float left, bottom, right, top;
} sc_box;

#define SC_EMPTY_BOX ((sc_box){FLT_MAX, FLT_MAX, -FLT_MAX, -FLT_MAX})

typedef struct {
    uint64_t tick; /* The pose holds from the end of this tick. */
    float a, b, c, d, tx, ty, width, height;
    uint8_t flags;
} sc_hit_pose;

static inline float sc_narrow(double value) { return (float)sc_clamp(value, -FLT_MAX, FLT_MAX); }
static inline sc_affine sc_pose_affine(const sc_hit_pose *p) {
    return (sc_affine){p->a, p->b, p->c, p->d, p->tx, p->ty};
}

/* Branches are dense, so that a hit test passes over ten thousand children without reading their nodes. */
typedef struct {
    sc_box box; /* The box covers the child and its watched descendants, at any tick that a hit test may ask for. */
    struct sc_watched *watched;
} sc_branch;

typedef struct sc_watched {
    sc_node_id id;
    struct sc_watched *parent;
    SC_ARRAY(sc_branch) children;
    bool is_path;
    sc_box outline;           /* For a path, this covers its fill and stroke. */
    sc_box inner;             /* This covers every box that the children have had, in the node's own space. */
    sc_handler_list handlers; /* The newest handler is last. */

    struct sc_dispatcher *dispatcher; /* This is its stage's dispatcher, or NULL while it is detached. */
    uint32_t slot, branch;            /* `branch` is the node's index among its parent's children. */

    sc_hit_pose *poses; /* The poses are a ring, whose capacity is a power of two. */
    uint32_t newest, pose_count, pose_capacity;
    uint64_t staged_at;  /* The node came on stage in this tick. 0 means long ago. */
    sc_box older, newer; /* These cover the poses before and since `boxed_at`, in the parent's space. */
    uint64_t boxed_at;
} sc_watched;

typedef struct sc_dispatcher {
    sc_stage *stage;
    sc_handler_list targeted, standard;
    /* These are sets of slots. A stale slot's pose must be recorded even if it has not changed. */
    uint64_t *watched, *stale;
    size_t words;
    uint64_t noted_tick, noted_notes; /* These say when the poses were last recorded. */
    bool has_stale;
    sc_node_id debug_layer;
} sc_dispatcher;

/* A probe is a node that a hit test has yet to visit. */
typedef struct {
    const sc_watched *watched;
    sc_point point; /* The point is in the parent's space. */
} sc_probe;

/* ---- dispatch.c, handlers.c, touches.c */

typedef struct {
    uint64_t client;
    sc_node_id stage; /* Only injected touches have a stage here. */
} sc_touch_source_key;

/* A source holds the fingers that are down for one client, or those that the scene injected into one stage. */
typedef struct {
    sc_touch_source_key key;
    sc_touch_list touches;
    UT_hash_handle hh;
} sc_touch_source;

/* A request made from inside a callback is deferred until the batch is over. */
typedef struct {
    enum { SC_DEFER_ADD, SC_DEFER_PRIORITY, SC_DEFER_REVOKED, SC_DEFER_CANCEL, SC_DEFER_SOURCE, SC_DEFER_BATCH } type;
    sc_handler *handler; /* The handler and the touch are references. */
    sc_touch *touch;
    double priority;
    sc_touch_source_key source;
    sc_touch_batch batch; /* The deferred batch owns its contacts. */
} sc_deferred;

typedef struct sc_touches {
    sc_engine *engine;
    sc_touch_source *sources;
    size_t down_count, wheel_handler_count;
    int64_t last_id;
    bool busy; /* A callback may be running. */
    SC_ARRAY(sc_deferred) deferred;
    struct {
        size_t adds, priorities, injections;
    } asked; /* These count deferred requests. Each has a limit, in case a callback asks in an endless loop. */
    bool warned_of_injections;
    sc_handler_list walked; /* These three are scratch space for dispatch and hit tests. */
    SC_ARRAY(sc_node_id) hits;
    SC_ARRAY(sc_probe) probes;

    SC_ARRAY(sc_watched *) watched; /* The index is sc_node.touch - 1. */
    sc_handler_list gliding;
    SC_ARRAY(sc_node_id) debugged; /* This lists the debug_layer of each stage that has one. */
} sc_touches;

sc_dispatcher *sc_dispatcher_of(sc_stage *stage);
void sc_dispatcher_destroy(sc_dispatcher *dispatcher);
void sc_handler_list_finish(sc_handler_list *list);
/* Marks the handler as removed and drops its script reference. Lists forget it afterwards. */
void sc_handler_retire(sc_handler *handler);
void sc_handler_insert(sc_engine *engine, sc_handler *handler);
void sc_handler_move(sc_engine *engine, sc_handler *handler, double priority);
static inline bool sc_handler_listens(const sc_handler *handler) { return handler->enabled && !handler->removed; }
/* Calls the handler's callback, unless the handler has been removed. */
bool sc_handler_call(sc_handler *handler, int event, sc_touch *touch, int layer);
/* After a touch has ended, reports a tap if it was one. */
void sc_handler_tap(sc_handler *handler, sc_touch *touch, int layer);
/* Has the handler's claims cancelled at the next sc_touches_settle. It calls no script. */
void sc_handler_revoke(sc_touches *touches, sc_handler *handler);

/* Carries out the deferred requests, unless a callback is running. */
void sc_touches_settle(sc_touches *touches);
/* Has the source's touches cancelled at the next sc_touches_settle. It calls no script. */
void sc_touches_drop_source(sc_touches *touches, sc_touch_source_key source);
/* Dispatches one phase of some of a client's touches, which are in ascending order of id. */
void sc_dispatch(sc_touches *touches, sc_phase phase, sc_touch *const *batch, size_t count, uint64_t shown_tick);
void sc_dispatch_wheel(sc_touches *touches, const sc_wheel *wheel);
/* Cancels the touch's revoked claims. */
void sc_dispatch_revoked(sc_touches *touches, sc_touch *touch);

static inline sc_watched *sc_watched_of(const sc_touches *touches, const sc_node *node) {
    return node && node->touch ? touches->watched.items[node->touch - 1] : NULL;
}
sc_node_observer sc_watch_observer(sc_touches *touches);
/* Adds a handler to its node, and takes over the caller's reference. */
void sc_watch_add_handler(sc_touches *touches, sc_handler *handler);
void sc_watch_remove_handler(sc_touches *touches, sc_handler *handler);
void sc_watch_finish(sc_touches *touches);

/* Records the poses of the stage's watched nodes that have changed in this tick. */
void sc_history_note(sc_touches *touches, sc_dispatcher *dispatcher);
/* Returns the oldest tick that a hit test may ask for. */
uint64_t sc_history_start(const sc_engine *engine);
/* Returns the node's pose at that tick, or NULL if it was not on stage yet. */
const sc_hit_pose *sc_history_pose(const sc_watched *watched, uint64_t tick);

/* Fills touches->hits with the nodes with handlers that lay under the point at that tick, topmost first. */
void sc_hit_test(sc_touches *touches, sc_dispatcher *dispatcher, sc_point point, uint64_t tick);

/* ---- drag.c, debug.c */

struct sc_drag *sc_drag_create(void);
bool sc_drag_touch(sc_touches *touches, sc_handler *handler, sc_phase phase, sc_touch *touch, int layer);
void sc_drag_glide(sc_touches *touches);
void sc_debug_draw(sc_touches *touches);
