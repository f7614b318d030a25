/* An action is an immutable, shareable description, built from a name and values. It belongs to no engine. */
#pragma once

#include "server/engine/engine.h"
#include "server/engine/value.h"

enum {
    SC_MAX_ACTION_DEPTH = 1000,
    SC_MAX_ACTION_PARTS = 250000, /* A part that is used twice counts twice. */
    /* This counts an action's own numbers, and those that a run of it must remember. */
    SC_MAX_ACTION_NUMBERS = 1000000,
    /* This limits parts times laps, where laps can be rewound or are under SC_MIN_LAP_SECONDS. */
    SC_MAX_INSTANT_STEPS = 2000000,
};
#define SC_MIN_LAP_SECONDS 1e-6
#define SC_MAX_SECONDS 1e12 /* This limits the duration of an action or a timer. */
#define SC_MAX_RATE 1e6     /* This limits a run's speed and the time scale. */
#define SC_MAX_AMOUNT 1e15  /* This limits any other number, and how far from zero an action takes a property. */

typedef struct sc_action sc_action;
typedef struct sc_callback sc_callback;

typedef struct {
    sc_node_id node; /* The action acts on this node, which may have been removed. */
    bool timed;      /* The call comes from `custom`, with a progress, and not from `call`. */
    double progress;
    struct sc_run_listener *listener; /* This is the run's listener, or NULL. */
} sc_call;

/* The actions `call` and `custom` call an sc_callback. Embed it as the first member of your own struct, with one
 * reference. */
struct sc_callback {
    uint32_t references;
    /* The callback may do anything but destroy the engine. */
    void (*call)(sc_callback *callback, const sc_call *call);
    void (*destroy)(sc_callback *callback); /* The destructor must not reach the engine or run a script. */
};

/* Drops a reference. The argument may be NULL. */
void sc_callback_release(sc_callback *callback);

/* A resolver turns a string into a node or a callback, where an action wants one. Either function may be NULL. */
typedef struct {
    void *context;
    /* To check an action before its nodes exist, store SC_NO_NODE and return true; then build it again to run it. */
    bool (*node)(void *context, const char *name, sc_node_id *node, sc_error *err);
    /* This function returns a new reference, or NULL with an error. */
    sc_callback *(*callback)(void *context, const char *name, sc_error *err);
} sc_action_resolver;

/* Builds an action and returns a new reference, or NULL with an error that names the action and the argument. A child
 * action is given as an SC_VALUE_ACTION or as a list for sc_action_parse. `resolver` may be NULL. */
sc_action *sc_action_build(const char *name, const sc_value *arguments, size_t count,
                           const sc_action_resolver *resolver, sc_error *err);
/* Builds an action from a list, such as ["ease", ["move_to", 1, 600, 100], "bounce_out"]. */
sc_action *sc_action_parse(const sc_value *list, const sc_action_resolver *resolver, sc_error *err);
sc_action *sc_action_retain(sc_action *action);
/* Drops a reference. The argument may be NULL. */
void sc_action_release(sc_action *action);

/* A small action that calls nothing is plain data, which no run holds on to. A plain action can be copied into
 * sc_action_bytes of the caller's own memory. The copy is never retained or released. */
bool sc_action_is_plain(const sc_action *action);
sc_action *sc_action_embed(void *memory, const sc_action *action);

/* Returns the duration in seconds, which is infinite for forever, speed and follow. */
double sc_action_duration(const sc_action *action);
/* Returns the name of the action's outermost part. */
const char *sc_action_name(const sc_action *action);
size_t sc_action_bytes(const sc_action *action);
/* Checks that a node of that kind has every property that the action tweens. A target that does not exist passes. */
bool sc_action_fits(const sc_action *action, const sc_engine *engine, sc_kind kind, sc_error *err);

/* Lists the names that sc_action_build knows, from index 0. Returns NULL after the last. */
const char *sc_action_kind_name(size_t index);
