/* Seeded random actions, and a few steps that tests of actions share. */
#pragma once

#include "server/engine/actions.h"
#include "server/engine/node.h"
#include "shared/random.h"

typedef struct {
    sc_random random;
    bool returning; /* only actions that their reverse undoes */
    bool
        orderly; /* nothing whose outcome depends on where the steps fall: no rivals in a spawn, no time running back */
    sc_callback *callback;   /* for `call` and `custom`, or NULL */
    const sc_node_id *nodes; /* for `targeted`, or NULL */
    uint32_t node_count;
} action_maker;

/* A new reference to an action with a duration. */
sc_action *random_action(action_maker *maker, int depth);

/* Fails the test if the action is refused, and releases the actions among the arguments. */
sc_action *build_action(const char *name, const sc_value *arguments, size_t count);
#define BUILD(name, ...)                                                                                               \
    build_action(name, (sc_value[]){__VA_ARGS__}, sizeof((sc_value[]){__VA_ARGS__}) / sizeof(sc_value))
#define NUMBER(value) sc_value_number(value)
#define ACTION(value) ((sc_value){SC_VALUE_ACTION, .action = (value)})
#define CALLBACK(value) ((sc_value){SC_VALUE_CALLBACK, .callback = (value)})

sc_node_id add_rect(sc_engine *engine);
/* Releases the action. */
sc_run_id run_action(sc_engine *engine, sc_node_id node, sc_action *action);
void tick_once(sc_engine *engine);
