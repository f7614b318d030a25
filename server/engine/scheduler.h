/* The scheduler runs timers and tick callbacks. One that belongs to a node is removed with it, and waits while the node
 * is paused or detached. */
#pragma once

#include "server/engine/engine.h"

enum {
    SC_MAX_TIMERS = 1000000, /* Tick callbacks count as timers here. */
    /* This limits one tick's firings beyond each timer's first few. The rest are put off or dropped. */
    SC_MAX_EXTRA_FIRINGS = 100000
};

struct sc_scheduler *sc_scheduler_create(sc_engine *engine);
void sc_scheduler_destroy(struct sc_scheduler *self);
/* Advances by engine->dt: it fires the timers, and then the tick callbacks. */
void sc_scheduler_step(struct sc_scheduler *self);

/* This id names a timer or a tick callback. Every function here accepts one that is done. */
typedef struct {
    uint32_t index, generation; /* Index 0 means no timer. */
} sc_timer_id;

typedef struct {
    void *context;
    /* The callback may do anything but destroy the engine. It reads the tick and dt from the engine. */
    void (*call)(void *context);
    /* This optional hook is called once, when the timer is done and `call` is not under way, or when the engine is
     * destroyed. It must not reach the engine or run a script. */
    void (*release)(void *context);
} sc_timer_callback;

typedef struct {
    sc_timer_callback callback;
    sc_node_id node; /* The timer belongs to this node, if there is one. */
    double interval; /* An interval of 0 fires once a tick. */
    bool delayed;    /* `delay` replaces the first interval. */
    double delay;
    uint64_t times; /* A count of 0 repeats without end. */
    double waited;  /* This time counts towards the first firing. */
} sc_timer_desc;

/* Past the limit, these two functions return index 0 and an error, and do not release the callback. */
sc_timer_id sc_timer_start(sc_engine *engine, const sc_timer_desc *desc, sc_error *err);
/* Adds a tick callback, which is called in each tick after the timers: lowest priority first, then oldest first. `node`
 * may be none. A tick callback that another adds is first called in the next tick. */
sc_timer_id sc_ticker_start(sc_engine *engine, sc_node_id node, double priority, sc_timer_callback callback,
                            sc_error *err);

void sc_timer_cancel(sc_engine *engine, sc_timer_id id);
/* Returns whether the timer was cancelled, was removed with its node, or is in or past its last firing. */
bool sc_timer_done(const sc_engine *engine, sc_timer_id id);
/* Changes the interval. The time already waited counts towards it. */
void sc_timer_set_interval(sc_engine *engine, sc_timer_id id, double interval);
/* Inside a timer's callback, returns how long ago within this tick the firing was due. */
double sc_timer_lateness(const sc_engine *engine);
/* Returns the number of timers and tick callbacks. */
size_t sc_scheduler_count(const sc_engine *engine);
