/* This module tells the server when the viewer begins to draw a node that the scene watches with node:on_shown. Such a
 * node counts as drawn when some part of its subtree is on the display, and none of those parts lacks its picture. */
#pragma once

#include "client/core/client.h"
#include "client/view/draw/canvas.h"

typedef struct sc_shown_node sc_shown_node;

/* Each layer has its own tracker. Set the first two fields, and zero the rest. */
typedef struct {
    bool (*has_pictures)(void *context, const sc_node_table *table, uint32_t slot);
    void *context;
    sc_drawn_slots drawn; /* The layer's pane collects in this. */
    uint32_t stream;
    sc_shown_node *nodes; /* These watched nodes were on the display in the last paint. */
    bool has_unsent;
} sc_shown_tracker;

void sc_shown_tracker_finish(sc_shown_tracker *tracker);
/* Forgets what was reported, because the server no longer knows this client. */
void sc_shown_tracker_reset(sc_shown_tracker *tracker);
/* Takes in what a paint has drawn. `table` is NULL if the layer was not painted. */
void sc_shown_tracker_update(sc_shown_tracker *tracker, const sc_node_table *table, uint32_t stream);
/* Sends the reports that are due. `has_unsent` stays set if the connection did not take them all. */
void sc_shown_tracker_send(sc_shown_tracker *tracker, sc_net_client *client);
