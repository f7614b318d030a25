/* Touches: from a client's fingers, through the dispatcher of its overlay and then of its stage, to handlers. */
#pragma once

#include "server/engine/engine.h"

typedef enum { SC_BEGAN, SC_MOVED, SC_ENDED, SC_CANCELLED, SC_PHASE_COUNT } sc_phase;
extern const char *const sc_phase_names[SC_PHASE_COUNT];

enum { SC_OVERLAY, SC_SURFACE, SC_LAYER_COUNT }; /* in the order of dispatch */

typedef struct {
    int64_t finger;              /* the client's own number */
    sc_point view;               /* the client's pixels, from its top left */
    sc_point at[SC_LAYER_COUNT]; /* in the coordinates of each layer */
    bool off_stage;              /* a begin beside the picture reaches the overlay alone */
} sc_contact;

typedef struct {
    uint64_t client; /* 0: injected by the scene, which has its own fingers on each stage */
    sc_phase phase;
    uint64_t shown_tick;               /* what the client was showing; hit tests look back to it, within the limit */
    sc_node_id layers[SC_LAYER_COUNT]; /* the roots of its overlay and stage, or none; a touch stays where it began */
    const sc_contact *contacts;
    size_t count;
} sc_touch_batch;

/* Dispatches now. A begin of a finger that is down cancels that touch first. Returns how many contacts it dropped: a
 * move or end with no begin, or a begin past SC_MAX_FINGERS. A batch given from inside a touch callback waits until
 * the batch under way is over. */
size_t sc_touches_dispatch(sc_engine *engine, const sc_touch_batch *batch);
/* Cancels every touch of a client that has dropped, fallen silent or changed stage. */
void sc_touches_cancel_client(sc_engine *engine, uint64_t client);
/* Cancels every touch, before a reload's swap. */
void sc_touches_cancel_all(sc_engine *engine);
/* How many touches are down. */
size_t sc_touches_count(const sc_engine *engine);

/* ---- For the engine. */

struct sc_touches *sc_touches_create(sc_engine *engine);
void sc_touches_destroy(struct sc_touches *touches);
/* The first part of a step: flicked nodes glide. */
void sc_touches_step(struct sc_touches *touches);
/* The last part of a step: cancels the claims of nodes that left their stage, and draws stage.debug. */
void sc_touches_finish_step(struct sc_touches *touches);
/* Just before the tick's changes are forgotten: notes where touchable nodes are, for later hit tests. */
void sc_touches_end_tick(struct sc_touches *touches);
