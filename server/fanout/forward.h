/* Forwarding a connection's messages to the input queue. Moves and statuses that arrive in one tick are merged. */
#pragma once

#include "server/fanout/connection.h"

/* Takes any message but hello, including kinds that fanout knows nothing about. */
void sc_forward_message(sc_fanout *fanout, sc_connection *connection, const sc_message *message);
