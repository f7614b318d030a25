/* Timers and tick callbacks. One that is tied to a node goes with it, and waits while it is paused or on no stage. */
#pragma once

#include "server/engine/engine.h"

enum {
    SC_MAX_TIMERS = 1000000,      /* tick callbacks included */
    SC_MAX_EXTRA_FIRINGS = 100000 /* in one tick, beyond each timer's first few; the rest are put off or dropped */
};

struct sc_scheduler *sc_scheduler_create(sc_engine *engine);
void sc_scheduler_destroy(struct sc_scheduler *self);
/* One tick of engine->dt: timers, then tick callbacks. */
void sc_scheduler_step(struct sc_scheduler *self);

/* A timer or a tick callback. Every function here accepts one that is done. */
typedef struct {
    uint32_t index, generation; /* index 0: none */
} sc_timer_id;

typedef struct {
    void *context;
    /* May do anything but destroy the engine. The tick and its dt are the engine's. */
    void (*call)(void *context);
    /* Called once, when it is done and `call` is not under way, or when the engine is destroyed. It must not reach the
     * engine or run a script. May be NULL. */
    void (*release)(void *context);
} sc_timer_callback;

typedef struct {
    sc_timer_callback callback;
    sc_node_id node; /* or none */
    double interval; /* 0: once a tick */
    bool delayed;    /* `delay` replaces the first interval */
    double delay;
    uint64_t times; /* 0: without end */
    double waited;  /* counts towards the first firing */
} sc_timer_desc;

/* Past the limit these two give index 0 and an error, and do not release the callback. */
sc_timer_id sc_timer_start(sc_engine *engine, const sc_timer_desc *desc, sc_error *err);
/* Called in each tick after the timers: lowest priority first, then oldest first. `node` may be none. One that is added
 * by a tick callback is first called in the next tick. */
sc_timer_id sc_ticker_start(sc_engine *engine, sc_node_id node, double priority, sc_timer_callback callback,
                            sc_error *err);

void sc_timer_cancel(sc_engine *engine, sc_timer_id id);
/* Cancelled, gone with its node, or in or past its last firing. */
bool sc_timer_done(const sc_engine *engine, sc_timer_id id);
/* The time already waited counts. */
void sc_timer_set_interval(sc_engine *engine, sc_timer_id id, double interval);
/* Inside a timer's callback: how long ago, within this tick, the firing was due. */
double sc_timer_lateness(const sc_engine *engine);
/* How many timers and tick callbacks there are. */
size_t sc_scheduler_count(const sc_engine *engine);
