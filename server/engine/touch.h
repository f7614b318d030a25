/* Touch dispatch takes a client's fingers through the handlers of its overlay, and then those of its stage. */
#pragma once

#include "server/engine/engine.h"

typedef enum { SC_BEGAN, SC_MOVED, SC_ENDED, SC_CANCELLED, SC_PHASE_COUNT } sc_phase;
extern const char *const sc_phase_names[SC_PHASE_COUNT];

enum { SC_TOUCH_OVERLAY, SC_TOUCH_STAGE, SC_TOUCH_LAYER_COUNT }; /* A touch visits the layers in this order. */

typedef struct {
    int64_t finger;                    /* The client numbers its own fingers. */
    sc_point view;                     /* This point is in the client's pixels, from its top left. */
    sc_point at[SC_TOUCH_LAYER_COUNT]; /* These points are in the coordinates of each layer. */
    bool off_stage;                    /* A touch that begins beside the picture reaches the overlay alone. */
} sc_contact;

typedef struct {
    uint64_t client; /* Client 0 is the scene, which injects its own fingers on each stage. */
    sc_phase phase;
    uint64_t shown_tick; /* Hit tests look back to this tick, which the client was showing. */
    /* These are the roots of the client's overlay and stage, or none. A touch stays on the layers where it began. */
    sc_node_id layers[SC_TOUCH_LAYER_COUNT];
    const sc_contact *contacts;
    size_t count;
    double density; /* The client has this many pixels to a CSS pixel. 0 counts as 1. */
} sc_touch_batch;

/* Dispatches a batch. A begin for a finger that is down cancels that touch first. Returns how many contacts were
 * dropped: a move or end with no begin, or a begin past SC_MAX_FINGERS. A batch given from inside a touch callback
 * waits until the batch under way is over. */
size_t sc_touches_dispatch(sc_engine *engine, const sc_touch_batch *batch);
/* Cancels every touch of a client that has dropped, fallen silent or changed stage. */
void sc_touches_cancel_client(sc_engine *engine, uint64_t client);
/* Cancels every touch, before a reload's swap. */
void sc_touches_cancel_all(sc_engine *engine);
/* Returns the number of touches that are down. */
size_t sc_touches_count(const sc_engine *engine);

/* One turn of a mouse wheel, or one step of a scroll on a trackpad. */
typedef struct {
    uint64_t client, shown_tick;
    sc_node_id layers[SC_TOUCH_LAYER_COUNT]; /* The pointer is over these stages, or none. */
    sc_point at[SC_TOUCH_LAYER_COUNT];
    sc_point delta[SC_TOUCH_LAYER_COUNT]; /* In each layer's units, x scrolls right and y scrolls down. */
} sc_wheel;

/* Offers the wheel to the nodes under the pointer, topmost first, until one takes it. From inside a touch callback, it
 * does nothing and returns false. */
bool sc_touches_dispatch_wheel(sc_engine *engine, const sc_wheel *wheel);
/* Returns whether any node has a handler for the wheel. */
bool sc_touches_want_wheel(const sc_engine *engine);

/* ---- Only the engine calls these. */

struct sc_touches *sc_touches_create(sc_engine *engine);
void sc_touches_destroy(struct sc_touches *touches);
/* Moves the flicked nodes, at the start of a step. */
void sc_touches_step(struct sc_touches *touches);
/* Cancels the claims of nodes that left their stage and draws stage.debug, at the end of a step. */
void sc_touches_finish_step(struct sc_touches *touches);
/* Records where touchable nodes are, for later hit tests. Call it just before the tick's changes are cleared. */
void sc_touches_end_tick(struct sc_touches *touches);
