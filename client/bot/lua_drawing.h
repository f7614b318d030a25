/* These are the fields of a bot's nodes that describe how they are drawn. */
#pragma once

#include <lauxlib.h>

#include "protocol/node_table.h"

/* The first five are in the order of sc_style_choice. */
// clang-format off
#define SC_BOT_DRAWING_FIELDS(X) X(blend) X(filter) X(cap) X(join) X(fill_rule) X(filled) X(flatten) X(alt) \
    X(gradient) X(shadow) X(dash) X(slices) X(points) X(d) X(closed) X(smooth) X(length)
// clang-format on
#define SC_BOT_DRAWING_ENUM(name) SC_BOT_##name,
typedef enum { SC_BOT_DRAWING_FIELDS(SC_BOT_DRAWING_ENUM) SC_BOT_DRAWING_FIELD_COUNT } sc_bot_drawing_field;

void sc_bot_push_drawing_field(lua_State *L, const sc_node_table *table, uint32_t slot, sc_bot_drawing_field field);
void sc_bot_push_color(lua_State *L, const sc_node_table *table, uint32_t slot, sc_channel red, sc_channel alpha);
