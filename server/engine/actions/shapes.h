/* A shape is an action's parts without its words. A run of a small action copies the words and shares the shape with
 * every run that differs only in its numbers, which takes a third of the memory and spares each step two cache
 * misses. */
#pragma once

#include "server/engine/actions/part.h"

enum { SC_SHAPE_SETS = 64, SC_SHAPE_WAYS = 4 };

/* This set-associative cache holds the shapes last used. A zeroed cache is empty. */
typedef struct {
    sc_action *sets[SC_SHAPE_SETS][SC_SHAPE_WAYS];
} sc_shapes;

/* Returns a new reference to the action's shape, or NULL if the action is too large for its words to be copied. */
sc_action *sc_shapes_get(sc_shapes *shapes, const sc_action *action);
void sc_shapes_finish(sc_shapes *shapes);
