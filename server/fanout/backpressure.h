/* A connection that does not keep up is sent nothing until it has drained, and then skips to the present. */
#pragma once

#include "server/fanout/connection.h"

void sc_backpressure_acknowledge(sc_fanout *fanout, sc_connection *connection, uint64_t tick);
/* Stops the connection's frames until it has drained. */
void sc_backpressure_skip(sc_fanout *fanout, sc_connection *connection);
/* Makes the connection skip if too many bytes are waiting for it. */
void sc_backpressure_check_backlog(sc_fanout *fanout, sc_connection *connection);
/* Call this once a second for each admitted connection. One that keeps up is due a heartbeat. */
void sc_backpressure_review(sc_fanout *fanout, sc_connection *connection);
