/* The action manager: which node runs what, and in which order. Pausing one node is sc_node_set_paused. */
#pragma once

#include "server/engine/action.h"

enum {
    SC_MAX_RUNS = 4000000,
    SC_MAX_RUNS_PER_NODE = 16384,
    SC_MAX_RUN_MEGABYTES = 1024, /* of all runs, with the actions that they hold */
    SC_MAX_CHAINED_RUNS = 10000, /* started in one tick by runs that were themselves started in it; more wait a tick */
    SC_MAX_CHAINED_PARTS = 1000000, /* of those runs together */
};

struct sc_actions *sc_actions_create(sc_engine *engine);
void sc_actions_destroy(struct sc_actions *self);
/* One tick of engine->dt. */
void sc_actions_step(struct sc_actions *self);

/* Every function here accepts a run that is over and, but for sc_run_start, a node that has been removed. */
typedef struct {
    sc_node_id node;
    uint32_t index, serial; /* index 0: none */
} sc_run_id;

typedef struct {
    enum { SC_TAG_NONE, SC_TAG_INTEGER, SC_TAG_TEXT } type;
    int64_t integer;
    const char *text; /* borrowed; a run keeps a copy */
} sc_tag;

/* From nil, a whole number or a string. */
bool sc_tag_parse(const sc_value *value, sc_tag *tag, sc_error *err);

typedef enum {
    SC_RUN_COMPLETED, /* it reached its end; the listener may do anything that a callback may */
    SC_RUN_STOPPED,   /* the listener must not call scripts or change the tree */
    SC_RUN_DESTROYED, /* with the engine, which the listener must not reach */
} sc_run_ending;

typedef struct sc_run_listener {
    /* Called once, when the run is over and none of its callbacks is under way. */
    void (*ended)(struct sc_run_listener *listener, sc_run_ending ending);
    /* remove_self is about to remove `node`, and calls may follow it. May be NULL. */
    void (*removing)(struct sc_run_listener *listener, sc_node_id node);
} sc_run_listener;

typedef struct {
    sc_action *action; /* the run takes what it needs of it */
    sc_tag tag;
    bool replace; /* first stop the node's runs with that tag */
} sc_run_desc;

/* Starts the action; its first step is still to come, and no callback is called. `started` may be NULL. Fails, with
 * nothing changed, past a limit or if sc_action_fits does. */
bool sc_run_start(sc_engine *engine, sc_node_id id, const sc_run_desc *desc, sc_run_id *started, sc_error *err);
/* For a run that is not done and has no listener. */
void sc_run_listen(sc_engine *engine, sc_run_id id, sc_run_listener *listener);
bool sc_run_done(const sc_engine *engine, sc_run_id id);
void sc_run_stop(sc_engine *engine, sc_run_id id);
/* Jumps to its end (an endless one: to the end of its lap), with every callback on the way. From inside the run's own
 * callback, it does so once that returns. Fails if such calls are nested too deeply. */
bool sc_run_finish(sc_engine *engine, sc_run_id id, sc_error *err);
/* 1 unless the action is a `speed` or the rate has been set. */
double sc_run_speed(const sc_engine *engine, sc_run_id id);
/* From 0 to SC_MAX_RATE. */
void sc_run_set_speed(sc_engine *engine, sc_run_id id, double rate);

size_t sc_node_running(const sc_engine *engine, sc_node_id node);
/* The oldest with that tag; its index is 0 if there is none. */
sc_run_id sc_node_find_run(const sc_engine *engine, sc_node_id node, sc_tag tag);
/* Stops the oldest with that tag. */
void sc_node_stop_tag(sc_engine *engine, sc_node_id node, sc_tag tag);
void sc_node_stop_all(sc_engine *engine, sc_node_id node);

typedef SC_ARRAY(sc_node_id) sc_node_list;

/* Adds the nodes that have actions and are not paused to `nodes`, in the order of their turns. */
void sc_actions_unpaused(const sc_engine *engine, sc_node_list *nodes);
void sc_actions_stop_all(sc_engine *engine);
/* How many runs there are, paused or not. */
size_t sc_actions_count(const sc_engine *engine);
