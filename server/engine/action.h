/* Actions: immutable, shareable descriptions, built from a name and values. They belong to no engine. */
#pragma once

#include "server/engine/engine.h"
#include "server/engine/value.h"

enum {
    SC_MAX_ACTION_DEPTH = 1000,
    SC_MAX_ACTION_PARTS = 250000,    /* a part that is used twice counts twice */
    SC_MAX_ACTION_NUMBERS = 1000000, /* both those it is made of and those that a run of it must remember */
    SC_MAX_INSTANT_STEPS = 2000000,  /* parts times laps, where laps can be rewound or are under SC_MIN_LAP_SECONDS */
};
#define SC_MIN_LAP_SECONDS 1e-6
#define SC_MAX_SECONDS 1e12 /* of an action or a timer */
#define SC_MAX_RATE 1e6     /* of a run's speed, and of the time scale */
#define SC_MAX_AMOUNT 1e15  /* of any other number; no action takes a property further from zero */

typedef struct sc_action sc_action;
typedef struct sc_callback sc_callback;

typedef struct {
    sc_node_id node; /* what the action acts on, which may have been removed */
    bool timed;      /* from `custom`, with a progress; not from `call` */
    double progress;
    struct sc_run_listener *listener; /* of the run, or NULL */
} sc_call;

/* What `call` and `custom` call. Make it the first member of a struct of your own, with one reference. */
struct sc_callback {
    uint32_t references;
    void (*call)(sc_callback *callback, const sc_call *call); /* may do anything but destroy the engine */
    void (*destroy)(sc_callback *callback);                   /* must not reach the engine or run a script */
};

/* Accepts NULL. */
void sc_callback_release(sc_callback *callback);

/* Gives a meaning to a string where a node or a function is wanted. Either function may be NULL. */
typedef struct {
    void *context;
    /* To check an action before its nodes exist, store SC_NO_NODE and return true; then build it again to run it. */
    bool (*node)(void *context, const char *name, sc_node_id *node, sc_error *err);
    /* A new reference, or NULL with an error. */
    sc_callback *(*callback)(void *context, const char *name, sc_error *err);
} sc_action_resolver;

/* A new reference, or NULL with an error that names the action and the argument. Where an action is wanted, an argument
 * is an SC_VALUE_ACTION or a list as for sc_action_parse. `resolver` may be NULL. */
sc_action *sc_action_build(const char *name, const sc_value *arguments, size_t count,
                           const sc_action_resolver *resolver, sc_error *err);
/* The same from a list, such as ["ease", ["move_to", 1, 600, 100], "bounce_out"]. */
sc_action *sc_action_parse(const sc_value *list, const sc_action_resolver *resolver, sc_error *err);
sc_action *sc_action_retain(sc_action *action);
/* Accepts NULL. */
void sc_action_release(sc_action *action);

/* A small action that calls nothing is plain data, which no run holds on to. Such a one can be copied into
 * sc_action_bytes of the caller's own memory. The copy is never retained or released. */
bool sc_action_is_plain(const sc_action *action);
sc_action *sc_action_embed(void *memory, const sc_action *action);

/* Infinite for forever, speed and follow, which have none. */
double sc_action_duration(const sc_action *action);
/* The name of its outermost part. */
const char *sc_action_name(const sc_action *action);
size_t sc_action_bytes(const sc_action *action);
/* Whether a node of that kind has every property that the action tweens. Targets that do not exist pass. */
bool sc_action_fits(const sc_action *action, const sc_engine *engine, sc_kind kind, sc_error *err);

/* The names that sc_action_build knows, from index 0; NULL after the last. */
const char *sc_action_kind_name(size_t index);
/* Likewise the names of the eases. */
const char *sc_ease_name(size_t index);
