/* Seeded random actions, and a few steps that tests of actions share. */
#pragma once

#include "server/engine/actions.h"
#include "server/engine/node.h"
#include "shared/random.h"

typedef struct {
    sc_random random;
    bool returning; /* With `returning`, only actions that their reverse undoes are made. */
    bool
        /* With `orderly`, no outcome depends on where the steps fall: a spawn's children share no property, and time
         * never runs back. */
        orderly;
    sc_callback *callback;   /* The callback serves `call` and `custom`, and may be NULL. */
    const sc_node_id *nodes; /* The nodes serve `targeted`, and may be NULL. */
    uint32_t node_count;
} action_maker;

/* Returns a new reference to a random action with a duration. */
sc_action *random_action(action_maker *maker, int depth);

/* Fails the test if the action is refused, and releases the actions among the arguments. */
sc_action *build_action(const char *name, const sc_value *arguments, size_t count);
#define BUILD(name, ...)                                                                                               \
    build_action(name, (sc_value[]){__VA_ARGS__}, sizeof((sc_value[]){__VA_ARGS__}) / sizeof(sc_value))
#define NUMBER(value) sc_value_number(value)
#define ACTION(value) ((sc_value){SC_VALUE_ACTION, .action = (value)})
#define CALLBACK(value) ((sc_value){SC_VALUE_CALLBACK, .callback = (value)})

sc_node_id add_rect(sc_engine *engine);
/* Runs the action on the node, and releases the caller's reference. */
sc_run_id run_action(sc_engine *engine, sc_node_id node, sc_action *action);
void tick_once(sc_engine *engine);
