/* Where a client's touches land: from fractions of its picture to its overlay and its stage. */
#pragma once

#include "server/clients/line.h"

/* What a batch is mapped through. */
typedef struct {
    sc_node_id layers[SC_LAYER_COUNT];
    sc_point picture;
    sc_rect rect;
} sc_aim;

static inline bool sc_same_rect(sc_rect a, sc_rect b) {
    return a.x == b.x && a.y == b.y && a.width == b.width && a.height == b.height;
}

/* At what the client has now. */
sc_aim sc_aim_of(const sc_screen_table *screen_table, const sc_client *client);
/* At what the touch says that its client was showing, as far as that can be believed. Returns whether a touch may begin
 * there. */
bool sc_aim_take(const sc_clients *audience, const sc_line *line, const sc_msg_touch *touch, sc_aim *at);
/* Runs the scene's callbacks. */
void sc_aim_dispatch(sc_clients *audience, const sc_client *client, const sc_aim *at, const sc_msg_touch *touch);
/* Call it before the line's view changes: touches aimed at the old rectangle may be on their way. */
void sc_aim_remember_view(const sc_clients *audience, sc_line *line);
