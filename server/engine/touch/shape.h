/* These tests say whether a point lies in what a node draws. The point is in the node's own space. */
#pragma once

#include "protocol/node_table.h"

/* Returns a rectangle around a path node's fill and stroke. */
sc_rect sc_path_hit_bounds(const sc_node_table *table, uint32_t slot);
/* Tests a path's fill, if it is filled, and the untrimmed part of its stroke. Dashes and joins are ignored. */
bool sc_path_holds(const sc_node_table *table, uint32_t slot, sc_point point);
/* Tests a circle's start angle and sweep. `unit` is the point in the space where the circle is the unit circle. */
bool sc_sector_holds(const sc_node_table *table, uint32_t slot, sc_point unit);
/* Tests the shapes in the mask of a node that has one. A sprite or a label counts as its box. */
bool sc_mask_holds(const sc_node_table *table, uint32_t slot, sc_point point);
