/* The action manager knows which node runs which actions, and steps them in order. To pause one node, see
 * sc_node_set_paused. */
#pragma once

#include "server/engine/action.h"

enum {
    SC_MAX_RUNS = 4000000,
    SC_MAX_RUNS_PER_NODE = 16384,
    SC_MAX_RUN_MEGABYTES = 1024, /* This limits all runs, with the actions that they hold. */
    /* At most this many runs are started in one tick by runs that began in that tick. More wait a tick. */
    SC_MAX_CHAINED_RUNS = 10000,
    SC_MAX_CHAINED_PARTS = 1000000, /* This limits the parts of those runs together. */
};

struct sc_actions *sc_actions_create(sc_engine *engine);
void sc_actions_destroy(struct sc_actions *self);
/* Advances every run by engine->dt. */
void sc_actions_step(struct sc_actions *self);

/* A run is an action in progress on a node. Every function here accepts a run that is over and, except for
 * sc_run_start, a node that has been removed. */
typedef struct {
    sc_node_id node;
    uint32_t index, serial; /* Index 0 means no run. */
} sc_run_id;

typedef struct {
    enum { SC_TAG_NONE, SC_TAG_INTEGER, SC_TAG_TEXT } type;
    int64_t integer;
    const char *text; /* The text is borrowed, and a run keeps a copy. */
} sc_tag;

/* Reads a tag from nil, a whole number or a string. */
bool sc_tag_parse(const sc_value *value, sc_tag *tag, sc_error *err);

typedef enum {
    SC_RUN_COMPLETED, /* The run reached its end. The listener may do anything that a callback may. */
    SC_RUN_STOPPED,   /* The run was stopped. The listener must not call scripts or change the tree. */
    SC_RUN_DESTROYED, /* The engine is being destroyed, and the listener must not reach it. */
} sc_run_ending;

typedef struct sc_run_listener {
    /* This is called once, when the run is over and none of its callbacks is under way. */
    void (*ended)(struct sc_run_listener *listener, sc_run_ending ending);
    /* This optional hook says that remove_self is about to remove `node`, and that calls may follow it. */
    void (*removing)(struct sc_run_listener *listener, sc_node_id node);
} sc_run_listener;

typedef struct {
    sc_action *action; /* The run copies or retains the action. */
    sc_tag tag;
    bool replace; /* The node's runs with the same tag are stopped first. */
} sc_run_desc;

/* Starts the action, without stepping it or calling a callback. `started` may be NULL. Past a limit, or if the action
 * does not fit the node, it fails and changes nothing. */
bool sc_run_start(sc_engine *engine, sc_node_id id, const sc_run_desc *desc, sc_run_id *started, sc_error *err);
/* Attaches a listener to a run that is not done and has none. */
void sc_run_listen(sc_engine *engine, sc_run_id id, sc_run_listener *listener);
bool sc_run_done(const sc_engine *engine, sc_run_id id);
void sc_run_stop(sc_engine *engine, sc_run_id id);
/* Jumps to the run's end, or to the end of an endless run's lap, with every callback on the way. From inside the run's
 * own callback, the jump waits until that returns. Fails if such calls are nested too deeply. */
bool sc_run_finish(sc_engine *engine, sc_run_id id, sc_error *err);
/* Returns the run's rate, which is 1 unless the action is a `speed` or the rate has been set. */
double sc_run_speed(const sc_engine *engine, sc_run_id id);
/* Sets the run's rate, from 0 to SC_MAX_RATE. */
void sc_run_set_speed(sc_engine *engine, sc_run_id id, double rate);

size_t sc_node_running(const sc_engine *engine, sc_node_id node);
/* Returns the node's oldest run with that tag. The index is 0 if there is none. */
sc_run_id sc_node_find_run(const sc_engine *engine, sc_node_id node, sc_tag tag);
/* Stops the node's oldest run with that tag. */
void sc_node_stop_tag(sc_engine *engine, sc_node_id node, sc_tag tag);
void sc_node_stop_all(sc_engine *engine, sc_node_id node);

typedef SC_ARRAY(sc_node_id) sc_node_list;

/* Adds the nodes that have actions and are not paused to `nodes`, in run order. */
void sc_actions_unpaused(const sc_engine *engine, sc_node_list *nodes);
void sc_actions_stop_all(sc_engine *engine);
/* Returns the number of runs, paused or not. */
size_t sc_actions_count(const sc_engine *engine);
