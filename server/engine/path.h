/* This module builds and reads the content of path nodes. It needs no files, so it is not in the content source. */
#pragma once

#include "server/engine/field.h"

/* This is sc_content_source's `build` for a path. It always stores a resource, which may have no points. */
bool sc_path_build(sc_engine *engine, const sc_resource *old, const sc_value *const given[SC_CONTENT_KEY_COUNT],
                   sc_resource **content, sc_error *err);
sc_value sc_path_get(const sc_engine *engine, const sc_resource *content, sc_content_key key);
extern const sc_field_ops sc_path_length_ops;

/* Returns the geometry of a path node. */
const sc_curve *sc_node_curve(const sc_node *node);

/* Checks that a path's content can take this point, after `pending` others. */
bool sc_path_check_append(const sc_resource *content, size_t pending, sc_point point, sc_error *err);
/* Appends a point that passed that check, in constant time. */
void sc_path_append(const sc_node *node, sc_point point);
