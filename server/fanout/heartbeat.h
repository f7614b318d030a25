/* A heartbeat tells a client that it has had every frame up to a tick, and gives the hashes of its streams. */
#pragma once

#include "server/fanout/connection.h"

/* Sends the heartbeat that an admitted connection is due, after this tick's frames. */
void sc_heartbeat_send(sc_fanout *fanout, sc_connection *connection);
/* Between ticks, adds a heartbeat to a pong if the connection's stages are still. An idle client then costs one write a
 * second in place of two. */
void sc_heartbeat_join_pong(sc_fanout *fanout, sc_connection *connection);
/* Returns whether a heartbeat went with a pong within the last second. */
bool sc_heartbeat_is_recent(const sc_fanout *fanout, const sc_connection *connection);
