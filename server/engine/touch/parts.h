/* What the parts of the touch system share. */
#pragma once

#include <float.h>
#include <uthash.h>

#include "server/engine/handler.h"
#include "server/engine/node.h"

typedef SC_ARRAY(sc_handler *) sc_handler_list; /* holds references */
typedef SC_ARRAY(sc_touch *) sc_touch_list;
typedef SC_ARRAY(sc_node_id) sc_node_list;

/* ---- watch.c, history.c, hit.c: the nodes with handlers and their ancestors, and where they have been. */

typedef struct {
    float left, bottom, right, top;
} sc_box;

#define SC_EMPTY_BOX ((sc_box){FLT_MAX, FLT_MAX, -FLT_MAX, -FLT_MAX})

typedef struct {
    uint64_t tick; /* it holds from the end of this tick */
    float a, b, c, d, tx, ty, width, height;
    uint8_t flags;
} sc_pose;

static inline float sc_narrow(double value) { return (float)sc_clamp(value, -FLT_MAX, FLT_MAX); }
static inline sc_affine sc_pose_affine(const sc_pose *p) { return (sc_affine){p->a, p->b, p->c, p->d, p->tx, p->ty}; }

/* Dense, so that a hit test passes over ten thousand of them without looking at their nodes. */
typedef struct {
    sc_box box; /* around the child and its watched descendants, at any tick that a hit test may ask for */
    struct sc_watched *watched;
} sc_branch;

typedef struct sc_watched {
    sc_node_id id;
    struct sc_watched *parent;
    SC_ARRAY(sc_branch) children;
    sc_box inner;             /* around every box that its children have had, in its own space */
    sc_handler_list handlers; /* the newest last */

    struct sc_dispatcher *dispatcher; /* of its stage; NULL while it is on none */
    uint32_t slot, branch;            /* branch: its place among its parent's children */

    sc_pose *poses; /* a ring, whose capacity is a power of two */
    uint32_t newest, pose_count, pose_capacity;
    uint64_t born;       /* the tick that put it on its stage, or 0 if that is long ago */
    sc_box older, newer; /* around its poses before and since `boxed_at`, in its parent's space */
    uint64_t boxed_at;
} sc_watched;

typedef struct sc_dispatcher {
    sc_stage *stage;
    sc_handler_list targeted, standard;
    uint64_t *watched, *stale; /* sets of slots; stale: its pose has to be noted whether it changed or not */
    size_t words;
    uint64_t noted_tick, noted_notes; /* when the poses were last noted */
    bool has_stale;
    sc_node_id debug_layer;
} sc_dispatcher;

/* A node that a hit test has yet to look into. */
typedef struct {
    const sc_watched *watched;
    sc_point point; /* in its parent's space */
} sc_probe;

/* ---- dispatch.c, handlers.c, touches.c */

typedef struct {
    uint64_t client;
    sc_node_id stage; /* none, unless the scene injected them */
} sc_hand_key;

/* The fingers that are down: one client's, or those injected into one stage. */
typedef struct {
    sc_hand_key key;
    sc_touch_list touches;
    UT_hash_handle hh;
} sc_hand;

/* What was asked for from inside a callback, and waits until the batch is over. */
typedef struct {
    enum { SC_DEFER_ADD, SC_DEFER_PRIORITY, SC_DEFER_REVOKED, SC_DEFER_CANCEL, SC_DEFER_HAND, SC_DEFER_BATCH } type;
    sc_handler *handler; /* these two hold references */
    sc_touch *touch;
    double priority;
    sc_hand_key hand;
    sc_touch_batch batch; /* owns its contacts */
} sc_deferred;

typedef struct sc_touches {
    sc_engine *engine;
    sc_hand *hands;
    size_t down_count;
    int64_t last_id;
    bool busy; /* a callback may be running */
    SC_ARRAY(sc_deferred) deferred;
    struct {
        size_t adds, priorities, injections;
    } asked; /* since nothing was last deferred; each has a limit, for a callback that asks in an endless loop */
    bool warned_of_injections;
    sc_handler_list walked;    /* scratch, for dispatch */
    sc_node_list hits;         /* scratch */
    SC_ARRAY(sc_probe) probes; /* scratch */

    SC_ARRAY(sc_watched *) watched; /* by sc_node.touch - 1 */
    sc_handler_list gliding;
    sc_node_list debugged; /* the debug_layer of each stage that has one */
} sc_touches;

sc_dispatcher *sc_dispatcher_of(sc_stage *stage);
void sc_dispatcher_destroy(sc_dispatcher *dispatcher);
void sc_handler_list_finish(sc_handler_list *list);
/* Marks it removed and lets go of its script; lists forget it afterwards. */
void sc_handler_retire(sc_handler *handler);
void sc_handler_insert(sc_engine *engine, sc_handler *handler);
void sc_handler_move(sc_engine *engine, sc_handler *handler, double priority);
static inline bool sc_handler_listens(const sc_handler *handler) { return handler->enabled && !handler->removed; }
/* Calls its script, unless it has been removed. */
bool sc_handler_call(sc_handler *handler, int event, sc_touch *touch, int layer);
/* After a touch's end: tells of the tap, if it was one. */
void sc_handler_tap(sc_handler *handler, sc_touch *touch, int layer);
/* Its claims will be cancelled at the next sc_touches_settle. Calls no script. */
void sc_handler_revoke(sc_touches *touches, sc_handler *handler);

/* Does what has been deferred, unless a callback is running. */
void sc_touches_settle(sc_touches *touches);
/* Its touches will be cancelled at the next sc_touches_settle. Calls no script. */
void sc_touches_drop_hand(sc_touches *touches, sc_hand_key hand);
/* One phase of some touches of one client, in ascending order of id. */
void sc_dispatch(sc_touches *touches, sc_phase phase, sc_touch *const *batch, size_t count, uint64_t shown_tick);
/* Cancels the touch's revoked claims. */
void sc_dispatch_revoked(sc_touches *touches, sc_touch *touch);

static inline sc_watched *sc_watched_of(const sc_touches *touches, const sc_node *node) {
    return node && node->touch ? touches->watched.items[node->touch - 1] : NULL;
}
sc_node_observer sc_watch_observer(sc_touches *touches);
/* Takes over the reference. */
void sc_watch_add_handler(sc_touches *touches, sc_handler *handler);
void sc_watch_remove_handler(sc_touches *touches, sc_handler *handler);
void sc_watch_finish(sc_touches *touches);

/* Notes the poses of the stage's watched nodes that have changed in this tick. */
void sc_history_note(sc_touches *touches, sc_dispatcher *dispatcher);
/* The oldest tick that a hit test may ask for. */
uint64_t sc_history_start(const sc_engine *engine);
/* NULL if the node was not there yet. */
const sc_pose *sc_history_pose(const sc_watched *watched, uint64_t tick);

/* Fills touches->hits with the nodes with handlers that lay under the point at that tick, topmost first. */
void sc_hit_test(sc_touches *touches, sc_dispatcher *dispatcher, sc_point point, uint64_t tick);

/* ---- drag.c, debug.c */

struct sc_drag *sc_drag_create(void);
bool sc_drag_touch(sc_touches *touches, sc_handler *handler, sc_phase phase, sc_touch *touch, int layer);
void sc_drag_glide(sc_touches *touches);
void sc_debug_draw(sc_touches *touches);
