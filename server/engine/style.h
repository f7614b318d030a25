/* These fields are kept in a node's style, gradient and alt resources. Setting any of them to nil restores its
 * default. */
#pragma once

#include "server/engine/field.h"

/* The key of a field with sc_choice_ops is an sc_style_choice. */
extern const sc_field_ops sc_choice_ops, sc_dash_ops, sc_shadow_ops, sc_gradient_ops, sc_alt_ops;

void sc_node_set_choice(sc_engine *engine, const sc_node *node, sc_style_choice choice, unsigned value);
/* Takes over the caller's reference, and shares the resource with other nodes that have an equal one. It accepts
 * NULL. */
void sc_node_give_resource(sc_engine *engine, const sc_node *node, sc_role role, sc_resource *resource);
