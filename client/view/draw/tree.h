/* The tree walk paints a node table in order. It hands transforms, opacity, blend modes and clips down to children,
 * and draws masked and flattened subtrees through layers. */
#pragma once

#include "client/view/draw/node.h"

typedef SC_ARRAY(uint32_t) sc_drawn_slots;

/* An ancestor holds what a node hands down to its children. */
typedef struct {
    sc_affine to_pixels;
    double opacity; /* The opacity is from 0 to 1. */
    sc_operator op;
    bool clips;
} sc_ancestor;

/* The owner sets `context`, and zeroes the rest. The stacks are kept so that a frame allocates nothing. */
typedef struct {
    sc_draw_context *context;
    sc_drawn_slots *drawn; /* Unless this is NULL, the slot of each node that is drawn is added to it. */
    sc_node_table *table;
    SC_ARRAY(sc_ancestor) ancestors;
    SC_ARRAY(sc_clip) clips;
} sc_tree_walk;

void sc_tree_walk_finish(sc_tree_walk *walk);
/* Paints a table within a clip. `to_pixels` starts from the space that the root is placed in. */
void sc_tree_paint(sc_tree_walk *walk, sc_node_table *table, sc_affine to_pixels, const sc_clip *clip);
